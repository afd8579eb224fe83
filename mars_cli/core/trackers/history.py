"""Every reward of every slot, for the policies that resample them."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.policy import Policy, tally_of

_FIRST_ROOM = 16
SPARE = 128  # values that may be read past the end of any slot


def history_memory(arms: int, horizon: int) -> int:
    """Return the most bytes that one run's history takes."""
    return 8 * (4 * horizon + _FIRST_ROOM * arms)


class Lists:
    """Slot s holds `values[start[s] : start[s] + length[s]]`, in the order they came.

    A full slot moves to the end with twice the room, so that memory follows the number of
    pulls and not arms × horizon. A value is expected for that `share` of the pulls.
    """

    def __init__(self, policy: Policy, share: float = 1) -> None:
        slots = policy.pulls.size
        expected = int(share * policy.runs * (policy.horizon or 0))
        self.start = _FIRST_ROOM * np.arange(slots)
        self.length = np.zeros(slots, np.int64)
        self._room = np.full(slots, _FIRST_ROOM)
        self._end = _FIRST_ROOM * slots
        self.values = np.zeros(self._end + 4 * expected + SPARE)

    def append(self, slots: Ints, values: Floats) -> None:
        """Add one value to each of these distinct slots."""
        length = self.length[slots]
        self.put(slots, length, values)
        self.length[slots] = length + 1

    def put(self, slots: Ints, places: Ints, values: Floats) -> None:
        """Write values at these places in their slots, whose `length` stays as it is."""
        while (full := slots[places >= self._room[slots]]).size:
            for slot in np.unique(full).tolist():
                self._move(slot)
        self.values[self.start[slots] + places] = values

    def joined(self) -> Floats:
        """Return every slot's values, end to end."""
        places = (self.start - self.length.cumsum() + self.length).repeat(self.length)
        places += np.arange(len(places))
        values: Floats = self.values.take(places)
        return values

    def sums(self, values: Floats) -> Floats:
        """Add up, by slot, a number for each of the `joined` values."""
        totals = np.zeros(len(self.length))
        filled = self.length > 0
        totals[filled] = np.add.reduceat(values, (self.length.cumsum() - self.length)[filled])
        return totals

    def _move(self, slot: int) -> None:
        start = self.start[slot]
        room = self._room[slot]
        end = self._end
        needed = end + 2 * room + SPARE
        if needed > len(self.values):
            self.values = np.append(self.values, np.zeros(needed))
        self.values[end : end + room] = self.values[start : start + room]
        self.start[slot] = end
        self._room[slot] = 2 * room
        self._end = end + 2 * room


class History:
    """Keeps every reward."""

    def __init__(self, policy: Policy) -> None:
        self.lists = Lists(policy)
        self._runs = policy.runs
        tally_of(policy).trackers.append(self.lists.append)

    def rewards(self) -> Floats:
        """Return the rewards of every arm in every run, end to end, and each arm's in order."""
        return self.lists.joined()

    def sums(self, values: Floats) -> Floats:
        """Add up a value for each of those rewards, by run and arm: shape (runs, arms)."""
        return self.lists.sums(np.asarray(values, np.float64)).reshape(-1, self._runs).T


class Ends:
    """Keeps rewards on a scale of 0 to 1. Those at its ends are only counted, which is cheaper."""

    def __init__(self, policy: Policy) -> None:
        self.highs = np.zeros(policy.pulls.size, np.int64)
        self.others = Lists(policy)
        tally_of(policy).trackers.append(self._add)

    def _add(self, slots: Ints, rewards: Floats) -> None:
        self.highs[slots] += rewards == 1
        other = (rewards != 0) & (rewards != 1)
        self.others.append(slots[other], rewards[other])
