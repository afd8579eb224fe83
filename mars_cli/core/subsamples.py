"""MARS's sub-samples and bound (Moravej Khorasani and Weyer 2023, Theorems 1 and 2).

A sample has M − 1 sub-samples. On its first T0 = ⌈log2 M⌉ rewards they are distinct and
non-empty, drawn without replacement; each later reward joins each by a fair coin.

All coins come from the sample's stream, by position, so they can be read in any order:

    1 .. T0 − 1               whether the warm-up bound is finite after that many rewards
    T0 + 1 .. T0 + 2^T0 − 1   a rank for each subset of the first T0 rewards
    2^(T0 + 1) onwards        for each block of 8 later rewards, a byte for each sub-sample
"""

import math
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mars_cli import limits
from mars_cli.core.arrays import Floats, Ints, Words, ragged
from mars_cli.core.streams import advance, uniform, words
from mars_cli.errors import InputError

_CHUNK = 64_000  # numbers worked on at once, to stay in the processor's cache
_LOOKUPS = 256_000  # table look-ups made at once: here fewer numpy calls matter more than cache
_BITS = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(np.float64)  # bit i of each byte
_BELOW = (2 ** np.arange(9) - 1).astype(np.uint8)  # the byte whose lowest i bits are set
_TABLES = 256 * np.arange(256, dtype=np.uint16)[:, None]  # where each of up to 256 tables starts


def pieces(delta: float, sides: int = 1) -> int:
    """Return M = ⌈sides/δ⌉, allowing for the rounding in δ: 1/49 gives 49, not 50."""
    return max(math.ceil(sides / delta * (1 - 1e-14)), sides + 1)


def check_pieces(size: float, remedy: str) -> None:
    if size > limits.PIECES + 0.5:
        raise InputError(
            f"1/delta = {size:.4g} is over the limit of {limits.PIECES:,}: the sub-samples "
            f"would take {12 * size / 1e9:.3g} GB an arm. {remedy}."
        )


def sample_memory(size: int) -> int:
    """Return the bytes that one sample keeps, for M = `size`."""
    return 12 * size + 400


def scratch_memory(size: int) -> int:
    """Return the bytes that are needed besides, for a moment, to work on one sample."""
    if size < _CHUNK:  # small samples share a chunk's temporaries
        return 16 * size
    return 48 << (size - 1).bit_length()


