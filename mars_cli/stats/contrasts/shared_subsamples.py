"""MARS's sub-samples, shared by many arms and too many to hold: they are swept a few at a time."""

import math
from fractions import Fraction

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Bools, Floats, Ints, Words
from mars_cli.core.streams import advance, words
from mars_cli.errors import InputError
from mars_cli.stats.intervals.typical_values import fewest

_ALL = 15  # items, up to which every subset is used
_ITEMS, _SUBSAMPLES = 256, 512  # of the coins that are held at once, to stay in the cache


def bits_for(count: int, tail: float) -> int:
    """Return log2 M: for 100 means beyond each end where that is cheap, and otherwise for 5."""
    share = Fraction(tail)
    if fewest(share) > limits.PAIRED_BITS:
        raise InputError(
            f"comparing so many pairs of arms at this level takes over {2**limits.PAIRED_BITS:,} "
            "sub-samples, the limit. Compare fewer arms, or lower --level."
        )
    wanted = max(fewest(share / 5), min(fewest(share / 100), 16))
    return count if count <= _ALL else min(wanted, count, limits.PAIRED_BITS)


class PairedSubsamples:
    """Those of `core.subsamples` for M = 2^bits, applied to every row of a table."""

    def __init__(self, table: Floats, tail: float, key: Words) -> None:
        self._table, self._key = table, key
        self._bits = bits_for(table.shape[1], tail)
        self._size = 2**self._bits
        self._rank = max(math.floor(self._size * tail), 1)

    def means(self, rows: Floats, start: int, stop: int) -> Floats:
        """Return each row's means in these sub-samples. `start` is a multiple of 8."""
        origin = np.clip(0, rows.min(axis=1), rows.max(axis=1))[:, None]  # keeps the digits
        columns = np.vstack([rows - origin, np.ones(rows.shape[1])]).T.copy()
        firsts = range(start, stop, _SUBSAMPLES)
        sums = np.vstack([self._sums(columns, at, min(at + _SUBSAMPLES, stop)) for at in firsts]).T
        means: Floats = np.ascontiguousarray(sums[:-1] / sums[-1] + origin)
        return means

    def _sums(self, columns: Floats, start: int, stop: int) -> Floats:
        subsets = np.arange(start + 1, stop + 1, dtype="<u4").view(np.uint8).reshape(-1, 4)
        first = np.unpackbits(subsets, axis=1, count=self._bits, bitorder="little")
        sums: Floats = first.astype(np.float64) @ columns[: self._bits]
        later = columns[self._bits :]
        for item in range(0, len(later), _ITEMS):
            some = later[item : item + _ITEMS]
            blocks = np.arange(item // 8, -(-(item + len(some)) // 8))
            keys = advance(self._key, blocks * -(-(self._size - 1) // 8) + 2 * self._size)
            coins = words(keys[:, None], np.arange(start // 8, -(-stop // 8))).astype(
                "<u8", copy=False
            )
            by_subsample = coins.view(np.uint8)[:, : stop - start].T.copy()
            joins = np.unpackbits(by_subsample, axis=1, count=len(some), bitorder="little")
            sums += joins.astype(np.float64) @ some
        return sums

    def exceed(self, i: Ints, j: Ints, ratio: float, shift: Floats) -> Bools:
        """Say where the lower bound of mᵢ − ratio·mⱼ is above `shift`. Most end early."""
        below, start = np.zeros(len(i), np.int64), 0
        while start < self._size - 1 and (live := np.flatnonzero(below < self._rank)).size:
            stop = self._stop(start, len(live))
            arms, at = np.unique([i[live], j[live]], return_inverse=True)
            (one, other), means = at.reshape(2, -1), self.means(self._table[arms], start, stop)
            below[live] += (means[one] - ratio * means[other] <= shift[live, None]).sum(axis=1)
            start = stop
        return below < self._rank

    def lows(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        """Return the lower bounds of mᵢ − mⱼ, and of mᵢ/mⱼ where mⱼ is shown to be above 0."""
        arms, at = np.unique([i, j], return_inverse=True)
        (one, other), rows = at.reshape(2, -1), self._table[arms]
        diffs, ratios = np.full((2, len(i), self._rank), np.inf)
        unpaid, start = np.zeros(len(arms), np.int64), 0
        rounding = 1e-13 * np.abs(rows).max(axis=1, keepdims=True)
        while start < self._size - 1:
            means = self.means(rows, start, stop := self._stop(start, len(i)))
            top, bottom, paid = means[one], means[other], means > rounding
            self._keep_lowest(diffs, top - bottom)
            if paid.all():
                self._keep_lowest(ratios, top / bottom)
            else:
                unpaid += (~paid).sum(axis=1)
                beyond = np.where(paid[one], np.inf, -np.inf)
                self._keep_lowest(ratios, np.divide(top, bottom, beyond, where=paid[other]))
            start = stop
        return diffs.max(axis=1), np.where(unpaid[other] < self._rank, ratios.max(axis=1), np.nan)

    def _stop(self, start: int, pairs: int) -> int:
        step = min(max(2**18 // pairs, 64), max(start, _SUBSAMPLES)) // 8 * 8
        return min(start + step, self._size - 1)

    def _keep_lowest(self, lowest: Floats, values: Floats) -> None:
        rows = np.flatnonzero(values.min(axis=1) < lowest.max(axis=1))
        joined = np.hstack([lowest[rows], values[rows]])
        lowest[rows] = np.partition(joined, self._rank - 1)[:, : self._rank]
