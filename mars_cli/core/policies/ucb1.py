"""UCB1 (Auer, Cesa-Bianchi and Fischer 2002)."""

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.families import Scaled
from mars_cli.core.formulas import Totals
from mars_cli.core.parameters import parameter
from mars_cli.core.windowed import Windowed


class Ucb1(Windowed, Scaled):
    """m + √(2·variance·ln t/T)."""

    name = "ucb1"
    batch_runs = 4000  # the index is so cheap that a round's overhead is most of the cost
    variance: float = parameter(1.0, gt=0)

    def score(self, arms: Totals, t: Floats) -> Floats:
        return arms.means + np.sqrt(2 * self.variance * np.log(t) / arms.pulls)
