"""`window=N`: a policy that counts only the pulls of the last N rounds."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.formulas import Formula
from mars_cli.core.parameters import parameter


class Windowed(Formula):
    """Its `pulls` and `means` are those of the window. An arm with no pull there is unpulled.

    A log has no rounds to slide over, so `mars next` hands over its latest rows alone.
    """

    window: int | None = parameter(None, ge=1)

    def _length(self, horizon: int | None) -> int:
        """Return the window's length if a pull will leave it within the horizon, and else 0."""
        if self.window is None or horizon is None or self.window >= horizon:
            return 0
        return self.window

    def forgets(self) -> bool:
        return self._length(self.horizon) > 0

    def memory(self, arms: int, horizon: int) -> int:
        return super().memory(arms, horizon) + 16 * self._length(horizon)

    def start(self) -> None:
        super().start()
        shape = self._length(self.horizon), self.runs  # round t is in row t % length
        self._slots = np.zeros(shape, np.int64)
        self._rewards = np.zeros(shape)
        if self.forgets():
            self.tally.trackers.append(self._slide)

    def time(self) -> Floats:
        return np.minimum(super().time(), len(self._slots)) if self.forgets() else super().time()

    def _slide(self, slots: Ints, rewards: Floats) -> None:
        """Take the oldest round out of the tally, which has just counted a new one."""
        pulls, sums = self.pulls.ravel("F"), self.tally.sums.ravel("F")
        laps, row = divmod(self.round, len(self._slots))
        if laps:
            pulls[self._slots[row]] -= 1
            sums[self._slots[row]] -= self._rewards[row]
            self.tally.unpulled = pulls.size - int(np.count_nonzero(pulls))
        self._slots[row] = slots
        self._rewards[row] = rewards
        if row == len(self._slots) - 1:  # clear the rounding error that a huge reward leaves
            sums[:] = np.bincount(self._slots.ravel(), self._rewards.ravel(), len(sums))
