import math

import numpy as np

from mars_cli import Distribution


class Weibull(Distribution):
    """Weibull: lifetimes."""

    name = "weibull"
    shape: float = 1.5

    def quantile(self, u):
        scale = self.mean / math.gamma(1 + 1 / self.shape)
        return scale * (-np.log1p(-u)) ** (1 / self.shape)
