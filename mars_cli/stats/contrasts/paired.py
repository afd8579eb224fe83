"""Arms measured on the same items. Each pair of arms is compared on the items that both have."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints, Words
from mars_cli.stats.contrasts.base import Contrasts, Formula, Risk
from mars_cli.stats.contrasts.shared_subsamples import PairedSubsamples
from mars_cli.stats.sample import Sample


def paired(table: Floats, risk: Risk, key: Words) -> Contrasts:
    """Compare the rows of a table that has a column for each item, and NaN in its gaps."""
    binary = ((table == 0) | (table == 1) | np.isnan(table)).all()
    return PairedRates(table, risk) if binary else PairedMeans(table, risk, key)


class _Paired(Contrasts):
    paired = True

    def __init__(self, table: Floats, risk: Risk) -> None:
        self._table, self._has = table, ~np.isnan(table)
        self.ragged = not self._has.all()
        super().__init__([Sample(row[~np.isnan(row)]) for row in table], risk)

    def estimate(self, i: int, j: int) -> float:
        return Sample(self._table[i, self._has[i] & self._has[j]]).mean


class PairedRates(_Paired, Formula):
    """Bonett and Price's (2012) interval, which holds 0 unless the exact sign test rules it out."""

    method = "binomial"

    def lower(self, i: Ints, j: Ints) -> tuple[Callable[[Floats], Floats], Bools]:
        from scipy import special

        has, ones = self._has * 1.0, np.nan_to_num(self._table)
        shared, both, mine = has @ has.T, (ones @ ones.T)[i, j], ones @ has.T
        count, wins, losses = shared[i, j], mine[i, j] - both, mine[j, i] - both
        tails = self.risk.tails(count.astype(np.int64))
        enough = 0.5**count <= tails
        p, q, same = (
            (cell + extra) / (count + 2) for cell, extra in ((wins, 1), (losses, 1), (both, 0))
        )
        z = -special.ndtri(np.where(enough, tails, 0.25))
        doubtful = (wins == 0) | (special.betainc(np.maximum(wins, 1), losses + 1, 0.5) > tails)

        def bound(r: Floats) -> Floats:
            mean, square = p - r * q + (1 - r) * same, p + r**2 * q + (1 - r) ** 2 * same
            low = np.maximum(mean - z * np.sqrt((square - mean**2) / (count + 2)), -r)
            return np.where(enough, np.where(doubtful & (r == 1), np.minimum(low, 0), low), -np.inf)

        return bound, mine[j, i] > 0


class PairedMeans(_Paired):
    """MARS's interval on the differences. A ratio's ends are the sub-samples' ratios."""

    method = "typical-values"

    def __init__(self, table: Floats, risk: Risk, key: Words) -> None:
        super().__init__(table, risk)
        self._key = key
        self._gaps = np.unique(
            [row.tobytes() for row in np.packbits(self._has, axis=1)], return_inverse=True
        )[1]

    def exceeds(self, i: Ints, j: Ints, ratio: float, shift: Floats) -> Bools:
        shown = np.zeros(len(i), bool)
        for some, subsamples in self._alike(i, j):
            shown[some] = subsamples.exceed(i[some], j[some], ratio, shift[some])
        return shown

    def lows(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        diffs, ratios = np.full(len(i), -math.inf), np.full(len(i), math.nan)
        for some, subsamples in self._alike(i, j):
            diffs[some], ratios[some] = subsamples.lows(i[some], j[some])
        return diffs, ratios

    def _alike(self, i: Ints, j: Ints) -> Iterator[tuple[Ints, PairedSubsamples]]:
        """Yield the pairs that share the same items, and enough, with their sub-samples."""
        kinds = np.minimum(self._gaps[i], self._gaps[j]) * len(self._has)
        kinds += np.maximum(self._gaps[i], self._gaps[j])
        groups: dict[bytes, list[Ints]] = {}
        for kind in np.unique(kinds):
            some = np.flatnonzero(kinds == kind)
            shared = self._has[i[some[0]]] & self._has[j[some[0]]]
            groups.setdefault(np.packbits(shared).tobytes(), []).append(some)
        for parts in groups.values():
            some = np.concatenate(parts)
            shared = self._has[i[some[0]]] & self._has[j[some[0]]]
            count = np.count_nonzero(shared)
            if 0.5**count <= (tail := self.risk.tails(np.array([count]))[0]):
                yield some, PairedSubsamples(self._table[:, shared], float(tail), self._key)
