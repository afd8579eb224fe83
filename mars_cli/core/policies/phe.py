"""Perturbed-history exploration (Kveton, Szepesvári, Ghavamzadeh and Boutilier 2019)."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.families import Ranged
from mars_cli.core.parameters import parameter
from mars_cli.core.streams import binomial


class Phe(Ranged):
    """The mean after adding ⌈a·T⌉ fair coins worth low or high."""

    name = "phe"
    a: float = parameter(2.1, gt=0, le=1e6)

    def index(self) -> Floats:
        # Allow for the rounding in a: ⌈1.1 × 50⌉ is 55, not 56.
        coins: Ints = np.ceil(self.a * (1 - 1e-14) * self.pulls).astype(np.int64)
        heads = binomial(self.rng, coins.ravel("F"), 0.5).reshape(coins.shape, order="F")
        sums: Floats = self.tally.sums + heads
        return sums / (self.pulls + coins)
