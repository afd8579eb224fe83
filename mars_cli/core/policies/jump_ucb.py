"""This project's own rule, for rewards of unknown shape. It has no regret proof.

It is a Student-t bound at a level that follows the arm's share of the pulls (Lai 1987), with an
allowance for a reward that the arm has not shown yet. With y = ln((t + 1000)/T), e = y − ln(1 + y):

    index = m + √( Q·(T − 2)/(T·(T − 1)) · (exp(2e/(T − 2)) − 1) + (J·h·e/T)² )

h = (the arm's rewards that equal its least − 1)/(T − 1) is 0 for continuous rewards and near 1 for
rare ones. J = Σ(X − L)²/Σ(X − L) over all arms' rewards, whose least is L, is a typical jump.
"""

import math

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.core.families import ScaleFree
from mars_cli.core.tally import Offsets, Tally
from mars_cli.core.trackers.moments import Moments


class _FewestFirst(Offsets):
    """Gives a tie to the arms with the fewest pulls."""

    def leaders(self, index: Floats, runs: Ints | None = None) -> Bools:
        leading = super().leaders(index)
        if np.count_nonzero(leading) > len(leading):
            pulls = np.where(leading, self.pulls, 2**62)
            leading = pulls == pulls.min(axis=1, keepdims=True)
        return leading


class JumpUcb(ScaleFree):
    """A Student-t bound that allows for a reward not seen yet."""

    name = "jump-ucb"
    batch_runs = 2000

    def new_tally(self, runs: int, arms: int) -> Tally:
        return _FewestFirst(runs, arms)

    def start(self) -> None:
        self._moments = Moments(self)
        # By slot: the least reward, how many others equal it, and the index's terms that hold no t.
        self._least, self._ties = np.full(self.pulls.size, np.inf), np.zeros(self.pulls.size)
        self._mean, self._log, self._rate, self._spread, self._rare = np.zeros((5, self.pulls.size))
        self._mean[:], self._tied = np.inf, False

    def update(self, arms: Ints, rewards: Floats) -> None:
        slots = self.tally.slots
        least = self._least[slots]
        self._least[slots] = np.minimum(least, rewards)
        equal = rewards == least
        if self._tied or equal.any():
            self._tied = True
            self._ties[slots] = self._ties[slots] * (rewards >= least) + equal
        self._refresh(slots)

    def absorb(self, arms: Ints, rewards: Floats) -> bool:
        rewards, before = self.tally.record(arms, rewards), self._least.copy()
        np.minimum.at(self._least, arms, rewards)
        self._ties[self._least < before] = -1
        self._ties += np.bincount(arms, rewards == self._least[arms], self.arms)
        self._tied = True
        self._refresh(np.flatnonzero(self.pulls))
        return True

    def _refresh(self, slots: Ints) -> None:
        tally = self.tally
        pulls = tally.pulls.ravel("F")[slots].astype(np.float64)
        mean = tally.origin.ravel("F")[slots] + tally.sums.ravel("F")[slots] / pulls
        if pulls.min(initial=3) < 3:
            mean[pulls < 3], pulls = np.inf, np.maximum(pulls, 3)
        pairs = pulls * (pulls - 1)
        self._mean[slots], self._log[slots] = mean, np.log(pulls)
        self._rate[slots] = 2 / (pulls - 2)
        self._spread[slots] = self._moments.squares.ravel("F")[slots] * ((pulls - 2) / pairs)
        if self._tied:
            self._rare[slots] = self._ties[slots] / pairs

    def forget(self, runs: Ints) -> None:
        """Return these runs to their state before the first round."""
        self.tally.unpulled += int(np.count_nonzero(self.pulls[runs]))
        for table in (self.pulls, self.tally.sums, self.tally.origin, self._moments.squares):
            table[runs] = 0
        slots = np.arange(self.arms)[:, None] * self.runs + runs
        for by_slot in (self._ties, self._log, self._rate, self._spread, self._rare):
            by_slot[slots] = 0
        self._least[slots] = np.inf
        self._mean[slots] = np.inf

    def log_time(self) -> Floats | float:
        """Return ln(t + 1000), for all the slots or for each."""
        return math.log(self.round + 1000)

    def index(self) -> Floats:
        level = self.log_time() - self._log
        level -= np.log(1 + level)
        square = np.expm1(level * self._rate)
        square *= self._spread
        if self._tied:
            level *= self._rare
            square += np.square(level.reshape(self.arms, self.runs) * self._jump()).ravel()
        index: Floats = self._mean + np.sqrt(square, out=square)
        return index.reshape(self.arms, self.runs).T

    def _jump(self) -> Floats:
        """Return each run's J."""
        origin, sums, pulls = self.tally.origin.T, self.tally.sums.T, self.pulls.T
        least = (origin + self._least.reshape(origin.shape)).min(axis=0)
        totals = (origin - least) * pulls + sums
        squares = self._moments.squares.T + totals * totals / np.maximum(pulls, 1)
        total = totals.sum(axis=0)
        return np.where(total > 0, squares.sum(axis=0) / total, 0)
