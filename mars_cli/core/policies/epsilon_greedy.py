"""ε-greedy with a constant ε."""

import numpy as np

from mars_cli.core.arrays import Ints
from mars_cli.core.families import ScaleFree
from mars_cli.core.parameters import parameter
from mars_cli.core.policy import pick


class EpsilonGreedy(ScaleFree):
    """A random arm with probability epsilon, otherwise the largest m."""

    name = "epsilon-greedy"
    epsilon: float = parameter(0.1, ge=0, le=1)

    def choose(self) -> Ints:
        greedy = pick(self.tally.leaders(np.where(self.pulls > 0, self.means, np.inf)), self.rng)
        explore = self.rng.random(self.runs) < self.epsilon
        return np.where(explore, self.rng.integers(self.arms, size=self.runs), greedy)
