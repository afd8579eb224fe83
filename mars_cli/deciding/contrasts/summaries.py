"""Arms that are known only by their counts, means and standard deviations."""

import math

import numpy as np

from mars_cli.core.arrays import Ints
from mars_cli.deciding.contrasts.formula import (
    LowerBound,
    Mean,
    fewest_rewards,
    usable_tails,
    welch,
)
from mars_cli.deciding.contrasts.strata import Stratified
from mars_cli.deciding.evidence import Evidence, totals
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.vocabulary import Method


class Summaries(Stratified):
    """Welch's interval. The rows of one arm and stratum are pooled exactly."""

    method = Method.WELCH
    remark = "approximate, as summaries do not show skew"

    def __init__(self, evidence: Evidence, risk: Risk) -> None:
        super().__init__(evidence, risk)
        between_rows = evidence.deviations(evidence.rewards) ** 2 / evidence.row_sizes
        squares = totals(self.cells, evidence.squares_within_rows + between_rows, self.counts.size)
        squares = squares.reshape(self.counts.shape)
        freedom = np.maximum(self.counts - 1, 0)
        of_arms = squares.sum(axis=1) / np.maximum(freedom.sum(axis=1), 1)
        # A cell of one reward shows no spread, and takes that of its arm's other cells.
        self._variances = np.where(freedom, squares / np.maximum(freedom, 1), of_arms[:, None])

    def lower(self, i: Ints, j: Ints) -> LowerBound:
        one = self._side(i, j)
        other = self._side(j, i)
        constant = (one.se == 0) & (other.se == 0)
        enough = usable_tails(self.risk, one.size, other.size, constant) > 0
        return welch(one, other, np.where(enough, self.risk.tails(self.sizes(i, j)), 0))

    def size(self, i: int, j: int) -> float:
        if self.evidence.strata is None:
            return float(self.counts[[i, j]].min())
        return super().size(i, j)

    def fewest(self, i: int, j: int) -> int:
        return fewest_rewards(self.risk, coarse=not self._variances[[i, j]].any())

    def _side(self, i: Ints, j: Ints) -> Mean:
        mean, se, size, freedom = np.array([self._mean(*pair) for pair in self.pairs(i, j)]).T
        return Mean(mean=mean, se=se, skew=np.zeros(len(i)), size=size, freedom=freedom)

    def _mean(self, i: int, j: int) -> tuple[float, float, float, float]:
        """Return arm i's mean, standard error, size and degrees of freedom beside arm j."""
        shares = self.shares(i, j)
        counts = self.counts[i]
        size = float(counts[shares > 0].sum())
        if size == np.count_nonzero(shares):  # no cell shows a spread
            return 0, 0, 1, 1
        parts = shares**2 * self._variances[i] / np.maximum(counts, 1)
        if not parts.any():
            return self.compared(i, j), 0, size, size - 1
        freedom = 1 / ((parts / parts.sum()) ** 2 / np.maximum(counts - 1, 1)).sum()
        return self.compared(i, j), math.sqrt(parts.sum()), size, freedom
