"""Thompson sampling for Gaussian rewards of unknown variance (Honda and Takemura 2014)."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.units import ScaleFree


class StudentThompson(ScaleFree):
    """Four pulls each, then m + √(Q/(T·(T − 2))) × a Student-t draw."""

    name = "student-thompson"

    def start(self) -> None:
        self._squares = self._table()  # Q

    def update(self, arms: Ints, rewards: Floats) -> None:
        pulls = self.pulls.ravel("F")[self._slots]
        deviation = rewards - self._sums.ravel("F")[self._slots] / pulls  # Welford's update
        self._squares.ravel("F")[self._slots] += deviation**2 * pulls / np.maximum(pulls - 1, 1)

    def index(self) -> Floats:
        freedom = np.maximum(self.pulls - 2, 1)
        noise = self.rng.standard_t(freedom.T).T
        draw = self.means + np.sqrt(self._squares / (self.pulls * freedom)) * noise
        return np.where(self.pulls < 4, np.inf, draw)
