"""The MARS paper's "vanilla UCB" (Lattimore and Szepesvári 2020, chapter 7)."""

import math

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.families import Scaled
from mars_cli.core.formulas import Totals
from mars_cli.core.parameters import parameter
from mars_cli.core.windowed import Windowed


class Ucb(Windowed, Scaled):
    """m + √(2·variance·ln(1/delta)/T)."""

    name = "ucb"
    batch_runs = 4000  # the index is so cheap that a round's overhead is most of the cost
    variance: float = parameter(1.0, gt=0)
    delta: float = parameter(0.001, gt=0, lt=1)

    def score(self, arms: Totals, t: Floats) -> Floats:
        return arms.means + np.sqrt(-2 * self.variance * math.log(self.delta) / arms.pulls)
