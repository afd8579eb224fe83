"""Random-block sub-sampling duels (Baudry, Kaufmann and Maillard 2020)."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints, rows
from mars_cli.core.history import History, history_memory
from mars_cli.core.policy import pick
from mars_cli.core.units import ScaleFree, rounding


class RbSda(ScaleFree):
    """Each arm duels a random block of the most pulled arm's rewards."""

    name = "rb-sda"
    forced: bool = True

    def memory(self, arms: int, horizon: int) -> int:
        return super().memory(arms, horizon) + history_memory(arms, horizon)

    def start(self) -> None:
        slots = self.runs * self.arms
        self._prefix_sums = History(slots, self.runs * (self.horizon or 0))
        self._prefix_sums.append(np.arange(slots), np.zeros(slots))
        self._selected = self.pulls == 0  # and not yet pulled in this stage
        self._stage = np.zeros(self.runs)
        self._leader = np.full(self.runs, -1)

    def update(self, arms: Ints, rewards: Floats) -> None:
        self._prefix_sums.append(self._slots, self._sums.ravel("F")[self._slots])
        self._selected[self._run, arms] = False

    def choose(self) -> Ints:
        if (runs := np.flatnonzero(~self._selected.any(axis=1))).size:
            self._next_stage(runs)
        return pick(self._selected, self.rng)

    def _next_stage(self, runs: Ints) -> None:
        self._stage[runs] += 1
        pulls, means = rows(self.pulls, runs), rows(self.means, runs)
        most = pulls.max(axis=1, keepdims=True)
        leading = self._leaders(np.where(pulls == most, means, -np.inf), runs)
        leader = self._leader[runs]
        each = np.arange(len(runs))
        replaced = (leader < 0) | ~leading[each, leader]
        leader[replaced] = pick(leading[replaced], self.rng)
        self._leader[runs] = leader

        offset = self.rng.random((self.arms, len(runs))).T * (most - pulls + 1)
        first = self._prefix_sums.start[leader * self.runs + runs, None] + offset.astype(np.int64)
        before, after = self._prefix_sums.values[first], self._prefix_sums.values[first + pulls]
        origins = rows(self._origin, runs)
        origin = origins[each, leader, None]
        slack = rounding(origins, means - origins) + rounding(origin, after / pulls)
        selected = means + slack >= origin + (after - before) / pulls
        if self.forced:
            selected |= pulls < np.sqrt(np.log(self._stage[runs, None]))
        selected &= pulls < most
        selected[each, leader] = ~selected.any(axis=1)
        self._selected[runs] = selected
