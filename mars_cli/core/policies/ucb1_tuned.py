"""UCB1-Tuned (Auer, Cesa-Bianchi and Fischer 2002)."""

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.families import Ranged
from mars_cli.core.formulas import Formula, Totals


class Ucb1Tuned(Ranged, Formula):
    """m + √(ln t/T · min(¼, Q/T + √(2·ln t/T)))."""

    name = "ucb1-tuned"
    needs_squares = True

    def score(self, arms: Totals, t: Floats) -> Floats:
        level = np.log(t) / arms.pulls
        variance = np.minimum(arms.squares / arms.pulls + np.sqrt(2 * level), 1 / 4)
        return arms.means + np.sqrt(level * variance)
