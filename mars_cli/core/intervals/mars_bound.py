"""MARS's own bound."""

from mars_cli.core.arrays import Floats, Words
from mars_cli.core.intervals.method import Bounds, Method
from mars_cli.core.subsamples import Subsamples, pieces


class MarsBound(Method):
    """The extreme sub-sample means, as the policy works them out."""

    name = "mars"

    def level(self, samples: int, delta: float, sides: int) -> float:
        return sides / pieces(delta, sides)

    def cost(self, samples: int, delta: float, sides: int) -> int:
        return samples + pieces(delta, sides)

    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        return Subsamples.of(samples, keys, pieces(delta, sides)).bounds()