class Subsamples:
    """The sums and counts of the sub-samples of many samples, each in its own slot."""

    def __init__(self, keys: Words, size: int, longest: int | None = None) -> None:
        """Start empty samples, which will get at most `longest` rewards if that is known."""
        self.size = size  # M
        self.prefix = (size - 1).bit_length()  # T0
        self.seen = np.zeros(len(keys), np.int64)
        self._keys = keys
        self._first = np.full((self.prefix, len(keys)), np.nan)
        self._words = -(-(size - 1) // 8)  # of coins, in a block
        self._later = 2 ** (self.prefix + 1)  # where those start
        self.sums: Floats = np.zeros((len(keys), 8 * self._words))
        short = longest is not None and longest < 2**16
        self.counts = np.zeros(self.sums.shape, np.uint16 if short else np.int32)

    @classmethod
    def of(cls, samples: Floats, keys: Words, size: int) -> Self:
        """Sub-sample each row of `samples`."""
        new, slots = cls(keys, size, samples.shape[1]), np.arange(len(samples))
        for start in range(0, samples.shape[1], _CHUNK):
            some = samples[:, start : start + _CHUNK]
            new.add(slots, np.full(len(slots), some.shape[1]), some.ravel())
        return new

    def add(self, slots: Ints, lengths: Ints, rewards: Floats) -> None:
        """Give each of these distinct slots its next `lengths` rewards, laid end to end."""
        before = self.seen[slots] - self.prefix  # positions count from the first later reward
        after = before + lengths
        self.seen[slots] += lengths
        if before.min() < 0:
            owner, place = ragged(lengths)
            position = before[owner] + place
            early = position < 0
            self._first[position[early], slots[owner[early]]] = rewards[early]
            self._draw_prefixes(slots[(before < 0) & (after >= 0)])
            rewards = rewards[~early]
        if rewards.size:
            self._add_later(slots, np.maximum(before, 0), np.maximum(after, 0), rewards)

    def _add_later(self, slots: Ints, start: Ints, stop: Ints, rewards: Floats) -> None:
        """Add each slot's later rewards from position `start` to `stop`, in blocks of 8."""
        first_block = start // 8
        owner, place = ragged((stop + 7) // 8 - first_block)
        numbers = first_block[owner] + place  # of each block, within its slot
        # A slot's first and last blocks may be only partly new. Their other places hold zeros.
        masks = _BELOW[np.minimum(stop[owner] - 8 * numbers, 8)]
        masks &= ~_BELOW[np.maximum(start[owner] - 8 * numbers, 0)]
        blocks = np.zeros((len(numbers), 8))
        blocks.ravel()[np.unpackbits(masks, bitorder="little").view(bool)] = rewards
        slots = slots[owner]
        keys = self._block_keys(slots, numbers)[:, None]

        step = min(max(_LOOKUPS // (8 * self._words), 8), len(_TABLES))
        for row in range(0, len(slots), step):
            some = slice(row, row + step)
            self._add_blocks(slots[some], keys[some], blocks[some], masks[some, None])

    def means(self, slots: int | slice = slice(None)) -> Floats:
        """Return the M − 1 sub-sample means of each of these samples, once past the warm-up."""
        return self.sums[slots, : self.size - 1] / self.counts[slots, : self.size - 1]

    def warm_up(self, slots: Ints) -> tuple[Floats, Floats]:
        """Return bounds for 2^T < M: the extreme rewards with probability 2^T/M, else ∓∞."""
        seen, first = self.seen[slots], self._first.take(slots, axis=1)
        finite = (uniform(words(self._keys[slots], seen)) * self.size < 2.0**seen) & (seen > 0)
        low, high = np.fmin.reduce(first), np.fmax.reduce(first)
        return np.where(finite, low, -np.inf), np.where(finite, high, np.inf)

    def bounds(self) -> tuple[Floats, Floats]:
        """Return the lower and upper bounds of samples that have one length."""
        if self.seen[0] < self.prefix:
            return self.warm_up(np.arange(len(self.seen)))
        means = self.means()
        return means.min(axis=1), means.max(axis=1)

    def joins(
        self, slots: Ints, subsamples: Ints, position: Ints, length: int
    ) -> NDArray[np.uint8]:
        """Return 1 where a sub-sample holds each of `length` later rewards from `position` on."""
        keys = advance(self._block_keys(slots, position >> 3), subsamples >> 3)
        coins = words(keys[..., None], np.arange(length // 8 + 2) * self._words)
        coins >>= (8 * (subsamples & 7)).astype(np.uint64)[..., None]
        blocks = coins.astype(np.uint8).astype(np.uint16)
        # Slide the bits along, so that the first is that of `position`.
        pairs = blocks[..., :-1] | blocks[..., 1:] << 8
        pairs >>= (position & 7).astype(np.uint16)[:, None]
        return np.unpackbits(pairs.astype(np.uint8), axis=-1, count=length, bitorder="little")

    def _block_keys(self, slots: Ints, blocks: Ints) -> Words:
        """Return the streams that start with the coins for these blocks of later rewards."""
        return advance(self._keys[slots], blocks * self._words + self._later)

    def _draw_prefixes(self, slots: Ints) -> None:
        """Start the sub-samples of these slots as the M − 1 subsets of lowest rank."""
        subsets, count = 2**self.prefix, self.size - 1
        step = max(_CHUNK // subsets, 1)
        for start in range(0, len(slots), step):
            some, numbers = slots[start : start + step], np.arange(1, subsets)
            sums = np.zeros((len(some), subsets))
            for bit, reward in enumerate(self._first[:, some]):
                np.add(sums[:, : 1 << bit], reward[:, None], out=sums[:, 1 << bit : 2 << bit])
            self.sums[some, :count] = sums[:, 1 : self.size]
            self.counts[some, :count] = np.bitwise_count(numbers[:count])
            if self.size < subsets:
                # No two words of a stream are equal, so exactly `count` ranks pass. Each later
                # subset that does takes the place of an earlier one that does not.
                ranks = words(self._keys[some, None], self.prefix + numbers)
                last = np.partition(ranks, count - 1)[:, count - 1, None]
                rows, places = np.divmod(np.flatnonzero(ranks[:, :count] > last), count)
                later = self.size + np.flatnonzero(ranks[:, count:] <= last) % (subsets - self.size)
                self.sums[some[rows], places] = sums[rows, later]
                self.counts[some[rows], places] = np.bitwise_count(later)
            self.sums[some, count:] = -np.inf  # so that the padding never has the largest mean
            self.counts[some, count:] = 1

    def _add_blocks(
        self, slots: Ints, keys: Words, blocks: Floats, masks: NDArray[np.uint8]
    ) -> None:
        """Add blocks of 8 rewards, grouped by slot: a byte of coins picks one of 256 sums."""
        tables = blocks @ _BITS
        starts = [0, *((slots[1:] != slots[:-1]).nonzero()[0] + 1).tolist()]
        step = _LOOKUPS // (8 * len(slots))
        for word in range(0, self._words, step):
            end = min(word + step, self._words)
            coins = words(keys, np.arange(word, end)).astype("<u8", copy=False).view(np.uint8)
            coins &= masks
            picks = coins.astype(np.uint16)
            picks += _TABLES[: len(slots)]
            sums = tables.take(picks, mode="wrap")  # none wraps, but this mode checks them fastest
            _add_rows(self.sums[:, 8 * word : 8 * end], slots, starts, sums)
            joined = np.bitwise_count(coins).astype(self.counts.dtype)
            _add_rows(self.counts[:, 8 * word : 8 * end], slots, starts, joined)


def _add_rows(totals: NDArray[Any], slots: Ints, starts: list[int], rows: NDArray[Any]) -> None:
    """Add each row to its slot's totals. `starts` says where each slot's rows begin."""
    if rows.shape[1] < 128:  # reduceat is slow on wide rows, and a loop on narrow ones
        totals[slots[starts]] += np.add.reduceat(rows, starts, dtype=rows.dtype)
        return
    spans = pairwise([*starts, len(rows)])
    for slot, (first, last) in zip(slots[starts].tolist(), spans, strict=True):
        total = totals[slot]
        if last - first == 1:
            total += rows[first]
        else:
            total += np.add.reduce(rows[first:last], 0, rows.dtype)
