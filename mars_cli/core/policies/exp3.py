"""Exp3 on losses, with a learning rate that needs no horizon."""

import math

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.families import Ranged
from mars_cli.core.preferences import Preferring

_LEAST_CHANCE = 1e-100  # a log can hold a pull that Exp3 would never have drawn


class Exp3(Preferring, Ranged):
    """A draw in proportion to exp(−η·Σ loss/chance)."""

    name = "exp3"
    strict = True

    def start(self) -> None:
        self._losses = self.tally.table()  # each divided by the chance of its pull
        self._learnt = 0

    def preferences(self) -> Floats:
        rate = math.sqrt(math.log(self.arms) / (self.arms * (self._learnt + 1)))
        return -rate * self._losses

    def update(self, arms: Ints, rewards: Floats) -> None:
        slots = self.tally.slots
        chance = np.maximum(self.drawn_with().ravel("F")[slots], _LEAST_CHANCE)
        self._losses.ravel("F")[slots] += (1 - rewards) / chance
        self._learnt += 1  # `round` already counts this pull, which its chance must not
