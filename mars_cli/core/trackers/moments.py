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
        pulls = self._tally.pulls.ravel("F")[slots]
        deviation = rewards - self._tally.sums.ravel("F")[slots] / pulls
        self.squares.ravel("F")[slots] += deviation**2 * pulls / np.maximum(pulls - 1, 1)
