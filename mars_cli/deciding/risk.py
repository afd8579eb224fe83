"""The chance of error that a pair of arms is allowed, at one look or at many."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from mars_cli.core.arrays import Floats

FIRST_LOOK = 8  # rewards an arm, before which a sequential test says nothing
OVERSHOOT = 1.1  # of a planned size, so that the last day may bring more than was needed
_KEPT_BACK = 0.1  # of a planned test's error, for stopping very early and for going on


@dataclass(frozen=True)
class Risk:
    error: float
    sequential: bool = False
    planned: int | None = None  # the rewards an arm at which a sequential test is to end

    def tails(self, sizes: ArrayLike) -> Floats:
        """Return the chance on each side, for pairs with that many rewards an arm. 0 is no test."""
        sizes = np.asarray(sizes)
        if not self.sequential:
            return np.full(sizes.shape, self.error / 2)
        share = 3 * np.log(np.maximum(sizes, FIRST_LOOK)) ** 2
        for_ever = np.where(sizes >= FIRST_LOOK, self.error / 2 / share, 0)
        if self.planned is None:
            return for_ever
        return np.maximum(self._planned_tails(sizes, self.planned), _KEPT_BACK * for_ever)

    def tail(self, size: float) -> float:
        return float(self.tails(size))

    def final_z(self) -> float:
        """Return the standard errors by which a planned test must differ from 0 at its end.

        By Lévy's inequality, a sum passes a line on its way at most twice as often as at its end.
        """
        return -NormalDist().inv_cdf((1 - _KEPT_BACK) * self.error / 4)

    def fewest_pairs(self) -> int:
        """Return how many pairs must all agree for that to show anything."""
        counts = np.arange(1, 200)
        return int(counts[0.5**counts <= self.tails(counts)][0])

    def _planned_tails(self, sizes: Floats, planned: int) -> Floats:
        from scipy import special

        z = self.final_z() * np.sqrt(planned / np.clip(sizes, 1, planned))
        is_due = (sizes >= min(FIRST_LOOK, planned)) & (sizes <= OVERSHOOT * planned)
        return np.where(is_due, special.ndtr(-z), 0)
