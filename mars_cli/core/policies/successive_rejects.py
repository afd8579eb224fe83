"""Successive rejects (Audibert, Bubeck and Munos 2010)."""

import math

from mars_cli.core.schedules import Elimination, Phase


class SuccessiveRejects(Elimination):
    """Finds the best arm in phases, each of which drops the least m."""

    name = "successive-rejects"

    def least_horizon(self, arms: int) -> int:
        return arms + 1 if arms > 1 else 1

    def phases(self, arms: int, horizon: int) -> list[Phase]:
        """With k arms left, bring each to ⌈(n − K)/(L·k)⌉ pulls, where L = ½ + ½ + ⅓ + … + 1/K."""
        harmonic = 0.5 + math.fsum(1 / i for i in range(2, arms + 1))
        phases = []
        earlier = 0
        for remaining in range(arms, 1, -1):
            # The last factor keeps rounding from lifting a whole number to the next.
            total = math.ceil((horizon - arms) / (harmonic * remaining) * (1 - 1e-14))
            phases.append(Phase(pulls=total - earlier, survivors=remaining - 1))
            earlier = total
        return phases
