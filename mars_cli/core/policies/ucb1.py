"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002)."""

import math

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.families import Scaled
from mars_cli.core.parameters import parameter
from mars_cli.core.windowed import Windowed


class Ucb1(Windowed, Scaled):
    """m + √(2·variance·ln t/T)."""

    name = "ucb1"
    batch_runs = 4000  # the index is so cheap that a round's overhead is most of the cost
    variance: float = parameter(1.0, gt=0)

    def index(self) -> Floats:
        level = math.log(max(self.remembered, 1))
        return self.means + np.sqrt(2 * self.variance * level / self.pulls)
