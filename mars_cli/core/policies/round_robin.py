"""Equal shares for all the arms: the baseline for finding the best one."""

from mars_cli.core.schedules import InTurn


class RoundRobin(InTurn):
    """The arms in turn. It recommends the largest m."""

    name = "round-robin"
