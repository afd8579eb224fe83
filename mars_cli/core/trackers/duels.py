"""Leader and challengers (Baudry, Kaufmann and Maillard 2020)."""

from collections.abc import Callable

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints, rows
from mars_cli.core.policy import Policy, pick, tally_of


class Duels:
    """Plays in stages r = 1, 2, …, after one pull of each arm.

    The leader has the most pulls, then the larger mean, then the lead before. Each arm with fewer
    pulls is pulled once if it wins its duel or, if `forced`, has T < √(ln r). If there is none,
    the leader is.
    """

    def __init__(self, policy: Policy, forced: bool = False) -> None:
        self._policy = policy
        self._tally = tally_of(policy)
        self._forced = forced
        self._tally.trackers.append(self._pulled)
        self._due = policy.pulls == 0  # in this stage
        self._stage = np.zeros(policy.runs)
        self._leader = np.full(policy.runs, -1)

    def choose(self, duel: Callable[[Ints, Ints], Bools]) -> Ints:
        """Return an arm for each run.

        `duel(runs, leaders)` gets the runs that begin a stage, and says which arms win in each.
        """
        runs = np.flatnonzero(~self._due.any(axis=1))
        if runs.size:
            self._begin_stage(runs, duel)
        return pick(self._due, self._policy.rng)

    def _begin_stage(self, runs: Ints, duel: Callable[[Ints, Ints], Bools]) -> None:
        self._stage[runs] += 1
        pulls = rows(self._tally.pulls, runs)
        most = pulls == pulls.max(axis=1, keepdims=True)
        leader = self._elect(runs, most)
        due = duel(runs, leader) & ~most
        if self._forced:
            due |= (pulls < np.sqrt(np.log(self._stage[runs, None]))) & ~most
        due[np.arange(len(runs)), leader] = ~due.any(axis=1)
        self._due[runs] = due

    def _elect(self, runs: Ints, most_pulled: Bools) -> Ints:
        """Return the leader of each of these runs, and remember it for the next stage."""
        means = np.where(most_pulled, rows(self._tally.means(), runs), -np.inf)
        leading = self._tally.leaders(means, runs)
        leader: Ints = self._leader[runs]
        replaced = (leader < 0) | ~leading[np.arange(len(runs)), leader]
        leader[replaced] = pick(leading[replaced], self._policy.rng)
        self._leader[runs] = leader
        return leader

    def _pulled(self, slots: Ints, _: Floats) -> None:
        self._due.ravel("F")[slots] = False
