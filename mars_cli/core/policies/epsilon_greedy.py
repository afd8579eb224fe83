"""ε-greedy with a constant ε."""

import numpy as np

from mars_cli.core.arrays import Ints
from mars_cli.core.parameters import parameter
from mars_cli.core.units import ScaleFree


class EpsilonGreedy(ScaleFree):
    """A random arm with probability epsilon, otherwise the largest m."""

    name = "epsilon-greedy"
    epsilon: float = parameter(0.1, ge=0, le=1)

    def choose(self) -> Ints:
        greedy = self._best(np.where(self.pulls > 0, self.means, np.inf))
        explore = self.rng.random(self.runs) < self.epsilon
        return np.where(explore, self.rng.integers(self.arms, size=self.runs), greedy)
