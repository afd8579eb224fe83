"""What one policy did over all its runs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import traits
from mars_cli.core.parameters import parameters
from mars_cli.core.policy import Policy
from mars_cli.core.simulation import Outcome, curve_rounds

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
    curve_p10: Floats = field(repr=False)  # over the runs. Unless sketched, NaN but for the last
    curve_p90: Floats = field(repr=False)
    name: str = field(repr=False)  # of the policy, whatever its label
    parameters: dict[str, float | str] = field(repr=False)
    told: str = field(repr=False)


def merge(
    label: str, policy: Policy, bandit: Bandit, runs: int, horizon: int, batches: Iterable[Outcome]
) -> Result:
    """Combine a policy's batches in order, pooling variances as Chan, Golub and LeVeque do."""
    regrets, pulls, rounds = np.empty(runs), np.zeros(len(bandit.arms)), curve_rounds(horizon)
    mean, squares = np.zeros((2, len(rounds)))
    done, wrong, best, sketches = 0, 0.0, 0.0, []
    for batch in batches:
        size = len(batch.regret)
        regrets[done : done + size] = batch.regret
        step, share = batch.mean - mean, size / (done + size)
        mean += step * share
        squares += batch.squares + step**2 * done * share
        pulls += batch.pulls
        wrong += float(batch.wrong)
        best += float(batch.best)
        sketches += [batch.sketch] if batch.sketch.size else []
        done += size

    se = np.sqrt(squares / (runs * (runs - 1))) if runs > 1 else np.full(len(rounds), math.nan)
    median, p95 = np.quantile(regrets, [0.5, 0.95]).tolist()
    spread = np.full((2, len(rounds)), math.nan)
    if sketches:  # Hazen's rule puts the i-th of n points at the level (i + ½)/n, as a sketch does
        points = np.hstack(sketches)
        method: Literal["linear", "hazen"] = "linear" if points.shape[1] == runs else "hazen"
        spread = np.quantile(points, [0.1, 0.9], axis=1, method=method)
    spread[:, -1] = np.quantile(regrets, [0.1, 0.9])
    bound = traits(policy).regret_bound(bandit, horizon)
    return Result(
        policy=label,
        runs=runs,
        horizon=horizon,
        regret=float(mean[-1]),
        regret_se=float(se[-1]),
        regret_median=median,
        regret_p95=p95,
        best_arm_share=best / float(pulls.sum()),
        wrong_arm_rate=wrong / runs,
        regret_bound=None if bound is None or math.isnan(bound) else bound,
        regrets=regrets,
        pulls=pulls / runs,
        rounds=rounds,
        curve=mean,
        curve_se=se,
        curve_p10=spread[0],
        curve_p90=spread[1],
        name=policy.name,
        parameters=parameters(policy),
        told=policy.told,
    )
