"""What one policy did over all its runs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from mars_cli.core import theory
from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.policies.mars import Mars
from mars_cli.core.simulation import Arrays, curve_rounds
from mars_cli.experiment.model import Experiment

COLUMNS = (
    *("policy", "runs", "horizon", "regret", "regret_se", "regret_median", "regret_p95"),
    *("best_arm_share", "wrong_arm_rate", "regret_bound"),
)


@dataclass(frozen=True, eq=False)
class Result:
    """One policy's results. The figures are named as the columns of `mars run`."""

    policy: str
    runs: int
    horizon: int
    regret: float  # the mean over the runs
    regret_se: float  # NaN for a single run
    regret_median: float
    regret_p95: float
    best_arm_share: float
    wrong_arm_rate: float
    regret_bound: float | None  # Theorem 3's, where it applies
    regrets: Floats = field(repr=False)  # each run's
    pulls: Floats = field(repr=False)  # each arm's, as a mean over the runs
    rounds: Ints = field(repr=False)  # where the curve is sampled
    curve: Floats = field(repr=False)  # the mean regret at those rounds
    curve_se: Floats = field(repr=False)


def has_theory_delta(experiment: Experiment, label: str) -> bool:
    """Say whether a policy is MARS with δ = 1/n², for which alone Theorem 3 holds."""
    policy, horizon = experiment.policies[label], experiment.horizon
    return type(policy) is Mars and policy.size(horizon) == max(horizon**2, 2)


def merge(experiment: Experiment, label: str, batches: Iterable[Arrays]) -> Result:
    """Combine a policy's batches in order, pooling variances as Chan, Golub and LeVeque do."""
    runs, horizon, rounds = experiment.runs, experiment.horizon, curve_rounds(experiment.horizon)
    regrets, pulls = np.empty(runs), np.zeros(len(experiment.arms))
    mean, squares = np.zeros((2, len(rounds)))
    done, wrong = 0, 0.0
    for batch in batches:
        size = len(batch["regret"])
        regrets[done : done + size] = batch["regret"]
        step, share = batch["mean"] - mean, size / (done + size)
        mean += step * share
        squares += batch["squares"] + step**2 * done * share
        pulls += batch["pulls"]
        wrong += float(batch["wrong"])
        done += size

    se = np.sqrt(squares / (runs * (runs - 1))) if runs > 1 else np.full(len(rounds), math.nan)
    median, p95 = np.quantile(regrets, [0.5, 0.95]).tolist()
    bounded = has_theory_delta(experiment, label)
    return Result(
        policy=label,
        runs=runs,
        horizon=horizon,
        regret=float(mean[-1]),
        regret_se=float(se[-1]),
        regret_median=median,
        regret_p95=p95,
        best_arm_share=float(pulls[experiment.gaps == 0].sum() / pulls.sum()),
        wrong_arm_rate=wrong / runs,
        regret_bound=theory.theorem(experiment.bandit, horizon) if bounded else None,
        regrets=regrets,
        pulls=pulls / runs,
        rounds=rounds,
        curve=mean,
        curve_se=se,
    )
