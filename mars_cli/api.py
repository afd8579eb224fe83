"""The public functions. Import them from `mars_cli`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from mars_cli.analysis.observed import estimate, sample_key
from mars_cli.analysis.results import Result
from mars_cli.core import theory
from mars_cli.core.arrays import Floats
from mars_cli.core.intervals import exact
from mars_cli.core.parameters import LARGEST
from mars_cli.core.policy import Policy
from mars_cli.core.subsamples import Subsamples, pieces
from mars_cli.errors import InputError
from mars_cli.errors import RunError as RunError
from mars_cli.execution.batches import processes_that_fit
from mars_cli.execution.race import race
from mars_cli.execution.workers import Workers
from mars_cli.experiment import limits
from mars_cli.experiment.data import Observations
from mars_cli.experiment.lineup import check_pieces
from mars_cli.experiment.load import load
from mars_cli.experiment.model import Experiment
from mars_cli.experiment.specs import validate


def load_experiment(
    source: str | Path | None = None,
    *,
    arms: Sequence[str] = (),
    data: Mapping[str, ArrayLike] | None = None,
    policies: Sequence[str | Policy] = (),
    horizon: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    scale: float | None = None,
    shift: float | None = None,
    minimize: bool | None = None,
    plugins: Sequence[str | Path] = (),
) -> Experiment:
    """Load a preset or a TOML file, or build an experiment from `arms` or `data`.

    Each keyword overrides the source as the flag of that name does. `arms` and `policies` take
    specs such as "gaussian:mean=1"; `data` maps each arm's name to its observed rewards.
    """
    if any(isinstance(items, str) for items in (arms, policies, plugins)):
        raise InputError('arms, policies and plugins take lists, as in policies=["mars"].')
    observed = None
    if data is not None:
        groups = {str(name): _rewards(values) for name, values in data.items()}
        if not 0 < len(groups) <= limits.ARMS:
            raise InputError(f"data should have from 1 to {limits.ARMS:,} arms.")
        numbers = np.arange(len(groups)).repeat([len(group) for group in groups.values()])
        observed = Observations(tuple(groups), numbers, np.concatenate(list(groups.values())))
    settings = {"horizon": horizon, "runs": runs, "seed": seed}
    rewards = {"scale": scale, "shift": shift, "minimize": minimize}
    return load(
        source,
        settings | rewards,
        arms=arms,
        data=observed or (),
        policies=policies,
        plugins=plugins,
    )


def simulate(experiment: Experiment, *, jobs: int = 1) -> dict[str, Result]:
    """Play every policy of the experiment, and return their results by label.

    With `jobs` above 1, a script must call this under `if __name__ == "__main__":`.
    """
    jobs = validate(jobs, int, "jobs", ge=1)
    return race(experiment, Workers(min(jobs, processes_that_fit(experiment))))


def upper_bound(observations: ArrayLike, delta: float = 0.05, *, seed: int = 0) -> float:
    """Return MARS's upper bound on the mean, which may be infinite for a short sample.

    For symmetric, continuous observations it is below the mean with probability exactly
    1/⌈1/delta⌉, over the observations and the seed together.
    """
    rewards, delta = _rewards(observations), validate(delta, float, "delta", gt=0, lt=1)
    check_pieces(1 / delta, "Raise delta")
    key = sample_key(validate(seed, int, "seed", ge=0))
    _, high = Subsamples.of(rewards[None] - rewards[0], key, pieces(delta)).bounds()
    return float(rewards[0] + high[0])


def interval(observations: ArrayLike, level: float = 0.95, *, seed: int = 0) -> tuple[float, float]:
    """Return the two-sided interval of `mars bounds`, which is infinite for a short sample."""
    level = validate(level, float, "level", gt=0, le=limits.LEVEL)
    seed = validate(seed, int, "seed", ge=0)
    found = estimate("", _rewards(observations), 1 - exact(level), seed)
    return found.low, found.high


def regret_bound(experiment: Experiment) -> float | None:
    """Return Theorem 3's bound for MARS with `delta=theory`, or None if it does not apply."""
    return theory.theorem(experiment.bandit, experiment.horizon)


def corollary_bound(experiment: Experiment) -> float | None:
    """Return Corollary 1's looser bound, with its constant corrected from 6 to 12, or None."""
    return theory.corollary(experiment.bandit, experiment.horizon)


def _rewards(values: ArrayLike) -> Floats:
    try:
        rewards = np.array(values, np.float64)
    except (TypeError, ValueError):
        raise InputError("observations should be numbers.") from None
    if rewards.ndim != 1 or not rewards.size or not (np.abs(rewards) <= LARGEST).all():
        raise InputError("observations should be a flat list of one or more finite numbers.")
    return rewards
