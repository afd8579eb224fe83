"""Garbage in, reward out (Kveton, Szepesvári, Vaswani, Wen, Ghavamzadeh and Lattimore 2019)."""

import itertools

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.families import Ranged
from mars_cli.core.parameters import parameter
from mars_cli.core.trackers.history import Ends, history_memory

_CHUNK = 16_000  # draws made at once, to stay in the processor's cache


class Giro(Ranged):
    """A bootstrap mean of the rewards, pooled with a·T lows and a·T highs."""

    name = "giro"
    batch_runs = 125
    a: float = parameter(1.0, ge=0, le=1e6)

    def memory(self, arms: int, horizon: int) -> int:
        return super().memory(arms, horizon) + history_memory(arms, horizon) + 24 * horizon

    def start(self) -> None:
        self._ends = Ends(self)

    def index(self) -> Floats:
        pulls, others = self.pulls.ravel("F"), self._ends.others.length
        added = (self.a * pulls + self.rng.random(len(pulls))).astype(np.int64)
        pool = np.maximum(pulls + 2 * added, 1)
        draws = self.rng.binomial(pool, others / pool)
        highs = self.rng.binomial(
            pool - draws, (self._ends.highs + added) / np.maximum(pool - others, 1)
        )
        means: Floats = (highs + self._resample(draws)) / pool
        return means.reshape(self.arms, self.runs).T

    def _resample(self, draws: Ints) -> Floats:
        """Sum that many of each slot's stored rewards, drawn with replacement."""
        history, sums = self._ends.others, np.zeros(len(draws))
        slots = np.flatnonzero(draws)
        counts = draws[slots]
        length, start = history.length[slots].astype(np.float64), history.start[slots]
        begins = counts.cumsum() - counts
        cuts = np.flatnonzero(np.diff(begins // _CHUNK, prepend=-1)).tolist()
        for some in itertools.starmap(slice, itertools.pairwise([*cuts, len(slots)])):
            places = length[some].repeat(counts[some])
            places *= self.rng.random(len(places))
            picks = places.astype(np.int64)
            picks += start[some].repeat(counts[some])
            values = history.values.take(picks, mode="clip")
            sums[slots[some]] = np.add.reduceat(values, begins[some] - begins[some.start])
        return sums
