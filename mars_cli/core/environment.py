"""The world of a batch of runs: it pays for pulls, and knows what they cost in regret."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.bandit import Bandit, Rewards

AHEAD = 32  # rounds between top-ups of the rewards that are drawn in advance


class Environment:
    """Its tables have a row for each arm and a column for each run, so a slot is a flat index.

    Their rows are in the bandit's order, even where a policy is shown the arms shuffled.
    """

    def __init__(self, bandit: Bandit, runs: range) -> None:
        shape = len(bandit.arms), len(runs)
        self.runs = runs
        self.pulls = np.zeros(shape, np.int64)
        self._run = np.arange(len(runs))
        self._order = bandit.lots("order", runs).argsort(axis=0) if bandit.shuffle else None
        self._ring = np.empty((*shape, 2, AHEAD))  # the next rewards of each slot
        self._earlier_regret = np.zeros(len(runs))  # from the eras that are over
        self._earlier_best = 0  # and their pulls of a best arm
        self._enter(bandit)

    def change(self, era: Bandit) -> None:
        """Pay as these arms do from now on."""
        self._earlier_regret = self.regret()
        self._earlier_best = self.best_pulls()
        self._enter(era)

    def _enter(self, era: Bandit) -> None:
        self.means = era.scale * era.run_means(self.runs) + era.shift
        self.gaps = era.run_gaps(self.runs)
        self._shared_gaps = None if era.random else era.gaps()
        self._sign = era.sign
        self._rewards = Rewards(era, self.runs)
        self._earlier_pulls = self.pulls.copy()
        self._drawn = self.pulls - self.pulls % AHEAD
        self._until_top_up = 0

    def slots(self, arms: Ints) -> Ints:
        """Return the slots of a policy's choices, which have a column for each run."""
        if self._order is not None:
            arms = self._order[arms, self._run]
        return arms * len(self._run) + self._run

    def pull(self, slots: Ints) -> Floats:
        """Pay for one pull in each run. Larger is better, so costs come negated."""
        if not self._until_top_up:
            self._top_up()
        self._until_top_up -= 1
        earlier = self.pulls.ravel()[slots]
        self.pulls.ravel()[slots] = earlier + 1
        places: Ints = slots * (2 * AHEAD) + (earlier & (2 * AHEAD - 1))
        return self._ring.take(places)

    def _top_up(self) -> None:
        """Make sure that any arm can be pulled AHEAD more times."""
        while (low := self._drawn - self.pulls < AHEAD).any():
            for arm in np.flatnonzero(low.any(axis=1)).tolist():
                rows = np.flatnonzero(low[arm])
                drawn = self._drawn[arm, rows]
                rewards = self._rewards.draw(arm, drawn[:, None] + np.arange(AHEAD), rows)
                self._ring[arm, rows, drawn // AHEAD % 2] = self._sign * rewards
            self._drawn += AHEAD * low
        self._until_top_up = AHEAD

    def regret(self) -> Floats:
        """Return each run's regret so far: Σ gap × pulls, over the arms and the eras."""
        pulls = self.pulls - self._earlier_pulls
        regret: Floats = self._earlier_regret.copy()
        if self._shared_gaps is None:
            regret += np.einsum("ar,ar->r", self.gaps, pulls)
        else:
            regret += np.einsum("a,ar->r", self._shared_gaps, pulls)
        return regret

    def best_pulls(self) -> int:
        """Return how many pulls, over all the runs, went to an arm that was best at the time."""
        pulls = self.pulls - self._earlier_pulls
        return self._earlier_best + int(pulls[self.gaps == 0].sum())
