"""Playing one round at a time, which suits every policy and defines what the other loops do."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.environment import Environment
from mars_cli.core.outcome import Curves
from mars_cli.core.player import Player

_REPORT_EVERY = 32  # rounds


@dataclass(frozen=True)
class Game:
    """A batch in play."""

    player: Player
    environment: Environment
    curves: Curves
    advance: Callable[[int], None]  # is told how many more pulls have been made
    horizon: int
    period: int  # the policy is told of its pulls after every so many rounds

    @property
    def runs(self) -> int:
        return len(self.environment.runs)


class Rounds:
    def __init__(self, game: Game) -> None:
        self._game = game
        shape = min(game.period, game.horizon), game.runs
        self._waiting_arms = np.empty(shape, np.int64)
        self._waiting_rewards = np.empty(shape)

    def play(self, start: int, stop: int) -> None:
        """Go from `start` rounds played to `stop`, during which no mean changes."""
        for _ in self.choices(start, stop):
            pass

    def choices(self, start: int, stop: int) -> Iterator[Ints]:
        """Play those rounds, and yield the arms that are chosen in each."""
        game = self._game
        for played in range(start, stop):
            if (played - start) % _REPORT_EVERY == 0:
                game.advance(game.runs * min(_REPORT_EVERY, stop - played))
            arms = game.player.choose()
            slots = game.environment.slots(arms)
            rewards = game.environment.pull(slots)
            if game.period == 1:
                game.player.observe(arms, rewards)
            else:
                self._hold_back(arms, rewards)
            if played + 1 == game.curves.due:
                game.curves.note(game.environment.regret(), slots)
            yield arms

    def _hold_back(self, arms: Ints, rewards: Floats) -> None:
        tally = self._game.player.tally
        self._waiting_arms[tally.waiting] = arms
        self._waiting_rewards[tally.waiting] = rewards
        tally.waiting += 1
        if tally.waiting == self._game.period:
            self.deliver()

    def deliver(self) -> None:
        """Tell the policy of all the pulls that are waiting, in order."""
        player = self._game.player
        rounds = player.tally.waiting
        player.tally.waiting = 0
        for row in range(rounds):  # it gets copies, which a plugin may keep
            player.observe(self._waiting_arms[row].copy(), self._waiting_rewards[row].copy())
