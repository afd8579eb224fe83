"""UCB with variance estimates (Audibert, Munos and Szepesvári 2009)."""

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.families import Ranged
from mars_cli.core.formulas import Formula, Totals


class UcbV(Ranged, Formula):
    """m + √(2·(Q/T)·ln t/T) + 3·ln t/T."""

    name = "ucb-v"
    needs_squares = True

    def score(self, arms: Totals, t: Floats) -> Floats:
        level = np.log(t) / arms.pulls
        return arms.means + np.sqrt(2 * arms.squares / arms.pulls * level) + 3 * level
