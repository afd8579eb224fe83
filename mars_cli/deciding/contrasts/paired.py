"""Arms measured on the same keys. Each pair of arms is compared on the keys that both have."""

import math
from collections.abc import Iterator
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.core.sample import Sample, sample_key
from mars_cli.deciding.contrasts.base import Contrasts
from mars_cli.deciding.contrasts.formula import Formula, LowerBound
from mars_cli.deciding.contrasts.permutation import agrees_within_blocks
from mars_cli.deciding.contrasts.saddlepoint import TiltedSubsamples, signs_agree
from mars_cli.deciding.contrasts.shared_subsamples import PairedSubsamples, can_be_drawn
from mars_cli.deciding.evidence import Evidence, renumber, totals
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.vocabulary import Method

Subsamples = PairedSubsamples | TiltedSubsamples


def paired(evidence: Evidence, risk: Risk, seed: int) -> Contrasts:
    if evidence.binary and not evidence.clustered:
        return PairedRates(evidence, risk)
    return PairedMeans(evidence, risk, seed)


class Paired(Contrasts):
    paired = True

    def __init__(self, evidence: Evidence, risk: Risk) -> None:
        super().__init__(evidence, risk)
        self.table = evidence.by_key()
        self.has = ~np.isnan(self.table)

    def shared(self, i: int, j: int) -> Bools:
        both: Bools = self.has[i] & self.has[j]
        return both

    def size(self, i: int, j: int) -> float:
        return float(self.shared(i, j).sum())

    def compared(self, i: int, j: int) -> float:
        return Sample(self.table[i, self.shared(i, j)]).mean

    def fewest(self, i: int, j: int) -> int:
        return self.risk.fewest_pairs()


class PairedRates(Paired, Formula):
    """Bonett and Price's (2012) interval, which holds 0 unless the exact sign test rules it out."""

    method = Method.BINOMIAL
    remark = "approximate, with an exact test for a winner"

    def __init__(self, evidence: Evidence, risk: Risk) -> None:
        super().__init__(evidence, risk)
        has = self.has.astype(np.float64)
        ones = np.nan_to_num(self.table)
        # For each pair of arms, how many keys both have, both have a 1 on, and only the first has.
        self._shared = has @ has.T
        self._both = ones @ ones.T
        self._wins = ones @ has.T - self._both

    def lower(self, i: Ints, j: Ints) -> LowerBound:
        from scipy import special

        count = self._shared[i, j]
        tails = self.risk.tails(count)
        tested = 0.5**count <= tails
        z = -special.ndtri(np.where(tested, tails, 0.25))
        wins = (self._wins[i, j] + 1) / (count + 2)
        losses = (self._wins[j, i] + 1) / (count + 2)
        both = self._both[i, j] / (count + 2)

        def at(r: Floats) -> Floats:
            mean = wins - r * losses + (1 - r) * both
            square = wins + r**2 * losses + (1 - r) ** 2 * both
            low = mean - z * np.sqrt((square - mean**2) / (count + 2))
            return np.where(tested, np.maximum(low, -r), -np.inf)

        return LowerBound(at, positive=self._wins[j, i] + self._both[i, j] > 0)

    def confirms(self, i: int, j: int) -> bool:
        from scipy import special

        wins = self._wins[i, j]
        losses = self._wins[j, i]
        tail = self.risk.tail(self._shared[i, j])
        return bool(wins > 0 and special.betainc(wins, losses + 1, 0.5) <= tail)


