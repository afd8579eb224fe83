"""A bound for Gaussian rewards of unknown variance (Cowan, Honda and Katehakis 2018)."""

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import ScaleFree
from mars_cli.core.formulas import Formula, Totals


class Chk(ScaleFree, Formula):
    """Three pulls each, then m + √(Q/T·(t^(2/(T − 2)) − 1))."""

    name = "chk"
    needs_squares = True

    def caution(self, bandit: Bandit) -> str:
        if all(arm.continuous() or not arm.variance() for arm in bandit.arms):
            return ""
        return "these rewards often tie, and {} can give up on an arm whose first three are equal."

    def log_caution(self, pooled: Bandit, pulls: int) -> str:
        return self.caution(pooled) if pooled.arms[0].binary() else ""

    def score(self, arms: Totals, t: Floats) -> Floats:
        growth = np.expm1(2 * np.log(t) / (arms.pulls - 2))
        bound = arms.means + np.sqrt(arms.squares / arms.pulls * growth)
        return np.where(arms.pulls < 3, np.inf, bound)
