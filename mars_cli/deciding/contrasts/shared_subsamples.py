"""MARS's sub-samples, shared by many arms and too many to hold: they are swept a few at a time."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mars_cli import limits
from mars_cli.core.arrays import Bools, Floats, Ints, Words
from mars_cli.core.intervals.typical_values import fewest
from mars_cli.core.streams import advance, words
from mars_cli.errors import InputError

_ALL = 15  # items, up to which every subset is used
_USUAL_BITS = 16  # of M, which is larger only at very high levels
_ITEMS, _SUBSAMPLES = 256, 512  # of the coins that are held at once, to stay in the cache
_SHORT = 64  # items, up to which a long sweep looks its sums up
_MOST_KEPT_BITS = 21  # of an M whose coins are kept for the next group


def bits_for(count: int, tail: float) -> int:
    """Return log2 M: for 100 means beyond each end where that is cheap, and otherwise for 5."""
    share = Fraction(tail)
    if fewest(share) > limits.PAIRED_BITS:
        raise InputError(
            f"comparing so many pairs of arms at this level takes over {2**limits.PAIRED_BITS:,} "
            "sub-samples, the limit. Compare fewer arms, or lower --level."
        )
    wanted = max(fewest(share / 5), min(fewest(share / 100), _USUAL_BITS))
    return count if count <= _ALL else min(wanted, count, limits.PAIRED_BITS)


class PairedSubsamples:
    """Those of `core.subsamples` for M = 2^bits, applied to every row of a table.

    Sub-sample s takes the first `bits` items by the binary digits of s + 1, and the later ones by
    coins. An item counts towards a mean by its weight.
    """

    def __init__(
        self, table: Floats, tail: float, key: Words, weights: Floats | None = None
    ) -> None:
        self._table = table
        self._key = key
        self._weights = np.ones(table.shape[1]) if weights is None else weights
        self._bits = bits_for(table.shape[1], tail)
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
        if self._looks_up():
            most = min(most, 2**14)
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
        if self._looks_up():
            sums = self._looked_up_sums(columns, start, stop).T
        else:
            firsts = range(start, stop, _SUBSAMPLES)
            parts = [self._sums(columns, at, min(at + _SUBSAMPLES, stop)) for at in firsts]
            sums = np.vstack(parts).T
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

    def _looks_up(self) -> bool:
        """Many groups make M large, and then share it. Their coins are best worked out once."""
        return _USUAL_BITS < self._bits <= _MOST_KEPT_BITS and len(self._weights) <= _SHORT

    def _looked_up_sums(self, columns: Floats, start: int, stop: int) -> Floats:
        """Return what `_sums` does, from a table of the 256 sums of each eight items."""
        members = _members(int(self._key[0]), self._bits, len(columns))
        sums = np.zeros((stop - start, columns.shape[1]))
        for block, chosen in enumerate(members):
            some = columns[8 * block : 8 * block + 8]
            sums += (_EVERY_BYTE[:, : len(some)] @ some).take(chosen[start:stop], axis=0)
        return sums


_EVERY_BYTE = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float64)


@lru_cache(4)
def _members(key: int, bits: int, items: int) -> NDArray[np.uint8]:
    """Return, for each eight items and each sub-sample, a byte that says which of them it has."""
    count = 2**bits - 1
    first = _binary_digits(0, count, bits)
    later = _coins(np.array([key], np.uint64), bits, range(items - bits), 0, count)
    return np.packbits(np.hstack([first, later]), axis=1, bitorder="little").T.copy()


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
