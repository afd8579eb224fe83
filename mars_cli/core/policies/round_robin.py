"""Equal shares for all the arms: the baseline for finding the best one."""

from mars_cli.core.arrays import Ints
from mars_cli.core.schedules import InTurn
from mars_cli.core.streaking import Periodic


class RoundRobin(InTurn, Periodic):
    """The arms in turn. It recommends the largest m."""

    name = "round-robin"

    def choose_many(self, rounds: int) -> Ints:
        return self.coming_turns(rounds)
