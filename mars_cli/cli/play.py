"""The steps of the commands that simulate: load, find workers, and play."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from mars_cli.cli.flags.common import Output
from mars_cli.cli.flags.racing import ArmFlags, Arms, Judging, Machines, Playing, Saving
from mars_cli.cli.flags.reading import Data
from mars_cli.cli.steps import check_plots, draw, fail, note, show
from mars_cli.core.theory import lai_robbins
from mars_cli.errors import InputError
from mars_cli.experiment.draft import Overrides
from mars_cli.experiment.load import load
from mars_cli.experiment.model import Experiment, find_policy
from mars_cli.experiment.study import Study
from mars_cli.report import console, saved
from mars_cli.report.page import Report
from mars_cli.report.plots.choice import Look, panels
from mars_cli.report.text import series
from mars_cli.storage.folder import claim
from mars_cli.workers import pool
from mars_cli.workers.machine import cores
from mars_cli.workflows.study import Played, play_study, processes_for, sizes_by_key


def overrides(arms: ArmFlags, reading: Data, settings: dict[str, Any], **rest: Any) -> Overrides:
    settings = {"seed": arms.seed, "minimize": arms.minimize or None} | settings
    given = {key: value for key, value in rest.items() if value is not None}
    return Overrides(settings, arms.arm or (), arms.data or (), reading.given(), **given)


def race_flags(arms: ArmFlags, reading: Data, how: Playing, specs: list[str] | None) -> Overrides:
    settings = {
        "horizon": how.horizon,
        "runs": how.runs,
        "scale": how.scale,
        "shift": how.shift,
        "shuffle": how.shuffle or None,
        "update_every": how.update_every,
        "goal": how.goal,
    }
    return overrides(
        arms,
        reading,
        settings,
        policies=specs,
        delta=how.delta,
        plugins=how.plugin,
        changes=how.change,
    )


def load_flags(
    arms: Arms, reading: Data, settings: dict[str, Any], keep: int | None = None, **rest: Any
) -> Experiment:
    return load(arms.source, overrides(arms, reading, settings, **rest), keep)


@contextmanager
def hire(machines: Machines, output: Output, room: Callable[[], int]) -> Iterator[pool.Pool]:
    """Yield the workers that the flags ask for. `room` says how many processes fit in memory."""
    processes = min(machines.jobs or cores(), room()) if machines.scheduler is None else 0
    with (
        console.progress_bar(output.quiet) as watch,
        pool.hire(processes, machines.scheduler, watch) as workers,
    ):
        yield workers


def play(
    study: Study, describe: Callable[[list[Played]], Report], flags: tuple[Machines, Saving, Output]
) -> list[Played]:
    """Play a study, then save, show and plot its results."""
    machines, saving, output = flags
    if saving.overwrite and not saving.out:
        raise InputError("--overwrite replaces the results in a folder. Name it with --out.")
    check_plots(saving.plot, study.sources, saving.out)
    look = Look(saving.log_x, saving.band == "runs", saving.lower_bound)
    notes = _check_look(study, look, bool(saving.plot))
    sketch = bool(saving.out) or (look.runs and len(study.cases) == 1)
    with ExitStack() as stack:
        with hire(machines, output, lambda: processes_for(study)) as workers:
            folder = None
            if saving.out:
                job = study, sizes_by_key(study), saved.copies(study)
                folder = stack.enter_context(claim(saving.out, *job, saving.overwrite, notes))
            note(output, notes)
            store = folder.checkpoints if folder else None
            played = play_study(study, workers, store, partial(note, output), sketch)
        report = describe(played)
        if folder:
            with folder.finishing():
                saved.save_results(folder.path, study, played, report)
    show(output, report)
    if saving.plot:
        from mars_cli.report.plots.study import plot_study

        draw(output, plot_study, saving.plot, study, played, look, partial(note, output))
    return played


def _check_look(study: Study, look: Look, plot: bool) -> list[str]:
    """Refuse a line that no case has, and return a note on flags that will change nothing."""
    if look.lower_bound and all(lai_robbins(c.experiment.bandit) is None for c in study.cases):
        raise InputError(
            "--lower-bound needs arms of fixed means that are all Bernoulli, all exponential, all "
            "Poisson, or all Gaussian with one sd. Leave it out."
        )
    if look == Look() or (plot and (len(study.cases) == 1 or panels(study))):
        return []
    there = "this plot is a map of ratios" if plot else "there is no --plot"
    return [f"--log-x, --band and --lower-bound are for a plot of regret, but {there}."]


def judge(
    study: Study,
    describe: Callable[[Study, str, list[Played]], Report],
    judging: Judging,
    flags: tuple[Machines, Saving, Output],
) -> None:
    """Play a study, report it against the baseline, and apply --expect-best in each case."""
    from mars_cli.stats.ranking import against

    line_up = study.first.policies
    expected, baseline = (
        None if wanted is None else find_policy(line_up, wanted, flag)
        for wanted, flag in (
            (judging.expect_best, "--expect-best"),
            (judging.baseline, "--baseline"),
        )
    )
    baseline = baseline or expected or next(iter(line_up))
    failures = []
    for one in play(study, partial(describe, study, baseline), flags):
        if expected is None:
            return
        label, where = one.labels[expected], ""
        if study.command == "sweep":
            where = f" for {study.title(one.case)}"
        if label not in one.results:
            failures.append(f"{label} is unsuited{where}")
        elif better := [k for k, t in against(one.results, label).items() if t.verdict == "better"]:
            failures.append(
                f"{series(better, len(better))} had significantly less regret than {label}{where}"
            )
    if failures:
        fail(f"{'; '.join(failures)}.")
