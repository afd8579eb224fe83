"""Thompson sampling for Gaussian rewards of known variance, with a flat prior."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.families import Scaled
from mars_cli.core.parameters import parameter
from mars_cli.core.streaking import Drawing, Streak
from mars_cli.core.windowed import Windowed


class Thompson(Windowed, Scaled, Drawing):
    """A draw from Normal(m, variance/T)."""

    name = "thompson"
    variance: float = parameter(1.0, gt=0)

    def index(self) -> Floats:
        noise = self.rng.standard_normal((self.arms, self.runs)).T
        return self.means + np.sqrt(self.variance / self.pulls) * noise

    def draw(self, slots: Ints, shape: tuple[int, ...]) -> Floats:
        means, pulls = self.tally.of(slots)
        index = self.rng.standard_normal(shape)
        index *= np.sqrt(self.variance / pulls)
        index += means
        return index

    def follow(self, streak: Streak) -> Ints:
        noise = self.rng.standard_normal(streak.rewards.shape)
        own = streak.means + np.sqrt(self.variance / streak.pulls) * noise
        return streak.outdraw(own, self.draw)
