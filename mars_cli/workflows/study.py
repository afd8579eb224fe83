"""Playing a study: tune the policies that ask for it, and then race in every case."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from mars_cli.core.families import Scaled
from mars_cli.core.policy import Policy
from mars_cli.errors import listing
from mars_cli.experiment.axes import Axis, Point, spell
from mars_cli.experiment.lineup import cautions
from mars_cli.experiment.model import Experiment
from mars_cli.experiment.study import Case, Study
from mars_cli.stats.ranking import merit
from mars_cli.stats.summaries import Result
from mars_cli.storage.checkpoints import Checkpoints, keys
from mars_cli.workers.job import Progress
from mars_cli.workers.pool import Pool
from mars_cli.workflows.batches import batch_sizes, processes_that_fit
from mars_cli.workflows.positions import position_notes
from mars_cli.workflows.race import races

_TUNING = 2**63  # is added to the seed. No race has a seed so large, and so none has these rewards
_MOST_NOTES = 12


@dataclass(frozen=True)
class Played:
    """A case and its results. The policies of `experiment` and `results` are labelled as shown."""

    case: Case
    labels: dict[str, str]  # as shown, by the label in the line-up
    experiment: Experiment
    results: dict[str, Result]


def _trial(case: Case, seed: int = _TUNING) -> Experiment:
    """Return the race between all the candidates of a case."""
    policies = {
        _name(label, values): policy
        for label, forms in case.candidates.items()
        for values, policy in forms
    }
    bandit = replace(case.experiment.bandit, seed=case.experiment.seed + seed)
    return replace(case.experiment, policies=policies, bandit=bandit)


def _name(label: str, values: Point) -> str:
    return f"{label} with {spell({axis.parameter: value for axis, value in values.items()})}"


def _possible(study: Study) -> list[Experiment]:
    """Return races that hold all that might be played."""
    every = (e for case in study.cases for e in (case.experiment, _trial(case), _trial(case, 0)))
    return [experiment for experiment in every if experiment.policies]


def sizes_by_key(study: Study) -> dict[str, int]:
    pairs = (zip(keys(e).values(), batch_sizes(e).values(), strict=True) for e in _possible(study))
    return {key: size for some in pairs for key, size in some}


def processes_for(study: Study) -> int:
    return min(map(processes_that_fit, _possible(study)))


def play_study(
    study: Study,
    pool: Pool,
    store: Checkpoints | None,
    note: Callable[[Iterable[str]], None],
    sketch: bool,
) -> list[Played]:
    note(_by_case(study, [_warnings(study, case) for case in study.cases]))
    note(_positions(study))
    trials = [_trial(case) for case in study.cases]
    final = sum(len(case.experiment.policies) + len(case.candidates) for case in study.cases)
    tried = sum(len(trial.policies) for trial in trials)
    progress = pool.watch(tried + final)

    def stage(experiments: list[Experiment], share: int, sketch: bool) -> list[dict[str, Result]]:
        def watch(jobs: int) -> Progress:
            return lambda done: progress(done * share / jobs)

        return races(experiments, replace(pool, watch=watch), store, lambda t: note([t]), sketch)

    scores = stage(trials, tried, False) if tried else [{}] * len(trials)
    tuned = [_tuned(study, *pair) for pair in zip(study.cases, scores, strict=True)]
    note(_by_case(study, [notes for _, notes in tuned]))
    results = stage([played.experiment for played, _ in tuned], final, sketch)
    return [replace(one, results=found) for (one, _), found in zip(tuned, results, strict=True)]


def _tuned(study: Study, case: Case, trial: dict[str, Result]) -> tuple[Played, list[str]]:
    """Give each tuned policy the form that did best in the trial, and say what is doubtful."""
    chosen: Point = {}
    tuned: dict[str, Policy] = {}
    for label, forms in case.candidates.items():
        values, tuned[label] = min(forms, key=lambda form: merit(trial[_name(label, form[0])]))
        chosen |= values
    labels = study.labels(chosen)

    notes = [note for axis, value in chosen.items() for note in _edge_notes(axis, value)]
    given_a_variance = {axis.owner for axis in chosen if axis.parameter == "variance"}
    doubted = {
        labels[label]: policy
        for label, policy in tuned.items()
        if not (label in given_a_variance and isinstance(policy, Scaled))  # it needs no advice
    }
    if doubted:
        notes += cautions(doubted, case.experiment.bandit)

    playing = tuned | case.experiment.policies
    policies = {labels[label]: playing[label] for label in labels if label in playing}
    return Played(case, labels, replace(case.experiment, policies=policies), results={}), notes


def _edge_notes(axis: Axis, value: Any) -> list[str]:
    numbers = [other for other in axis.values if type(other) in (int, float)]
    if len(numbers) < 2 or value == 0 or value not in (min(numbers), max(numbers)):
        return []
    further = "larger" if value == max(numbers) else "smaller"
    return [
        f"the best {axis.key}, {value:g}, is at the edge of the values tried. "
        f"Try {further} ones too."
    ]


def _warnings(study: Study, case: Case) -> list[str]:
    labels, experiment = study.labels(), case.experiment
    shown = {labels[label]: policy for label, policy in experiment.policies.items()}
    left_out = [f"left out {labels[label]}: it {why}." for label, why in case.unsuited.items()]
    return [*experiment.notes, *left_out, *cautions(shown, experiment.bandit)]


def _positions(study: Study) -> Iterable[str]:
    """Probe each policy once for each experiment, and only if the notes are read."""
    found: list[str] = []
    telling = sorted(study.cases, key=lambda case: bool(case.experiment.gaps.any()))
    for case in {case.name: case for case in telling}.values():  # one with gaps, if there is one
        tuned = {label: forms[0][1] for label, forms in case.candidates.items()}
        found += position_notes(replace(case.experiment, policies=case.experiment.policies | tuned))
    yield from dict.fromkeys(found)


def _by_case(study: Study, notes: list[list[str]]) -> list[str]:
    """Say each thing once, with the cases that it is about unless that is all of them."""
    cases: dict[str, list[str]] = {}
    for case, own in zip(study.cases, notes, strict=True):
        for text in dict.fromkeys(own):
            cases.setdefault(text, []).append(study.title(case))
    found = [
        text if len(titles) == len(notes) else f"for {listing(titles, 8)}: {text}"
        for text, titles in cases.items()
    ]
    if len(notes) > 1 and (rest := len(found) - _MOST_NOTES) > 1:
        found[_MOST_NOTES:] = [f"there are {rest:,} more notes. `mars compare` gives a case's own."]
    return found
