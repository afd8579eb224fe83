"""Finding a plugin that favours an arm for its place in the list."""

import io
from collections.abc import Iterator
from contextlib import redirect_stderr
from dataclasses import replace

import numpy as np

from mars_cli.core.arrays import Ints
from mars_cli.core.families import BuiltIn
from mars_cli.core.player import Player
from mars_cli.core.policy import Policy
from mars_cli.errors import RunError
from mars_cli.plugins import blame
from mars_cli.racing.batches import batch_sizes, batches
from mars_cli.racing.experiment.model import Experiment
from mars_cli.workers.job import unwatched

_ROUNDS = 200
_RUNS_FOR_PULLS = 100
_RUNS_FOR_RECOMMENDATIONS = 1000  # of which a run makes only one


def position_notes(experiment: Experiment) -> list[str]:
    if experiment.bandit.shuffle or not experiment.bandit.gaps().any():
        return []
    return [
        f"{label} favours some places in the list of arms, so their order can decide this race. "
        "Give --shuffle."
        for label, policy in experiment.policies.items()
        if not isinstance(policy, BuiltIn) and _favours_a_place(experiment, label)
    ]


def _favours_a_place(experiment: Experiment, label: str) -> bool:
    """Probe a plugin's own `choose` and `recommend`. An `index` has its ties broken for it."""
    kind = type(experiment.policies[label])
    chooses = kind.choose is not Policy.choose
    recommends = kind.recommend is not Policy.recommend and experiment.goal == "best-arm"
    try:
        with redirect_stderr(io.StringIO()):
            if chooses and _pulls_unevenly(experiment, label):
                return True
            return recommends and _recommends_unevenly(experiment, label)
    except RunError:  # the race will report it, if it happens there
        return False


def _pulls_unevenly(experiment: Experiment, label: str) -> bool:
    players = _played_on_like_arms(experiment, label, _RUNS_FOR_PULLS)
    pulls = np.concatenate([player.tally.pulls for player in players])
    return _is_uneven(pulls, leeway=1)  # one pull is left over from taking turns


def _recommends_unevenly(experiment: Experiment, label: str) -> bool:
    players = _played_on_like_arms(experiment, label, _RUNS_FOR_RECOMMENDATIONS)
    with blame(label, experiment.policies[label]):
        picks = np.concatenate([player.recommend() for player in players])
    marks = picks[:, None] == np.arange(len(experiment.arms))
    return _is_uneven(marks.astype(np.int64), leeway=1 / _RUNS_FOR_RECOMMENDATIONS)


def _played_on_like_arms(experiment: Experiment, label: str, runs: int) -> Iterator[Player]:
    """Yield the player of each batch, after a short race on copies of the best arm."""
    bandit = experiment.bandit
    copies = (bandit.arms[bandit.gaps().argmin()],) * len(bandit.arms)
    probe = replace(
        experiment,
        policies={label: experiment.policies[label]},
        bandit=replace(bandit, arms=copies, changes=(), update_every=1),
        horizon=min(experiment.horizon, _ROUNDS),
        runs=runs,
        goal="regret",
    )
    for batch in batches(probe, batch_sizes(probe)):
        yield batch.play(unwatched)[0]


def _is_uneven(counts: Ints, leeway: float) -> bool:
    """`counts` has a row for each run. If the policy is fair, every column has the same law."""
    runs, arms = counts.shape
    se = counts.std() / np.sqrt(runs)
    return bool(counts.mean(axis=0).max() - counts.mean() > (4 + np.log10(arms)) * se + leeway)
