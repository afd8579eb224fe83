"""Policies that draw an arm in proportion to the exponential of a preference."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import BuiltIn


class Preferring(BuiltIn):
    """A subclass defines `preferences`, and learns with the help of `drawn_with`."""

    batch_runs = 2000

    def preferences(self) -> Floats:
        """Return the logarithm of each arm's weight, of shape (runs, arms)."""
        raise NotImplementedError

    def log_caution(self, pooled: Bandit, pulls: int) -> str:
        return "{} takes the log for its own choices, made one at a time. Any other can mislead it."

    def chances(self) -> Floats:
        preferences = self.preferences()
        weights: Floats = np.exp(preferences - preferences.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        return weights

    def choose(self) -> Ints:
        self._last_chances = self.chances()
        ends = self._last_chances.cumsum(axis=1)
        spot = self.rng.random((self.runs, 1)) * ends[:, -1:]
        arms: Ints = (ends[:, :-1] <= spot).sum(axis=1)
        return arms

    def drawn_with(self) -> Floats:
        """Return the chances with which the pull that is being learnt was drawn.

        Late rewards were all drawn with the chances from before any of them was learnt. A log does
        not record its chances, so they are taken to be those that its earlier rows give.
        """
        return self.chances() if self.horizon is None else self._last_chances
