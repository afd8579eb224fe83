"""Thompson sampling for Gaussian rewards of unknown variance (Honda and Takemura 2014)."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import ScaleFree
from mars_cli.core.trackers.moments import Moments


class StudentThompson(ScaleFree):
    """Four pulls each, then m + √(Q/(T·(T − 2))) × a Student-t draw."""

    name = "student-thompson"

    def unsuited(self, bandit: Bandit) -> str:
        continuous = all(arm.continuous() for arm in bandit.arms)
        return "" if continuous else "needs continuous rewards, but these often tie"

    def start(self) -> None:
        self._moments = Moments(self)

    def index(self) -> Floats:
        return self._posterior(self.rng.standard_t(self._freedom().T).T)

    def indices(self, count: int) -> Floats:
        return self._posterior(self.rng.standard_t(self._freedom(), (count, self.arms)))

    def _freedom(self) -> Ints:
        return np.maximum(self.pulls - 2, 1)

    def _posterior(self, noise: Floats) -> Floats:
        draw = self.means + np.sqrt(self._moments.squares / (self.pulls * self._freedom())) * noise
        return np.where(self.pulls < 4, np.inf, draw)
