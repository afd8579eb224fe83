"""Playing under late rewards, where all of a period's choices come from one state."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.loops.rounds import Game
from mars_cli.core.streaking import CELLS, Periodic

SHORTEST_PERIOD = 32  # below this, a round at a time is as fast


class Periods:
    def __init__(self, game: Game, policy: Periodic) -> None:
        self._game = game
        self._policy = policy
        self._pulls = game.player.tally.pulls.T.ravel().copy()  # with those that are waiting
        self._waiting: list[tuple[Ints, Floats]] = []  # the policy's slots, and their rewards

    def play(self, start: int, stop: int) -> None:
        """Go from `start` rounds played to `stop`, during which no mean changes."""
        game, tally = self._game, self._policy.tally
        most = max(CELLS // game.runs, SHORTEST_PERIOD)
        while start < stop:
            rounds = min(most, stop - start, game.period - tally.waiting)
            arms = self._policy.choose_many(rounds)
            self._pay(arms)
            self._count(game.environment.slots(arms), start)
            start += rounds
            tally.waiting += rounds
            if tally.waiting == game.period:
                self.deliver()
            game.advance(arms.size)

    def _pay(self, arms: Ints) -> None:
        """Draw the rewards of these choices. Only their order within a slot matters."""
        slots = arms * self._game.runs + self._policy.tally.run
        counts = np.bincount(slots.ravel(), minlength=len(self._pulls))
        every = np.arange(len(counts))
        rewards = self._game.environment.payer.end_to_end(every, self._pulls, counts)
        self._pulls += counts
        self._waiting.append((every.repeat(counts), rewards))

    def _count(self, slots: Ints, start: int) -> None:
        """Count the pulls of some rounds, stopping wherever the curves are due."""
        environment, curves = self._game.environment, self._game.curves
        while len(slots):
            rounds = min(len(slots), curves.due - start)
            environment.count(slots[:rounds].ravel(), 1)
            start += rounds
            if start == curves.due:
                curves.note(environment.regret(), slots[rounds - 1])
            slots = slots[rounds:]

    def deliver(self) -> None:
        """Tell the policy of all the pulls that are waiting."""
        policy = self._policy
        policy.round += policy.tally.waiting
        policy.tally.waiting = 0
        for slots, rewards in self._waiting:
            policy.absorb(slots, rewards)
        self._waiting.clear()
