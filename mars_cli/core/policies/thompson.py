"""Thompson sampling for Gaussian rewards of known variance, with a flat prior."""

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.families import Scaled
from mars_cli.core.formulas import Drawing, Totals
from mars_cli.core.parameters import parameter
from mars_cli.core.windowed import Windowed


class Thompson(Windowed, Scaled, Drawing):
    """A draw from Normal(m, variance/T)."""

    name = "thompson"
    variance: float = parameter(1.0, gt=0)

    def draw(self, arms: Totals, shape: tuple[int, ...]) -> Floats:
        index = self.rng.standard_normal(shape)
        index *= np.sqrt(self.variance / arms.pulls)
        index += arms.means
        return index
