"""Finding a plugin that favours an arm for its place in the list."""

import io
from contextlib import redirect_stderr
from dataclasses import replace

import numpy as np

from mars_cli.core.families import BuiltIn
from mars_cli.core.policy import Policy
from mars_cli.errors import RunError
from mars_cli.experiment.model import Experiment
from mars_cli.workers.job import unwatched
from mars_cli.workflows.batches import batch_sizes, batches

_RUNS, _ROUNDS = 100, 200


def position_notes(experiment: Experiment) -> list[str]:
    """Probe the plugins that define `choose`. An `index` has its ties broken fairly for it."""
    return [
        f"{label} favours some places in the list of arms, so their order can decide this race. "
        "Give --shuffle."
        for label, policy in experiment.policies.items()
        if not isinstance(policy, BuiltIn) and type(policy).choose is not Policy.choose
        if not experiment.bandit.shuffle and _uneven(experiment, label)
    ]


def _uneven(experiment: Experiment, label: str) -> bool:
    """Say whether a policy splits its pulls unevenly over copies of the best arm."""
    bandit, arms = experiment.bandit, len(experiment.arms)
    if not bandit.gaps().any():
        return False
    probe = replace(
        experiment,
        policies={label: experiment.policies[label]},
        bandit=replace(
            bandit, arms=(bandit.arms[bandit.gaps().argmin()],) * arms, changes=(), update_every=1
        ),
        horizon=min(experiment.horizon, _ROUNDS),
        runs=_RUNS,
    )
    try:
        with redirect_stderr(io.StringIO()):
            some = batches(probe, batch_sizes(probe))
            pulls = np.concatenate([batch.play(unwatched)[0] for batch in some])
    except RunError:  # the race will report it, if it happens there
        return False
    # If the policy is fair, every place has the same spread. One pull is left over from turns.
    se = pulls.std() / np.sqrt(_RUNS)
    return bool(pulls.mean(axis=0).max() - pulls.mean() > (4 + np.log10(arms)) * se + 1)