class PairedMeans(Paired):
    """MARS's interval on the differences. With units, a sub-sample takes each unit whole."""

    method = Method.TYPICAL_VALUES
    remark = "exact if the differences are symmetric"  # unless a pair's sub-samples are tilted

    def __init__(self, evidence: Evidence, risk: Risk, seed: int) -> None:
        super().__init__(evidence, risk)
        self.seed = seed
        patterns = [row.tobytes() for row in np.packbits(self.has, axis=1)]
        self._pattern_of_gaps = np.unique(patterns, return_inverse=True)[1]
        self._unit_of_key = evidence.unit_of_key() if evidence.clustered else None

    def size(self, i: int, j: int) -> float:
        if self._unit_of_key is None:
            return super().size(i, j)
        return float(len(np.unique(self._unit_of_key[self.shared(i, j)])))

    def may_exceed(self, i: Ints, j: Ints, ratio: float, shift: Floats) -> Bools:
        shown = np.zeros(len(i), bool)
        for some, subsamples in self._sweeps(i, j):
            shown[some] = subsamples.exceed(i[some], j[some], ratio, shift[some])
        return shown

    def lows(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        diffs = np.full(len(i), -math.inf)
        ratios = np.full(len(i), math.nan)
        for some, subsamples in self._sweeps(i, j):
            diffs[some], ratios[some] = subsamples.lows(i[some], j[some])
        if self.evidence.binary:
            for pair in np.flatnonzero(np.isfinite(diffs)):
                diff, ratio = self._lows_if_all_agreed(int(i[pair]), int(j[pair]))
                diffs[pair] = min(diffs[pair], diff)
                ratios[pair] = np.minimum(ratios[pair], ratio)
        return diffs, ratios

    def confirms(self, i: int, j: int) -> bool:
        size = self.size(i, j)
        tail = self.risk.tail(size)
        if not can_be_drawn(int(size), tail):
            means, weights = self.unit_means(self.shared(i, j))
            if not signs_agree((means[i] - means[j]) * weights, tail):
                return False
        # An average of many repeats is less skewed than one of few, so differences are skewed.
        repeats = self.evidence.repeats
        return repeats is None or agrees_within_blocks(repeats, i, j, tail, self.seed)

    def _lows_if_all_agreed(self, i: int, j: int) -> tuple[float, float]:
        """0/1 rewards in units are at least as uncertain as pairs that never differed would be."""
        units = self.size(i, j)
        reach = -NormalDist().inv_cdf(self.risk.tail(units)) * math.sqrt(2) / (units + 2)
        least = self.compared(i, j) - reach
        other = self.compared(j, i)
        return least - other, least / other if other else math.nan

    def _sweeps(self, i: Ints, j: Ints) -> Iterator[tuple[Ints, Subsamples]]:
        """Yield each set of pairs that has enough keys in common, with its sub-samples."""
        for some in self._sharing_the_same_keys(i, j):
            one, other = int(i[some[0]]), int(j[some[0]])
            size = self.size(one, other)
            tail = self.risk.tail(size)
            if 0.5**size <= tail:
                yield some, _subsamples(self, self.shared(one, other).tobytes(), tail)

    def _sharing_the_same_keys(self, i: Ints, j: Ints) -> list[Ints]:
        first = np.minimum(self._pattern_of_gaps[i], self._pattern_of_gaps[j])
        second = np.maximum(self._pattern_of_gaps[i], self._pattern_of_gaps[j])
        kinds = first * len(self.has) + second
        by_keys: dict[bytes, list[Ints]] = {}
        for kind in np.unique(kinds):
            some = np.flatnonzero(kinds == kind)
            keys = np.packbits(self.shared(i[some[0]], j[some[0]])).tobytes()
            by_keys.setdefault(keys, []).append(some)
        return [np.concatenate(parts) for parts in by_keys.values()]

    def unit_means(self, keys: Bools) -> tuple[Floats, Floats]:
        """Return each arm's mean in each unit of these keys, and how many keys each unit has."""
        table = self.table[:, keys]
        if self._unit_of_key is None:
            return table, np.ones(table.shape[1])
        units = renumber(self._unit_of_key[keys])
        sizes = totals(units, np.ones(len(units)))
        return np.array([totals(units, row) / sizes for row in table]), sizes


@lru_cache(1)  # many arms ask for the same ones again and again
def _subsamples(method: PairedMeans, keys: bytes, tail: float) -> Subsamples:
    means, weights = method.unit_means(np.frombuffer(keys, bool))
    if can_be_drawn(len(weights), tail):
        return PairedSubsamples(means, tail, weights, sample_key(method.seed))
    method.remark = "approximate at so high a level, with an exact test for a winner"
    return TiltedSubsamples(means, tail, weights)
