"""This project's own rule, for means that may change. It has no regret proof."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.policies.jump_ucb import JumpUcb
from mars_cli.core.policy import pick
from mars_cli.core.streaking import Streak
from mars_cli.core.trackers.alarm import STEP, Alarm, last_restart
from mars_cli.core.trackers.history import history_memory


class RestartUcb(JumpUcb):
    """jump-ucb, which forgets everything when an arm's latest rewards stand out."""

    name = "restart-ucb"

    def forgets(self) -> bool:
        return True

    def memory(self, arms: int, horizon: int) -> int:
        return super().memory(arms, horizon) + history_memory(arms, horizon // STEP)

    def start(self) -> None:
        super().start()
        self._alarm = Alarm(self, self._moments)

    def update(self, arms: Ints, rewards: Floats) -> None:
        super().update(arms, rewards)
        ringing = self._alarm.check(self.tally.slots, rewards)
        if ringing.size:
            self._restart(np.unique(ringing % self.runs))

    def absorb(self, arms: Ints, rewards: Floats) -> bool:
        start = last_restart(arms, rewards)
        if start < len(arms):
            super().absorb(arms[start:], rewards[start:])
            self._alarm.absorb(arms[start:], rewards[start:])
        return True

    def follow(self, streak: Streak) -> Ints:
        squares = self._moments.along(streak)
        until_alarm = self._alarm.along(streak, squares)
        streak.room = np.minimum(streak.room, until_alarm)
        arms = self._follow(streak, squares)
        self._alarm.enter(streak)
        rang = streak.kept == until_alarm
        if rang.any():
            self._restart(streak.runs[rang])
            arms[rang] = pick(self.pulls[streak.runs[rang]] == 0, self.rng)
        return arms

    def _restart(self, runs: Ints) -> None:
        slots = (np.arange(self.arms)[:, None] * self.runs + runs).ravel()
        self.forget(slots)
        self._alarm.forget(slots)
