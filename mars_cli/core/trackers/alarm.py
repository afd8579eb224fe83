"""The alarm of `restart-ucb`, which says that an arm's rewards have changed.

If nothing has changed, an arm's latest rewards are one more random sub-sample of its own. At every
fourth pull, split its T rewards into the latest w = 4, 8, 16, … and the rest, of four or more.
The smaller part has u rewards, and its mean is a distance e from the arm's mean m. Let b be the
distance from m to the most extreme reward on that side, and v = Q/T. The alarm rings if

    u·T/(T − u) · kl((v + b·e)/(v + b²), v/(v + b²)) > 4 + ln T

But for the factor T/(T − u), that is Theorem 3 of Hoeffding (1963), which needs no shape.
"""

from typing import NamedTuple

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.policy import Policy, tally_of
from mars_cli.core.streaking import Streak
from mars_cli.core.theory import bernoulli_kl
from mars_cli.core.trackers.history import Lists
from mars_cli.core.trackers.moments import Moments

STEP = 4  # pulls between an arm's checks
_CHECKS_AT_ONCE = 2**14


class _Checks(NamedTuple):
    """An arm's totals at each of some moments when T is a multiple of four."""

    pulls: Ints
    sums: Floats
    squares: Floats
    least: Floats
    greatest: Floats

    def at(self, places: Ints) -> "_Checks":
        return _Checks._make(totals.take(places) for totals in self)


