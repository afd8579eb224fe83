"""A permutation test on Welch's statistic, which guards a few skewed rewards against many."""

import math

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.streams import generator
from mars_cli.stats.contrasts.formula import chance_of_one_order

_MOST_REWARDS = 2000  # in the smaller arm, beyond which the test is slow and changes nothing
_IN_THE_TAIL = 50  # arrangements that are expected there, where that costs little
_MOST_ARRANGEMENTS = 20_000
_MOST_DRAWS = 2_000_000  # arrangements × rewards in the smaller arm
_DRAWS_AT_ONCE = 2**15


def is_called_for(one: int, other: int, tail: float) -> bool:
    """Say whether arms of these sizes need the test, and have enough arrangements for it."""
    few, many = sorted((one, other))
    lopsided = many >= 2 * few and few <= _MOST_REWARDS
    return lopsided and bool(chance_of_one_order(few, many) <= tail)


def shows_higher(one: Floats, other: Floats, tail: float, seed: int) -> bool:
    """Say whether dealing the rewards out afresh seldom puts the first arm so far ahead.

    Between identical arms that has a chance of at most `tail`. A tail too small for the
    arrangements that can be afforded is met by beating them all.
    """
    if len(one) > len(other):
        return shows_higher(-other, -one, tail, seed)
    few = len(one)
    pooled = np.concatenate([one, other])
    pooled -= pooled.mean()
    pooled /= np.abs(pooled).max()
    squares = float(pooled @ pooled)
    observed = _welch(pooled[None, :few], len(pooled), squares)[0]

    arrangements = min(math.ceil(_IN_THE_TAIL / tail), _MOST_ARRANGEMENTS, _MOST_DRAWS // few)
    allowed = max(math.floor(tail * (arrangements + 1)) - 1, 0)
    rng = generator(seed, "permutation")
    step = _DRAWS_AT_ONCE // few
    as_extreme = 0
    for done in range(0, arrangements, step):
        dealt = pooled[_subsets(rng, len(pooled), few, min(step, arrangements - done))]
        statistics = _welch(dealt, len(pooled), squares)
        as_extreme += int((statistics >= observed * (1 - 1e-9)).sum())
        if as_extreme > allowed:
            return False
    return True


def _welch(small: Floats, total: int, squares: float) -> Floats:
    """Return Welch's t for each row against the rest of rewards that sum to 0."""
    few = small.shape[1]
    many = total - few
    sums = small.sum(axis=1)
    own_squares = np.square(small).sum(axis=1)
    variance = (own_squares - sums**2 / few) / (few * (few - 1))
    variance += (squares - own_squares - sums**2 / many) / (many * (many - 1))
    statistics: Floats = (sums / few + sums / many) / np.sqrt(np.maximum(variance, 1e-14))
    return statistics


def _subsets(rng: np.random.Generator, total: int, size: int, count: int) -> Ints:
    """Return rows of `size` different numbers below `total`, by drawing each repeat again."""
    picks = rng.integers(total, size=(count, size), dtype=np.int32)
    while True:
        picks.sort(axis=1)
        repeats = picks[:, 1:] == picks[:, :-1]
        if not repeats.any():
            return picks.astype(np.int64)
        picks[:, 1:][repeats] = rng.integers(total, size=np.count_nonzero(repeats))
