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
_DRIFTING = 1.64  # a one-sided test at 5%


def drift_scores(rewards_by_arm: Sequence[Floats]) -> Floats:
    """Return the lag-1 correlation of each arm's ranks, in standard errors above chance.

    It is NaN for an arm that is too short to cut up, or is sorted by its rewards.
    """
    scores = []
    for rewards in rewards_by_arm:
        steps = np.diff(rewards)
        if len(rewards) < 2 * STRETCHES or (steps >= 0).all() or (steps <= 0).all():
            scores.append(math.nan)
            continue
        centred = ranks(rewards)
        correlation = float(centred[1:] @ centred[:-1] / (centred @ centred))
        scores.append(correlation * math.sqrt(len(rewards)) + 1 / math.sqrt(len(rewards)))
    return np.array(scores)


def drifts(one: Floats, other: Floats) -> Bools:
    """Mark the pairs of arms whose scores show a drift."""
    marks: Bools = (one + other) / math.sqrt(2) > _DRIFTING
    return marks


class Stretches(Formula):
    """Twice the t interval of each arm's stretches, for a pair that drifts. Others get none."""

    method = Method.SKEW_T
    remark = "approximate"

    def __init__(self, plain: Contrasts, risk: Risk, scores: Floats, figures: Floats) -> None:
        """`figures` has a row for each arm, with the statistic of each of its stretches."""
        super().__init__(plain.evidence, risk)
        self.estimates = plain.estimates
        self._scores = scores
        self._se = 2 * figures.std(axis=1, ddof=1) / math.sqrt(STRETCHES)

    def fewest(self, i: int, j: int) -> int:
        return 2 * STRETCHES

    def lower(self, i: Ints, j: Ints) -> LowerBound:
        from scipy import special

        reach = -special.stdtrit(2 * (STRETCHES - 1), self.risk.tail(1))
        is_drifting = drifts(self._scores[i], self._scores[j])
        below = np.where(is_drifting, reach * self._se[i], 0)
        above = np.where(is_drifting, reach * self._se[j], 0)

        def at(r: Floats) -> Floats:
            lows: Floats = self.estimates[i] - r * self.estimates[j] - np.hypot(below, r * above)
            return lows

        return LowerBound(at, positive=self.estimates[j] > 0)
