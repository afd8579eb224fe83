"""MARS's sub-samples, shared by many arms and too many to hold: they are swept a few at a time."""

import math

import numpy as np
from numpy.typing import NDArray

from mars_cli.core.arrays import Bools, Floats, Ints, Words
from mars_cli.core.streams import advance, words

_MOST_BITS = 16  # of M
_WANTED, _FEWEST = 100, 10  # sub-sample means beyond each end
_ITEMS, _SUBSAMPLES = 256, 512  # of the coins that are held at once, to stay in the cache


def can_be_drawn(count: int, tail: float) -> bool:
    """Say whether every subset can be taken, or enough of them would lie beyond each end."""
    return count <= _MOST_BITS or 2**_MOST_BITS * tail >= _FEWEST


def _bits_for(count: int, tail: float) -> int:
    """Return log2 M."""
    if count <= _MOST_BITS:
        return count
    return min(math.ceil(math.log2(_WANTED / tail)), _MOST_BITS)


class PairedSubsamples:
    """Those of `core.subsamples` for M = 2^bits, applied to every row of a table.

    Sub-sample s takes the first `bits` items by the binary digits of s + 1, and the later ones by
    coins. An item counts towards a mean by its weight.
    """

    def __init__(self, table: Floats, tail: float, weights: Floats, key: Words) -> None:
        self._table = table
        self._key = key
        self._weights = weights
        self._bits = _bits_for(table.shape[1], tail)
        self._count = 2**self._bits - 1
        self._rank = max(math.floor(2**self._bits * tail), 1)

    def exceed(self, i: Ints, j: Ints, ratio: float, shift: Floats) -> Bools:
        """Say where the lower bound of mᵢ − ratio·mⱼ is above `shift`. Most end early."""
        below = np.zeros(len(i), np.int64)
        start = 0
        while start < self._count:
            live = np.flatnonzero(below < self._rank)
            if not live.size:
                break
            stop = self._stop(start, len(live))
            rows, one, other = self._rows(i[live], j[live])
            means = self._means(rows, start, stop)
            below[live] += (means[one] - ratio * means[other] <= shift[live, None]).sum(axis=1)
            start = stop
        return below < self._rank

    def lows(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        """Return the lower bounds of mᵢ − mⱼ, and of mᵢ/mⱼ where mⱼ is shown to be above 0."""
        rows, one, other = self._rows(i, j)
        diffs = np.full((len(i), self._rank), np.inf)
        ratios = diffs.copy()
        not_positive = np.zeros(len(rows), np.int64)
        rounding = 1e-13 * np.abs(rows).max(axis=1, keepdims=True)
        start = 0
        while start < self._count:
            stop = self._stop(start, len(i))
            means = self._means(rows, start, stop)
            top, bottom = means[one], means[other]
            self._keep_lowest(diffs, top - bottom)
            positive = means > rounding
            if positive.all():
                self._keep_lowest(ratios, top / bottom)
            else:
                not_positive += (~positive).sum(axis=1)
                beyond = np.where(positive[one], np.inf, -np.inf)
                self._keep_lowest(ratios, np.divide(top, bottom, beyond, where=positive[other]))
            start = stop
        has_ratio = not_positive[other] < self._rank
        return diffs.max(axis=1), np.where(has_ratio, ratios.max(axis=1), np.nan)

    def _rows(self, i: Ints, j: Ints) -> tuple[Floats, Ints, Ints]:
        """Return the table's rows for these pairs, and where each pair's two are among them."""
        arms, places = np.unique([i, j], return_inverse=True)
        one, other = places.reshape(2, -1)
        return self._table[arms], one, other

    def _stop(self, start: int, pairs: int) -> int:
        """End a stretch that doubles as the sweep goes on, as far as the cache allows."""
        most = max(2**18 // pairs, 64)
        step = min(most, max(start, _SUBSAMPLES)) // 8 * 8
        return min(start + step, self._count)

    def _keep_lowest(self, lowest: Floats, values: Floats) -> None:
        rows = np.flatnonzero(values.min(axis=1) < lowest.max(axis=1))
        joined = np.hstack([lowest[rows], values[rows]])
        lowest[rows] = np.partition(joined, self._rank - 1)[:, : self._rank]

    def _means(self, rows: Floats, start: int, stop: int) -> Floats:
        """Return each row's means in these sub-samples. `start` is a multiple of 8."""
        origin = np.clip(0, rows.min(axis=1), rows.max(axis=1))[:, None]  # keeps the digits
        columns = np.vstack([(rows - origin) * self._weights, self._weights]).T.copy()
        firsts = range(start, stop, _SUBSAMPLES)
        sums = np.vstack([self._sums(columns, at, min(at + _SUBSAMPLES, stop)) for at in firsts]).T
        means: Floats = np.ascontiguousarray(sums[:-1] / sums[-1] + origin)
        return means

    def _sums(self, columns: Floats, start: int, stop: int) -> Floats:
        """Return each sub-sample's sum of each column, which has a row for each item."""
        first = _binary_digits(start, stop, self._bits)
        sums: Floats = first.astype(np.float64) @ columns[: self._bits]
        later = columns[self._bits :]
        for item in range(0, len(later), _ITEMS):
            some = later[item : item + _ITEMS]
            joins = _coins(self._key, self._bits, range(item, item + len(some)), start, stop)
            sums += joins.astype(np.float64) @ some
        return sums


def _binary_digits(start: int, stop: int, bits: int) -> NDArray[np.uint8]:
    numbers = np.arange(start + 1, stop + 1, dtype="<u4").view(np.uint8).reshape(-1, 4)
    return np.unpackbits(numbers, axis=1, count=bits, bitorder="little")


def _coins(key: Words, bits: int, items: range, start: int, stop: int) -> NDArray[np.uint8]:
    """Return 1 where a sub-sample takes one of these later items, from the stream that MARS reads.

    A word holds the coins of eight items in eight sub-samples.
    """
    size = 2**bits
    blocks = np.arange(items.start // 8, math.ceil(items.stop / 8))
    block_keys = advance(key, blocks * math.ceil((size - 1) / 8) + 2 * size)
    coins = words(block_keys[:, None], np.arange(start // 8, math.ceil(stop / 8)))
    by_subsample = coins.astype("<u8", copy=False).view(np.uint8)[:, : stop - start].T.copy()
    return np.unpackbits(by_subsample, axis=1, count=len(items), bitorder="little")
