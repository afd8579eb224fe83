"""`window=N`: a policy that counts only the pulls of the last N rounds."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.families import BuiltIn
from mars_cli.core.parameters import parameter
from mars_cli.core.trackers.window import BYTES_A_ROUND, Window


class Windowed(BuiltIn):
    """Its `pulls` and `means` are those of the window. An arm with no pull there is unpulled.

    A log has no rounds to slide over, so `mars next` hands over its latest rows alone.
    """

    window: int | None = parameter(None, ge=1)

    @property
    def remembered(self) -> int:
        """The rounds that count, which take the place of t."""
        if self.window is None or self.horizon is None:
            return self.round
        return min(self.round, self.window)

    def sliding(self, horizon: int | None) -> int:
        """Return the window's length if a pull will leave it within the horizon, and else 0."""
        if self.window is None or horizon is None or self.window >= horizon:
            return 0
        return self.window

    def forgets(self) -> bool:
        return self.sliding(self.horizon) > 0

    def memory(self, arms: int, horizon: int) -> int:
        tables = 3  # pulls, sums, and at most one of the policy's own
        return super().memory(arms, horizon) + tables * BYTES_A_ROUND * self.sliding(horizon)

    def start(self) -> None:
        if length := self.sliding(self.horizon):
            self._recent_pulls = Window(self.tally.pulls, length)
            self._recent_sums = Window(self.tally.sums, length)
            self.tally.trackers.append(self._slide)

    def _slide(self, slots: Ints, rewards: Floats) -> None:
        self._recent_pulls.slide(slots, 1)
        self._recent_sums.slide(slots, rewards)
        self.tally.unpulled = self.pulls.size - int(np.count_nonzero(self.pulls))
