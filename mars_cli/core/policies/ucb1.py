"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002)."""

import math

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.families import Scaled
from mars_cli.core.parameters import parameter
from mars_cli.core.streaking import Streak, Streaking
from mars_cli.core.windowed import Windowed


class Ucb1(Windowed, Scaled, Streaking):
    """m + √(2·variance·ln t/T)."""

    name = "ucb1"
    batch_runs = 4000  # the index is so cheap that a round's overhead is most of the cost
    variance: float = parameter(1.0, gt=0)

    def index(self) -> Floats:
        return self._bound(self.means, self.pulls, math.log(max(self.remembered, 1)))

    def follow(self, streak: Streak) -> Ints:
        def rival_index(slots: Ints, level: Floats) -> Floats:
            return self._bound(*self.tally.of(slots), level)

        level = np.log(streak.rounds)
        return streak.outlast(self._bound(streak.means, streak.pulls, level), rival_index, level)

    def _bound(self, means: Floats, pulls: Floats | Ints, level: Floats | float) -> Floats:
        return means + np.sqrt(2 * self.variance * level / pulls)
