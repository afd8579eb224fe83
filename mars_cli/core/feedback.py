"""Telling a policy of its pulls when they are due."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.player import Player


class Feedback:
    """Holds the pulls back until `period` rounds of them have gathered."""

    def __init__(self, player: Player, period: int, horizon: int) -> None:
        self._player = player
        self._period = period
        shape = min(period, horizon), player.policy.runs
        self._arms = np.empty(shape, np.int64)
        self._rewards = np.empty(shape)

    def add(self, arms: Ints, rewards: Floats) -> None:
        """Take a round's pulls."""
        if self._period == 1:
            self._player.observe(arms, rewards)
            return
        tally = self._player.tally
        self._arms[tally.waiting] = arms
        self._rewards[tally.waiting] = rewards
        tally.waiting += 1
        if tally.waiting == self._period:
            self.deliver()

    def deliver(self) -> None:
        """Tell the policy of all the pulls that are waiting."""
        rounds = self._player.tally.waiting
        self._player.tally.waiting = 0
        self._player.observe_rounds(self._arms[:rounds], self._rewards[:rounds])
