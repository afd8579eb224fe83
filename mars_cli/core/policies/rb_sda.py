"""Random-block sub-sampling duels (Baudry, Kaufmann and Maillard 2020)."""

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints, rows
from mars_cli.core.families import ScaleFree
from mars_cli.core.tally import rounding
from mars_cli.core.trackers.duels import Duels
from mars_cli.core.trackers.history import Lists, history_memory
from mars_cli.errors import InputError


class RbSda(ScaleFree):
    """Each arm duels a random block of the most pulled arm's rewards."""

    name = "rb-sda"
    staged = True
    forced: bool = True

    def memory(self, arms: int, horizon: int) -> int:
        return super().memory(arms, horizon) + history_memory(arms, horizon)

    def check(self, horizon: int | None) -> None:
        if horizon is None:
            raise InputError(f"{self.name} plays in stages, which a log lacks. Try -p besa.")

    def start(self) -> None:
        self._duels = Duels(self, self.forced)
        self._prefix_sums = Lists(self)
        self._prefix_sums.append(np.arange(self.pulls.size), np.zeros(self.pulls.size))

    def update(self, arms: Ints, rewards: Floats) -> None:
        self._prefix_sums.append(self.tally.slots, self.tally.sums.ravel("F")[self.tally.slots])

    def choose(self) -> Ints:
        return self._duels.choose(self._duel)

    def block_starts(self, spare: Ints) -> Ints:
        """Return where each duel's block begins, from 0 to `spare`."""
        return (self.rng.random(spare.T.shape).T * (spare + 1)).astype(np.int64)

    def _duel(self, runs: Ints, leader: Ints) -> Bools:
        pulls = rows(self.pulls, runs)
        means = rows(self.means, runs)
        origins = rows(self.tally.origin, runs)
        leader_slots = (leader * self.runs + runs)[:, None]
        leader_origin = self.tally.origin.ravel("F")[leader_slots]

        spare = self.pulls.ravel("F")[leader_slots] - pulls
        first = self._prefix_sums.start[leader_slots] + self.block_starts(spare)
        before = self._prefix_sums.values[first]
        after = self._prefix_sums.values[first + pulls]
        block_means = leader_origin + (after - before) / pulls

        slack = rounding(origins, means - origins) + rounding(leader_origin, after / pulls)
        wins: Bools = means + slack >= block_means
        return wins
