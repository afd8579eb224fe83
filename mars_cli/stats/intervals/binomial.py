"""Intervals for the rate of 0/1 rewards."""

import numpy as np
from numpy.typing import ArrayLike

from mars_cli.core.arrays import Floats, Words
from mars_cli.stats.intervals.method import Bounds, Method


def beta_bounds(ones: ArrayLike, count: ArrayLike, tail: ArrayLike, prior: float = 0) -> Bounds:
    """Return Clopper and Pearson's exact bounds, or with a `prior` of ½ Jeffreys's."""
    from scipy import special  # here, as it would double the start-up of every worker

    ones, zeros = np.asarray(ones), np.subtract(count, ones)
    low = special.betaincinv(ones + prior, zeros + 1 - prior, tail)
    high = special.betaincinv(ones + 1 - prior, zeros + prior, np.subtract(1, tail))
    return np.where(ones > 0, low, 0.0), np.where(zeros > 0, high, 1.0)


class Binomial(Method):
    """Clopper and Pearson's interval, for 0/1 rewards."""

    name = "binomial"
    shifts = False

    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        ones, rows = np.unique(samples.sum(axis=1), return_inverse=True)
        low, high = beta_bounds(ones, samples.shape[1], delta / sides)
        return low[rows], high[rows]
