"""A bound for Gaussian rewards of unknown variance (Cowan, Honda and Katehakis 2018)."""

import math

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import ScaleFree
from mars_cli.core.trackers.moments import Moments


class Chk(ScaleFree):
    """Three pulls each, then m + √(Q/T·(t^(2/(T − 2)) − 1))."""

    name = "chk"

    def caution(self, bandit: Bandit) -> str:
        if all(arm.continuous() or not arm.variance() for arm in bandit.arms):
            return ""
        return "these rewards often tie, and {} can give up on an arm whose first three are equal."

    def log_caution(self, pooled: Bandit, pulls: int) -> str:
        return self.caution(pooled) if pooled.arms[0].binary() else ""

    def start(self) -> None:
        self._moments = Moments(self)

    def absorb(self, arms: Ints, rewards: Floats) -> bool:
        self.tally.record(arms, rewards)
        return True

    def index(self) -> Floats:
        growth = np.expm1(2 * math.log(max(self.round, 1)) / (self.pulls - 2))
        bound = self.means + np.sqrt(self._moments.squares / self.pulls * growth)
        return np.where(self.pulls < 3, np.inf, bound)
