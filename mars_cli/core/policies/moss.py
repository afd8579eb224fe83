"""Minimax optimal strategy in the stochastic case (Audibert and Bubeck 2009)."""

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.families import Scaled
from mars_cli.core.formulas import Formula, Totals
from mars_cli.core.parameters import parameter


class Moss(Scaled, Formula):
    """m + √(4·variance·max(0, ln(n/(K·T)))/T)."""

    name = "moss"
    batch_runs = 4000
    variance: float = parameter(1.0, gt=0)

    def score(self, arms: Totals, t: Floats) -> Floats:
        even_share = (self.horizon or t) / self.arms  # a log has no horizon
        shortfall = np.log(np.maximum(even_share / arms.pulls, 1))
        return arms.means + np.sqrt(4 * self.variance * shortfall / arms.pulls)
