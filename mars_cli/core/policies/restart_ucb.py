"""This project's own rule, for means that may change. It has no regret proof."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.policies.jump_ucb import JumpUcb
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
        self._since_restart = np.zeros(self.runs)  # rounds, which take the place of t

    def update(self, arms: Ints, rewards: Floats) -> None:
        super().update(arms, rewards)
        self._since_restart += 1
        self._alarm.note(self.tally.slots, rewards)
        ringing = self._alarm.check(self.tally.slots)
        if ringing.size:
            self.forget(np.unique(ringing % self.runs))

    def absorb(self, arms: Ints, rewards: Floats) -> bool:
        start = last_restart(arms, rewards)
        if start < len(arms):
            super().absorb(arms[start:], rewards[start:])
            self._alarm.absorb(arms[start:], rewards[start:])
        self._since_restart[:] = len(arms) - start
        return True

    def forget(self, runs: Ints) -> None:
        super().forget(runs)
        self._alarm.forget(np.arange(self.arms)[:, None] * self.runs + runs)
        self._since_restart[runs] = 0

    def log_time(self) -> Floats:
        return np.tile(np.log(self._since_restart + 1000), self.arms)
