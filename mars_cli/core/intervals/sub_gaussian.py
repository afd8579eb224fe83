"""The bound for a known variance."""

import math

from mars_cli.core.arrays import Floats, Words
from mars_cli.core.intervals.method import Bounds, Method, around
from mars_cli.core.parameters import parameter


class SubGaussian(Method):
    """m ± √(2·variance·ln(1/δ)/T), the bound behind UCB."""

    name = "sub-gaussian"
    variance: float = parameter(1.0, gt=0)

    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        reach = math.sqrt(2 * self.variance * math.log(sides / delta) / samples.shape[1])
        return around(samples, reach)
