"""What the interval methods share."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import ClassVar

import numpy as np

from mars_cli.core.arrays import Floats, Words
from mars_cli.core.parameters import Configurable

Bounds = tuple[Floats, Floats]
ROUNDING = 2 * float(np.finfo(np.float64).eps)  # relative: the rounding in a reward


class Method(Configurable, ABC):
    """Bounds a mean from both sides. If `sides` of them are used, they miss with chance δ."""

    shifts: ClassVar[bool] = True  # its bounds move with the rewards, and treat 0 like any other

    def level(self, samples: int, delta: float, sides: int) -> float | None:
        """Return the miss rate really claimed, or None if the method is undefined at this size."""
        return delta

    def cost(self, samples: int, delta: float, sides: int) -> int:
        """Return how many numbers one trial holds at once."""
        return samples

    @abstractmethod
    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        """Return the lower and upper bound for each row, with `keys` for any randomness."""


def exact(number: float) -> Fraction:
    """Return the fraction that was meant: 0.05 is 1/20, not the nearest binary number."""
    return Fraction(number).limit_denominator(10**9)


def around(samples: Floats, reach: Floats | float) -> Bounds:
    mean = samples.mean(axis=1)
    return mean - reach, mean + reach
