"""The alarm of `restart-ucb`, which says that an arm's rewards have changed.

If nothing has changed, an arm's latest rewards are one more random sub-sample of its own. At every
fourth pull, split its T rewards into the latest w = 4, 8, 16, … and the rest, of four or more.
The smaller part has u rewards, and its mean is a distance e from the arm's mean m. Let b be the
distance from m to the most extreme reward on that side, and v = Q/T. The alarm rings if

    u·T/(T − u) · kl((v + b·e)/(v + b²), v/(v + b²)) > 4 + ln T

But for the factor T/(T − u), that is Theorem 3 of Hoeffding (1963), which needs no shape.
"""

from dataclasses import dataclass

import numpy as np

from mars_cli.core.arrays import Floats, Ints, ragged
from mars_cli.core.policy import Policy, tally_of
from mars_cli.core.trackers.history import Lists
from mars_cli.core.trackers.moments import Moments

STEP = 4  # pulls between an arm's checks
_CHECKS_AT_ONCE = 2**14


@dataclass(frozen=True)
class _Checks:
    """Some moments at which an arm is checked. Each has T ≥ 8 and Q > 0."""

    pulls: Ints
    sums: Floats
    squares: Floats
    least: Floats
    greatest: Floats
    start: Ints  # where, in `earlier_sums`, the arm's sums after 4, 8, 12, … pulls begin


def _rings(checks: _Checks, earlier_sums: Floats) -> Ints:
    """Return the checks at which the alarm rings, in order and perhaps with repeats."""
    splits = np.frexp(checks.pulls // STEP - 1)[1]  # the powers of two up to that number
    check, power = ragged(splits.astype(np.int64))
    pulls = checks.pulls[check]
    mean = (checks.sums / checks.pulls)[check]
    variance = (checks.squares / checks.pulls)[check]

    latest = STEP << power
    rest = pulls - latest
    # The two parts' sums stray from their shares by the same amount, in opposite directions.
    excess = earlier_sums[checks.start[check] + rest // STEP - 1] - rest * mean
    smaller = np.minimum(latest, rest)
    above = (excess > 0) == (rest < latest)
    reach = np.where(above, checks.greatest[check] - mean, mean - checks.least[check])

    expected = variance / (variance + reach**2)
    seen = (variance + reach * np.abs(excess) / smaller) / (variance + reach**2)
    surprise = smaller / (1 - smaller / pulls) * _divergence(seen, expected)
    ringing: Ints = check[surprise > (4 + np.log(checks.pulls))[check]]
    return ringing


def _divergence(seen: Floats, expected: Floats) -> Floats:
    """Return the Bernoulli divergence, where rounding may have taken `seen` past 1."""
    unseen = np.maximum(1 - seen, 1e-300)
    divergence: Floats = seen * np.log(seen / expected) + unseen * np.log(unseen / (1 - expected))
    return divergence


class Alarm:
    """Keeps each arm's extremes, and its sum at every fourth pull."""

    def __init__(self, policy: Policy, moments: Moments) -> None:
        self._tally = tally_of(policy)
        self._squares = moments.squares.ravel("F")
        self._least = self._tally.table()  # 0, as rewards are measured from the arm's first
        self._greatest = self._tally.table()
        self._sums = Lists(policy, share=1 / STEP)

    def check(self, slots: Ints, rewards: Floats) -> Ints:
        """Take note of one pull in each run, and return the runs in which the alarm rings."""
        least, greatest = self._least.ravel("F"), self._greatest.ravel("F")
        np.minimum.at(least, slots, rewards)
        np.maximum.at(greatest, slots, rewards)
        pulls, sums = self._tally.pulls.ravel("F"), self._tally.sums.ravel("F")
        due: Ints = slots[pulls[slots] % STEP == 0]
        self._sums.append(due, sums[due])
        due = due[(pulls[due] > STEP) & (self._squares[due] > 0)]
        if not due.size:
            return due
        checks = _Checks(
            pulls=pulls[due],
            sums=sums[due],
            squares=self._squares[due],
            least=least[due],
            greatest=greatest[due],
            start=self._sums.start[due],
        )
        runs: Ints = due[_rings(checks, self._sums.values)] % len(slots)
        return runs

    def absorb(self, arms: Ints, rewards: Floats) -> None:
        """Take note of a single run's whole log, in which the alarm never rings."""
        for places in _places_by_arm(arms):
            arm = int(arms[places[0]])
            offsets = rewards[places] - rewards[places[0]]
            self._least[0, arm] = offsets.min()
            self._greatest[0, arm] = offsets.max()
            self._sums.extend(arm, offsets.cumsum()[STEP - 1 :: STEP])

    def forget(self, runs: Ints) -> None:
        self._least[runs] = 0
        self._greatest[runs] = 0
        self._sums.length.reshape(-1, len(self._least))[:, runs] = 0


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


def _first_alarm(rewards: Floats) -> int | None:
    """Return which of one arm's rewards first rings the alarm, if any does."""
    offsets = rewards - rewards[0]
    fourth = slice(STEP - 1, None, STEP)
    pulls = np.arange(STEP, len(rewards) + 1, STEP)
    sums = offsets.cumsum()[fourth]
    squares = np.square(offsets).cumsum()[fourth] - sums**2 / pulls
    least = np.minimum.accumulate(offsets)[fourth]
    greatest = np.maximum.accumulate(offsets)[fourth]
    checked = np.flatnonzero((pulls > STEP) & (squares > 0))
    for first in range(0, len(checked), _CHECKS_AT_ONCE):
        due = checked[first : first + _CHECKS_AT_ONCE]
        checks = _Checks(
            pulls=pulls[due],
            sums=sums[due],
            squares=squares[due],
            least=least[due],
            greatest=greatest[due],
            start=np.zeros_like(due),
        )
        ringing = _rings(checks, sums)
        if ringing.size:
            return int(checks.pulls[ringing[0]]) - 1
    return None
