"""Running moments."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.policy import Policy, tally_of
from mars_cli.core.streaking import Streak, running


class Moments:
    """Keeps `squares`, each arm's Σ(X − m)², of shape (runs, arms), by Welford's update."""

    def __init__(self, policy: Policy) -> None:
        self._tally = tally_of(policy)
        self._tally.trackers.append(self._add)
        self.squares = self._tally.table()

    def along(self, streak: Streak) -> Floats:
        """Return the held arm's `squares` after each round of a streak."""
        deviation = streak.rewards - streak.sums / streak.pulls
        terms = deviation**2 * streak.pulls / np.maximum(streak.pulls - 1, 1)
        return running(self.squares.ravel("F")[streak.slots], terms)

    def _add(self, slots: Ints, rewards: Floats) -> None:
        pulls, sums = self._tally.pulls.ravel("F"), self._tally.sums.ravel("F")
        count = pulls[slots]
        deviation = rewards - sums[slots] / count
        is_whole_log = len(slots) > len(self._tally.run)
        if is_whole_log:
            added = np.bincount(slots, minlength=len(pulls))
            total = np.bincount(slots, deviation, len(pulls))
            spread = np.bincount(slots, deviation**2, len(pulls))
            # The last term is for the earlier rewards, whose mean has moved.
            self.squares.ravel("F")[:] += spread + total**2 / np.maximum(pulls - added, 1)
        else:
            self.squares.ravel("F")[slots] += deviation**2 * count / np.maximum(count - 1, 1)
