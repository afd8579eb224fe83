"""Thompson sampling for Gaussian rewards of known variance, with a flat prior."""

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.families import Scaled
from mars_cli.core.parameters import parameter
from mars_cli.core.windowed import Windowed


class Thompson(Windowed, Scaled):
    """A draw from Normal(m, variance/T)."""

    name = "thompson"
    variance: float = parameter(1.0, gt=0)

    def index(self) -> Floats:
        noise = self.rng.standard_normal((self.arms, self.runs)).T
        return self.means + np.sqrt(self.variance / self.pulls) * noise

    def indices(self, count: int) -> Floats:
        noise = self.rng.standard_normal((count, self.arms))
        return self.means + np.sqrt(self.variance / self.pulls) * noise
