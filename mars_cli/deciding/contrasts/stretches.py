"""Arms that were timed one after the other, while the machine drifted."""

import math
from collections.abc import Sequence

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.deciding.contrasts.base import Contrasts
from mars_cli.deciding.contrasts.formula import Formula, LowerBound
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.shape import ranks
from mars_cli.deciding.vocabulary import Method

STRETCHES = 4  # an arm
_CORRELATED = 1.64  # standard errors, for a one-sided test at 5%
_ALTERNATING = -3.09  # the same at 0.1%. Turns on a busy processor do this, and hide a drift
_UNLIKE = 0.03  # the chance below which an arm's stretches are taken to differ


def drifting_pairs(rewards_by_arm: Sequence[Floats]) -> Bools:
    """Mark the pairs of arms whose rewards depend on their neighbours or on their stretch."""
    from scipy import special

    correlations, differences = np.array([_signs_of_drift(own) for own in rewards_by_arm]).T
    joint = np.add.outer(correlations, correlations) / math.sqrt(2)
    chances = special.chdtrc(2 * (STRETCHES - 1), np.add.outer(differences, differences))
    marks: Bools = (joint > _CORRELATED) | (joint < _ALTERNATING) | (chances < _UNLIKE)
    np.fill_diagonal(marks, False)
    return marks


def _signs_of_drift(rewards: Floats) -> tuple[float, float]:
    """Return the ranks' lag-1 correlation in standard errors, and Kruskal and Wallis's statistic.

    They are NaN for an arm that is too short to cut up, or is sorted by its rewards.
    """
    count = len(rewards)
    steps = np.diff(rewards)
    if count < 2 * STRETCHES or (steps >= 0).all() or (steps <= 0).all():
        return math.nan, math.nan
    centred = ranks(rewards)
    squares = float(centred @ centred)
    correlation = float(centred[1:] @ centred[:-1]) / squares
    between = sum(part.sum() ** 2 / len(part) for part in np.array_split(centred, STRETCHES))
    return (correlation + 1 / count) * math.sqrt(count), (count - 1) * between / squares


class Stretches(Formula):
    """Twice the t interval of each arm's stretches, for a pair that drifts. Others get none."""

    method = Method.SKEW_T
    remark = "approximate"

    def __init__(self, plain: Contrasts, risk: Risk, drifting: Bools, figures: Floats) -> None:
        """`figures` has a row for each arm, with the statistic of each of its stretches."""
        super().__init__(plain.evidence, risk)
        self.estimates = plain.estimates
        self._drifting = drifting
        self._se = 2 * figures.std(axis=1, ddof=1) / math.sqrt(STRETCHES)

    def fewest(self, i: int, j: int) -> int:
        return 2 * STRETCHES

    def lower(self, i: Ints, j: Ints) -> LowerBound:
        from scipy import special

        reach = -special.stdtrit(2 * (STRETCHES - 1), self.risk.tail(1))
        is_drifting = self._drifting[i, j]
        below = np.where(is_drifting, reach * self._se[i], 0)
        above = np.where(is_drifting, reach * self._se[j], 0)

        def at(r: Floats) -> Floats:
            lows: Floats = self.estimates[i] - r * self.estimates[j] - np.hypot(below, r * above)
            return lows

        return LowerBound(at, positive=self.estimates[j] > 0)
