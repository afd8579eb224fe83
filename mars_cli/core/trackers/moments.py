"""Running moments."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.policy import Policy, tally_of


class Moments:
    """Keeps `squares`, each arm's Σ(X − m)², of shape (runs, arms), by Welford's update."""

    def __init__(self, policy: Policy) -> None:
        self._tally = tally_of(policy)
        self._tally.trackers.append(self._add)
        self.squares = self._tally.table()

    def _add(self, slots: Ints, rewards: Floats) -> None:
        pulls, sums = self._tally.pulls.ravel("F"), self._tally.sums.ravel("F")
        count = pulls[slots]
        deviation = rewards - sums[slots] / count
        if len(slots) > len(
            self._tally.run
        ):  # a log at once, which moves the earlier rewards' mean
            added, pull, spread = (np.bincount(slots, deviation**k, len(pulls)) for k in range(3))
            self.squares.ravel("F")[:] += spread + pull**2 / np.maximum(pulls - added, 1)
        else:
            self.squares.ravel("F")[slots] += deviation**2 * count / np.maximum(count - 1, 1)
