"""The typical-values interval: Theorem 1 with so many sub-samples that the seed hardly matters."""

import math
from fractions import Fraction

import numpy as np

from mars_cli.core.arrays import Floats, Words
from mars_cli.core.intervals.method import Bounds, Method, exact
from mars_cli.core.subsamples import Subsamples

_FEWEST_BITS, _MOST_BITS = 15, 24  # of M, for a sample that is longer than that
_TAIL = 100  # sub-sample means wanted beyond each end, where M allows


def fewest(tail: Fraction) -> int:
    """Return how many rewards it takes to bound a mean with at most `tail` chance on a side."""
    return (math.ceil(1 / tail) - 1).bit_length()


def design(count: int, tail: Fraction) -> tuple[int, int]:
    """Return M and r: each end is the r-th most extreme of M − 1 means, and misses r in M times.

    M is a power of two, so all the subsets of the first log2 M rewards are used. If those are
    all the rewards, nothing is random.
    """
    bits = min(max(fewest(tail / _TAIL), _FEWEST_BITS), max(_MOST_BITS, fewest(tail)), count)
    return 2**bits, min(math.floor(2**bits * tail), 2**bits - 1)


def typical_values(samples: Floats, keys: Words, tail: Fraction) -> tuple[Floats, Floats]:
    """Return each row's lower and upper bound, which are infinite if the rows are too short."""
    size, rank = design(samples.shape[1], tail)
    if rank == 0:
        return np.full(len(samples), -np.inf), np.full(len(samples), np.inf)
    origin = np.median(samples, axis=1)  # summing about it keeps the digits that matter
    means = Subsamples.of(samples - origin[:, None], keys, size).means()
    means.partition(rank - 1)  # two calls, since numpy has a vectorised select for one rank only
    low = origin + means[:, rank - 1]
    means.partition(size - 1 - rank)
    return low, origin + means[:, size - 1 - rank]


class TypicalValues(Method):
    """The interval that `mars bounds` gives symmetric rewards."""

    name = "typical-values"

    def level(self, samples: int, delta: float, sides: int) -> float | None:
        size, rank = design(samples, exact(delta) / sides)
        return sides * rank / size or None

    def cost(self, samples: int, delta: float, sides: int) -> int:
        return samples + design(samples, exact(delta) / sides)[0]

    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        return typical_values(samples, keys, exact(delta) / sides)
