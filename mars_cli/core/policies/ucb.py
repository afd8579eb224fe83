"""The MARS paper's "vanilla UCB" (Lattimore and Szepesvári 2020, chapter 7)."""

import math

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.families import Scaled
from mars_cli.core.parameters import parameter
from mars_cli.core.streaking import Streak, Streaking
from mars_cli.core.windowed import Windowed


class Ucb(Windowed, Scaled, Streaking):
    """m + √(2·variance·ln(1/delta)/T)."""

    name = "ucb"
    batch_runs = 4000  # the index is so cheap that a round's overhead is most of the cost
    variance: float = parameter(1.0, gt=0)
    delta: float = parameter(0.001, gt=0, lt=1)

    def index(self) -> Floats:
        return self._bound(self.means, self.pulls)

    def follow(self, streak: Streak) -> Ints:
        own = self._bound(streak.means, streak.pulls)
        return streak.outlast(own, lambda slots: self._bound(*self.tally.of(slots)))

    def _bound(self, means: Floats, pulls: Floats | Ints) -> Floats:
        return means + np.sqrt(-2 * self.variance * math.log(self.delta) / pulls)
