"""Sequential halving (Karnin, Koren and Somekh 2013)."""

import math

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.schedules import Elimination, Phase


class SequentialHalving(Elimination):
    """Finds the best arm in phases, each of which drops the worse half by its own rewards."""

    name = "sequential-halving"

    def least_horizon(self, arms: int) -> int:
        return arms * math.ceil(math.log2(arms))

    def phases(self, arms: int, horizon: int) -> list[Phase]:
        """In each of ⌈log2 K⌉ phases, the arms that are left share an equal part of the horizon."""
        count = math.ceil(math.log2(arms))
        phases = []
        remaining = arms
        for _ in range(count):
            survivors = math.ceil(remaining / 2)
            phases.append(Phase(pulls=horizon // (remaining * count), survivors=survivors))
            remaining = survivors
        return phases

    def start(self) -> None:
        super().start()
        self._earlier_pulls = self.pulls.copy()
        self._earlier_sums = self.tally.table()

    def phase_means(self) -> Floats:
        pulls = self.pulls - self._earlier_pulls
        sums = self.tally.sums - self._earlier_sums
        self._earlier_pulls += pulls
        self._earlier_sums[:] = self.tally.sums
        means: Floats = self.tally.origin + sums / np.maximum(pulls, 1)
        return means
