"""This project's own rule, for rewards of unknown shape. It has no regret proof.

It is a Student-t bound at a level that follows the arm's share of the pulls (Lai 1987), with an
allowance for a reward that the arm has not shown yet. With y = ln((t + 1000)/T), e = y − ln(1 + y):

    index = m + √( Q·(T − 2)/(T·(T − 1)) · (exp(2e/(T − 2)) − 1) + (J·h·e/T)² )

h = (the arm's rewards that equal its least − 1)/(T − 1) is 0 for continuous rewards and near 1 for
rare ones. J = Σ(X − L)²/Σ(X − L) over all arms' rewards, whose least is L, is a typical jump.
"""

import math
from typing import NamedTuple

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints, rows
from mars_cli.core.families import ScaleFree
from mars_cli.core.streaking import Streak, Streaking, running
from mars_cli.core.tally import Offsets, Tally
from mars_cli.core.trackers.moments import Moments


class _FewestFirst(Offsets):
    """Gives a tie to the arms with the fewest pulls."""

    def leaders(self, index: Floats, runs: Ints | None = None) -> Bools:
        leading = super().leaders(index, runs)
        if np.count_nonzero(leading) > len(leading):
            pulls = self.pulls if runs is None else rows(self.pulls, runs)
            pulls = np.where(leading, pulls, 2**62)
            leading = pulls == pulls.min(axis=1, keepdims=True)
        return leading


class _Terms(NamedTuple):
    """The parts of an index that change only when its arm is pulled."""

    mean: Floats  # ∞ until the third pull
    log_pulls: Floats
    rate: Floats  # 2/(T − 2)
    spread: Floats  # Q·(T − 2)/(T·(T − 1))
    rarity: Floats  # h/T


def _terms(means: Floats, pulls: Floats, squares: Floats, ties: Floats) -> _Terms:
    if pulls.min(initial=3) < 3:
        means = np.where(pulls < 3, np.inf, means)
        pulls = np.maximum(pulls, 3)
    pairs = pulls * (pulls - 1)
    spread = squares * ((pulls - 2) / pairs)
    return _Terms(means, np.log(pulls), 2 / (pulls - 2), spread, ties / pairs)


def _bound(terms: _Terms, log_time: Floats | float, jump: Floats | None = None) -> Floats:
    """Return the index, given ln(t + 1000) and J. J plays no part while no rewards have tied."""
    level = log_time - terms.log_pulls
    level -= np.log(1 + level)
    square = np.expm1(level * terms.rate)
    square *= terms.spread
    if jump is not None:
        level *= terms.rarity
        square += np.square(level * jump)
    index: Floats = terms.mean + np.sqrt(square, out=square)
    return index


class JumpUcb(ScaleFree, Streaking):
    """A Student-t bound that allows for a reward not seen yet."""

    name = "jump-ucb"
    batch_runs = 2000

    def new_tally(self, runs: int, arms: int) -> Tally:
        return _FewestFirst(runs, arms)

    def start(self) -> None:
        self._moments = Moments(self)
        self._least = np.full(self.pulls.size, np.inf)  # by slot, as are the ties and the terms
        self._ties = np.zeros(self.pulls.size)  # how many other rewards equal the least
        self._tied = False  # whether any ever did
        self._terms = _Terms(*np.zeros((len(_Terms._fields), self.pulls.size)))
        self._terms.mean[:] = np.inf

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
        rewards = self.tally.record(arms, rewards)
        before = self._least.copy()
        np.minimum.at(self._least, arms, rewards)
        self._ties[self._least < before] = -1
        self._ties += np.bincount(arms, rewards == self._least[arms], self.pulls.size)
        self._tied = True
        self._refresh(np.flatnonzero(self.pulls.T))
        return True

    def _refresh(self, slots: Ints) -> None:
        tally = self.tally
        pulls = tally.pulls.ravel("F")[slots].astype(np.float64)
        means = tally.origin.ravel("F")[slots] + tally.sums.ravel("F")[slots] / pulls
        fresh = _terms(means, pulls, self._moments.squares.ravel("F")[slots], self._ties[slots])
        for by_slot, values in zip(self._terms, fresh, strict=True):
            by_slot[slots] = values

    def forget(self, runs: Ints) -> None:
        """Return these runs to their state before the first round."""
        self.tally.unpulled += int(np.count_nonzero(self.pulls[runs]))
        for table in (self.pulls, self.tally.sums, self.tally.origin, self._moments.squares):
            table[runs] = 0
        slots = np.arange(self.arms)[:, None] * self.runs + runs
        for by_slot in (self._ties, *self._terms):
            by_slot[slots] = 0
        self._least[slots] = np.inf
        self._terms.mean[slots] = np.inf

    def log_time(self) -> Floats | float:
        """Return ln(t + 1000), for all the slots or for each."""
        return math.log(self.round + 1000)

    def index(self) -> Floats:
        jump = None
        if self._tied:
            _, total, squares = self._above_least()
            jump = np.tile(np.where(total > 0, squares / total, 0), self.arms)
        return _bound(self._terms, self.log_time(), jump).reshape(self.arms, self.runs).T

    def _above_least(self) -> tuple[Floats, Floats, Floats]:
        """Return each run's L, Σ(X − L) and Σ(X − L)²."""
        origin, sums, pulls = self.tally.origin.T, self.tally.sums.T, self.pulls.T
        least = (origin + self._least.reshape(origin.shape)).min(axis=0)
        totals = (origin - least) * pulls + sums
        squares = self._moments.squares.T + totals * totals / np.maximum(pulls, 1)
        return least, totals.sum(axis=0), squares.sum(axis=0)

    def follow(self, streak: Streak) -> Ints:
        def rival_index(slots: Ints, *drivers: Floats) -> Floats:
            return _bound(_Terms(*(by_slot[slots] for by_slot in self._terms)), *drivers)

        squares = self._moments.along(streak)
        least, ties = self._ties_along(streak)
        drivers = [np.log(streak.rounds + 1000)]
        if self._tied:
            drivers.append(self._jump_along(streak, least))
        own = _bound(_terms(streak.means, streak.pulls, squares, ties), *drivers)
        arms = streak.outlast(own, rival_index, *drivers)

        streak.enter(self._moments.squares, squares)
        streak.enter(self._least, least)
        streak.enter(self._ties, ties)
        self._refresh(streak.slots)
        return arms

    def _ties_along(self, streak: Streak) -> tuple[Floats, Floats]:
        """Return the held arm's least reward after each round, and how many others equal it."""
        least = np.column_stack([self._least[streak.slots], streak.rewards])
        np.minimum.accumulate(least, axis=1, out=least)
        before, after = least[:, :-1], least[:, 1:]
        equal = streak.rewards == before
        self._tied = self._tied or bool(equal.any())
        if not self._tied:
            return after, np.zeros(after.shape)
        ties = running(self._ties[streak.slots], equal)
        at_last_fall = np.maximum.accumulate(ties * (after < before), axis=1)
        return after, ties - at_last_fall

    def _jump_along(self, streak: Streak, own_least: Floats) -> Floats:
        """Return J after each round."""
        least, total, squares = (by_run[streak.runs] for by_run in self._above_least())
        origin = (self.tally.origin.ravel("F")[streak.slots] - least)[:, None]
        above = origin + streak.rewards
        total, squares = running(total, above), running(squares, above**2)
        fall = np.maximum(-(origin + own_least), 0)  # of L, since the streak began
        squares += fall * (2 * total + fall * streak.rounds)
        total += fall * streak.rounds
        return np.where(total > 0, squares / total, 0)
