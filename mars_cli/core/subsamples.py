"""MARS's sub-samples and bound (Moravej Khorasani and Weyer 2023, Theorems 1 and 2).

A sample has M − 1 sub-samples. On its first T0 = ⌈log2 M⌉ rewards they are distinct and
non-empty, drawn without replacement; each later reward joins each by a fair coin.

All coins come from the sample's stream, by position, so they can be read in any order:

    1 .. T0 − 1               whether the warm-up bound is finite after that many rewards
    T0 + 1 .. T0 + 2^T0 − 1   a rank for each subset of the first T0 rewards
    2^(T0 + 1) onwards        for each block of 8 later rewards, a byte for each sub-sample
"""

import math
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mars_cli.core.arrays import Floats, Ints, Words, ragged
from mars_cli.core.streams import advance, uniform, words

# A sum and a count travel together as sum + count·i, so that one look-up fetches both.
Totals = NDArray[np.complex128]

_CHUNK = 24_000  # sub-sample totals worked on at once, to stay in the processor's cache
_BITS = np.arange(256) >> np.arange(8)[:, None] & 1
_TABULATE = np.kron(_BITS, np.eye(2))  # takes 8 complex numbers to their 256 subset sums


def pieces(delta: float, sides: int = 1) -> int:
    """Return M = ⌈sides/δ⌉, allowing for the rounding in δ: 1/49 gives 49, not 50."""
    return max(math.ceil(sides / delta * (1 - 1e-14)), sides + 1)


def sample_memory(size: int) -> int:
    """Return the bytes that one sample keeps, for M = `size`."""
    return 16 * size + 400


def scratch_memory(size: int) -> int:
    """Return the bytes that are needed besides, for a moment, to work on one sample."""
    return 32 * size


class Subsamples:
    """The sums and counts of the sub-samples of many samples, each in its own slot."""

    def __init__(self, keys: Words, size: int) -> None:
        self.size = size  # M
        self.prefix = (size - 1).bit_length()  # T0
        self.seen = np.zeros(len(keys), np.int64)
        self._keys = keys
        self._first = np.full((len(keys), self.prefix), np.nan)
        self._words = -(-(size - 1) // 8)  # of coins, in a block
        self.totals: Totals = np.empty((len(keys), 8 * self._words), np.complex128)

    @classmethod
    def of(cls, samples: Floats, keys: Words, size: int) -> Self:
        """Sub-sample each row of `samples`."""
        new = cls(keys, size)
        count, length = samples.shape
        new.add(np.arange(count), np.full(count, length), samples.ravel())
        return new

    def add(self, slots: Ints, lengths: Ints, rewards: Floats) -> None:
        """Give each of these distinct slots its next `lengths` rewards, laid end to end."""
        before = self.seen[slots] - self.prefix  # positions count from the first later reward
        after = before + lengths
        self.seen[slots] += lengths
        owner, place = ragged(lengths)
        position = before[owner] + place
        if before.min() < 0:
            early = position < 0
            self._first[slots[owner[early]], position[early]] = rewards[early]
            self._draw_prefixes(slots[(before < 0) & (after >= 0)])
            if early.all():
                return
            owner, position, rewards = owner[~early], position[~early], rewards[~early]

        block = position >> 3
        opens = np.ones(len(block), bool)
        opens[1:] = (block[1:] != block[:-1]) | (owner[1:] != owner[:-1])
        row = opens.cumsum() - 1
        blocks = np.zeros((row[-1] + 1, 8), np.complex128)
        blocks[row, position & 7] = rewards + 1j
        self._add_blocks(slots[owner[opens]], block[opens], blocks)

    def means(self, slots: Ints | slice = slice(None)) -> Floats:
        """Return the sub-sample means of slots that are past the warm-up, shape (slots, M − 1)."""
        totals = self.totals[slots, : self.size - 1]
        return totals.real / totals.imag

    def warm_up(self, slots: Ints) -> tuple[Floats, Floats]:
        """Return bounds for 2^T < M: the extreme rewards with probability 2^T/M, else ∓∞."""
        seen, first = self.seen[slots], self._first[slots]
        finite = (uniform(words(self._keys[slots], seen)) * self.size < 2.0**seen) & (seen > 0)
        low, high = np.fmin.reduce(first, axis=1), np.fmax.reduce(first, axis=1)
        return np.where(finite, low, -np.inf), np.where(finite, high, np.inf)

    def bounds(self) -> tuple[Floats, Floats]:
        """Return the lower and upper bounds of samples that have one length."""
        if self.seen[0] < self.prefix:
            return self.warm_up(np.arange(len(self.seen)))
        means = self.means()
        return means.min(axis=1), means.max(axis=1)

    def follow(self, slots: Ints, chosen: Ints) -> tuple[Words, Words]:
        """Return where the coins of some sub-samples of each slot lie, for `joins`."""
        return self._coin_keys(slots, chosen >> 3), (8 * (chosen & 7)).astype(np.uint64)

    def joins(self, keys: Words, bits: Words, position: Ints) -> Floats:
        """Return 1 where a followed sub-sample holds the later reward at `position`, else 0."""
        coins = words(keys, (position >> 3) * self._words)
        coins >>= bits + (position & 7).view(np.uint64)
        coins &= np.uint64(1)
        return coins.view(np.int64).astype(np.float64)

    def _coin_keys(self, slots: Ints, word: Ints) -> Words:
        return advance(self._keys[slots], word + 2 ** (self.prefix + 1))

    def _draw_prefixes(self, slots: Ints) -> None:
        """Start the sub-samples of these slots as the M − 1 subsets of lowest rank."""
        subsets, count = 2**self.prefix, self.size - 1
        step = max(_CHUNK // subsets, 1)
        for start in range(0, len(slots), step):
            some = slots[start : start + step]
            totals = np.zeros((len(some), subsets), np.complex128)
            for bit, reward in enumerate(self._first[some].T + 1j):
                np.add(totals[:, : 1 << bit], reward[:, None], out=totals[:, 1 << bit : 2 << bit])
            totals = totals[:, 1:]
            if self.size < subsets:
                # No two words of a stream are equal, so exactly `count` ranks pass.
                ranks = words(self._keys[some, None], self.prefix + np.arange(1, subsets))
                totals = totals[ranks <= np.partition(ranks, count - 1)[:, count - 1, None]]
            self.totals[some, :count] = totals.reshape(-1, count)
            self.totals[some, count:] = complex(-np.inf, 1)  # padding, never the largest

    def _add_blocks(self, slots: Ints, numbers: Ints, blocks: Totals) -> None:
        """Add blocks of 8 rewards, grouped by slot: a byte of coins picks one of 256 totals."""
        keys = self._coin_keys(slots, numbers * self._words)[:, None]
        span = min(self._words, _CHUNK // 64)
        step = min(_CHUNK // (8 * span), 64)
        offsets = 256 * np.arange(step)[:, None]
        for start in range(0, len(slots), step):
            some = slice(start, start + step)
            tables = (blocks[some].view(np.float64) @ _TABULATE).view(np.complex128)
            rows = np.array(list(dict.fromkeys(slots[some].tolist())))
            gather = (rows[:, None] == slots[some]).astype(np.float64)
            for word in range(0, self._words, span):
                end = min(word + span, self._words)
                coins = words(keys[some], np.arange(word, end)).astype("<u8", copy=False)
                picks = coins.view(np.uint8).astype(np.int64)
                picks += offsets[: len(picks)]
                totals = gather @ tables.take(picks, mode="clip").view(np.float64)
                self.totals[rows, 8 * word : 8 * end] += totals.view(np.complex128)
