"""Intervals for the rate of 0/1 rewards."""

import numpy as np
from numpy.typing import ArrayLike

from mars_cli.core.arrays import Floats, Words
from mars_cli.core.intervals.method import Bounds, Method


def beta_bounds(ones: ArrayLike, count: ArrayLike, tail: ArrayLike, prior: float = 0) -> Bounds:
    """Return Clopper and Pearson's exact bounds, or with a `prior` of ½ Jeffreys's."""
    ones = np.asarray(ones)
    zeros = np.subtract(count, ones)
    low = _beta_quantile(ones + prior, zeros + 1 - prior, tail)
    high = _beta_quantile(ones + 1 - prior, zeros + prior, np.subtract(1, tail))
    return np.where(ones > 0, low, 0.0), np.where(zeros > 0, high, 1.0)


def _beta_quantile(a: ArrayLike, b: ArrayLike, level: ArrayLike) -> Floats:
    """Return scipy's quantile where the distribution function confirms it, and else bisect.

    scipy's inverse can be far out for large shapes, as for 1,000 ones in 10⁹.
    """
    from scipy import special  # here, as it would double the start-up of every worker

    quantile = special.betaincinv(a, b, level)
    tail = np.minimum(level, np.subtract(1, level))
    wrong = np.abs(special.betainc(a, b, quantile) - level) > 1e-4 * tail
    if not wrong.any():
        return np.asarray(quantile)
    low = np.full(wrong.shape, -700.0)  # as log-odds
    high = np.full(wrong.shape, 40.0)
    for _ in range(64):
        middle = (low + high) / 2
        short = special.betainc(a, b, special.expit(middle)) < level
        low = np.where(short, middle, low)
        high = np.where(short, high, middle)
    return np.asarray(np.where(wrong, special.expit(high), quantile))


class Binomial(Method):
    """Clopper and Pearson's interval, for 0/1 rewards."""

    name = "binomial"
    shifts = False

    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        ones, rows = np.unique(samples.sum(axis=1), return_inverse=True)
        low, high = beta_bounds(ones, samples.shape[1], delta / sides)
        return low[rows], high[rows]