def _rings(checks: _Checks, earlier_sums: Floats, start: Ints | int = 0) -> Ints:
    """Return the checks at which the alarm rings, perhaps with repeats.

    From each check's `start`, `earlier_sums` has its arm's sums after 4, 8, 12, … pulls.
    """
    pulls = checks.pulls
    mean, variance = checks.sums / pulls, checks.squares / pulls
    threshold = 4 + np.log(pulls)
    splits = int(pulls.max(initial=0) // STEP).bit_length()
    latest = STEP << np.arange(splits)[:, None]
    rest = pulls - latest  # a row for each split, and a column for each check
    # The two parts' sums stray from their shares by the same amount, in opposite directions.
    places = start + pulls // STEP - 1 - latest // STEP
    excess = earlier_sums.take(places, mode="clip") - rest * mean

    # The divergence is at most e²/v, which rules out nearly every split at little cost.
    possible = excess**2 > latest * rest * (threshold * variance / pulls)
    split, check = np.nonzero(possible & (rest > 0) & (variance > 0))
    if not check.size:
        return check
    latest, rest, excess = latest[split, 0], rest[split, check], excess[split, check]
    pulls, mean, variance = pulls[check], mean[check], variance[check]

    smaller = np.minimum(latest, rest)
    above = (excess > 0) == (rest < latest)
    reach = np.where(above, checks.greatest[check] - mean, mean - checks.least[check])
    expected = variance / (variance + reach**2)
    seen = (variance + reach * np.abs(excess) / smaller) / (variance + reach**2)
    surprise = smaller / (1 - smaller / pulls) * bernoulli_kl(np.minimum(seen, 1), expected)
    ringing: Ints = check[surprise > threshold[check]]
    return ringing


class Alarm:
    """Keeps each arm's extremes, and its sum at every fourth pull."""

    def __init__(self, policy: Policy, moments: Moments) -> None:
        self._tally = tally_of(policy)
        self._squares = moments.squares.ravel("F")
        self._least = np.zeros(policy.pulls.size)  # rewards are measured from the arm's first
        self._greatest = np.zeros(policy.pulls.size)
        self._sums = Lists(policy, share=1 / STEP)

    def check(self, slots: Ints, rewards: Floats) -> Ints:
        """Take note of one pull in each run, and return the slots whose alarm rings."""
        self._widen(slots, rewards)
        pulls, sums = self._tally.pulls.ravel("F"), self._tally.sums.ravel("F")
        due: Ints = slots[pulls[slots] % STEP == 0]
        checks = _Checks(pulls, sums, self._squares, self._least, self._greatest)
        return due[self._check(due, checks.at(due))]

    def along(self, streak: Streak, squares: Floats) -> Ints:
        """Return the rounds of each run's streak after which the alarm rings, or one too many."""
        slots = streak.slots
        self._extremes = (
            np.minimum(np.minimum.accumulate(streak.rewards, axis=1), self._least[slots, None]),
            np.maximum(np.maximum.accumulate(streak.rewards, axis=1), self._greatest[slots, None]),
        )
        pulls = streak.pulls.astype(np.int64)
        due = np.flatnonzero(pulls & (STEP - 1) == 0)
        rows, columns = np.divmod(due, streak.length)
        checks = _Checks(pulls, streak.sums, squares, *self._extremes)
        ringing = self._check(slots[rows], checks.at(due))
        rounds = np.full(len(slots), streak.length + 1)
        np.minimum.at(rounds, rows[ringing], columns[ringing] + 1)
        return rounds

    def enter(self, streak: Streak) -> None:
        """Take note of what was kept of that streak. Sums from past its end will be overwritten."""
        for extremes in self._extremes:
            self._widen(streak.slots, streak.last(extremes))

    def _widen(self, slots: Ints, rewards: Floats) -> None:
        np.minimum.at(self._least, slots, rewards)
        np.maximum.at(self._greatest, slots, rewards)

    def _check(self, slots: Ints, checks: _Checks) -> Ints:
        self._sums.put(slots, checks.pulls // STEP - 1, checks.sums)
        return _rings(checks, self._sums.values, self._sums.start[slots])

    def absorb(self, arms: Ints, rewards: Floats) -> None:
        """Take note of a single run's whole log, in which the alarm never rings."""
        self._widen(arms, self._tally.measure(arms, rewards))
        for places in _places_by_arm(arms):
            checks = _checks_of(rewards[places])
            self._sums.put(arms[places[STEP - 1 :: STEP]], checks.pulls // STEP - 1, checks.sums)

    def forget(self, slots: Ints) -> None:
        self._least[slots] = 0
        self._greatest[slots] = 0


def last_restart(arms: Ints, rewards: Floats) -> int:
    """Return how many of a log's pulls come before its last restart."""
    start, length = 0, 256
    while True:
        # Looking a little way ahead, and then further, keeps the cost of many restarts linear.
        ahead = slice(start, start + length)
        alarms = [
            int(places[pull])
            for places in _places_by_arm(arms[ahead])
            if (pull := _first_alarm(rewards[ahead][places])) is not None
        ]
        if alarms:
            start, length = start + min(alarms) + 1, 256
        elif ahead.stop >= len(arms):
            return start
        else:
            length *= 4


def _places_by_arm(arms: Ints) -> list[Ints]:
    """Return where the pulls are, for each arm that has any."""
    order = arms.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(arms[order])) + 1) if len(arms) else []


def _checks_of(rewards: Floats) -> _Checks:
    """Return all the checks of one arm's rewards."""
    offsets = rewards - rewards[0]
    fourth = slice(STEP - 1, None, STEP)
    pulls = np.arange(STEP, len(rewards) + 1, STEP)
    sums = offsets.cumsum()[fourth]
    squares = np.square(offsets).cumsum()[fourth] - sums**2 / pulls
    least = np.minimum.accumulate(offsets)[fourth]
    greatest = np.maximum.accumulate(offsets)[fourth]
    return _Checks(pulls, sums, squares, least, greatest)


def _first_alarm(rewards: Floats) -> int | None:
    """Return which of one arm's rewards first rings the alarm, if any does."""
    checks = _checks_of(rewards)
    for first in range(0, len(checks.pulls), _CHECKS_AT_ONCE):
        some = _Checks._make(totals[first : first + _CHECKS_AT_ONCE] for totals in checks)
        ringing = _rings(some, checks.sums)
        if ringing.size:
            return int(some.pulls[ringing].min()) - 1
    return None
