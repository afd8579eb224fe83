"""What the methods share: one test of mᵢ − r·mⱼ, from which differences and ratios both follow."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.stats.intervals.method import ROUNDING
from mars_cli.stats.sample import Sample

FIRST_LOOK = 8  # rewards an arm


@dataclass(frozen=True)
class Risk:
    """The chance of error that each pair of arms is allowed."""

    error: float
    sequential: bool = False

    def tails(self, counts: Ints) -> Floats:
        """Return the chance on each side, for pairs with that many rewards an arm. 0 is no test."""
        if not self.sequential:
            return np.full(len(counts), self.error / 2)
        share = 3 * np.log(np.maximum(counts, FIRST_LOOK)) ** 2
        return np.where(counts >= FIRST_LOOK, self.error / 2 / share, 0)

    def fewest_pairs(self) -> int:
        """Return how many pairs must all agree for that to show anything."""
        counts = np.arange(1, 200)
        return int(counts[0.5**counts <= self.tails(counts)][0])


class Contrast(NamedTuple):
    """One arm's mean against another's. The ratios are NaN unless both are shown to be above 0."""

    diff: float
    diff_low: float
    diff_high: float
    ratio: float
    ratio_low: float
    ratio_high: float


class Contrasts(ABC):
    """Tests on the pairs of some arms, which `i` and `j` list by number."""

    method: str
    paired = ragged = False  # ragged: pairs of arms share different items

    def __init__(self, samples: Sequence[Sample], risk: Risk) -> None:
        self.samples, self.risk = samples, risk
        self.counts = np.array([sample.count for sample in samples], np.int64)
        self.means = np.array([sample.mean for sample in samples])
        sizes = np.array([np.abs(sample.rewards).max(initial=0) for sample in samples])
        spans = np.array([np.ptp(s.rewards) if len(s.rewards) else 0 for s in samples])
        self._rounding = ROUNDING * sizes + 1e-13 * spans
        self._known: dict[tuple[int, int], Contrast] = {}

    @abstractmethod
    def exceeds(self, i: Ints, j: Ints, ratio: float, shift: Floats) -> Bools:
        """Say where mᵢ − ratio·mⱼ is shown to be above `shift`."""

    @abstractmethod
    def lows(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        """Return the lower bounds of mᵢ − mⱼ and of mᵢ/mⱼ, which is NaN if mⱼ could be 0."""

    def estimate(self, i: int, j: int) -> float:
        """Return mᵢ as it is compared with mⱼ."""
        return float(self.means[i])

    def slack(self, i: Ints | int, j: Ints | int) -> Floats:
        """Return the difference that rounding alone could make."""
        return np.asarray(self._rounding[i] + self._rounding[j])

    def above(self, i: Ints, j: Ints) -> Bools:
        """Say where mᵢ is shown to be above mⱼ."""
        if len(i) <= len(self._known) and all(pair in self._known for pair in _pairs(i, j)):
            return np.array([self._known[pair].diff_low > 0 for pair in _pairs(i, j)], bool)
        return self.exceeds(i, j, 1, self.slack(i, j))

    def against(self, arms: Sequence[int], other: int) -> list[Contrast]:
        """Return each of these arms' contrast with another arm."""
        if new := [arm for arm in arms if (arm, other) not in self._known]:
            i, j = np.array(new + [other] * len(new)), np.array([other] * len(new) + new)
            diffs, ratios = self.lows(i, j)
            diffs = np.where(np.abs(diffs) <= self.slack(i, j), 0, diffs)
            # Rounding must not let a ratio and its difference disagree.
            ratios = np.where((diffs == 0) & (np.abs(ratios - 1) < 1e-9), 1, ratios)
            ratios = np.where(diffs > 0, np.maximum(ratios, 1 + 1e-15), np.clip(ratios, 0, 1))
            for at, pair in enumerate(_pairs(i, j)):
                back = (at + len(new)) % len(i)
                self._known[pair] = self._contrast(*pair, diffs[[at, back]], ratios[[at, back]])
        return [self._known[arm, other] for arm in arms]

    def _contrast(self, i: int, j: int, diffs: Floats, ratios: Floats) -> Contrast:
        one, other = self.estimate(i, j), self.estimate(j, i)
        diff = 0.0 if abs(one - other) <= self.slack(i, j) else one - other
        ends = diff, float(diffs[0]), 0.0 - float(diffs[1])
        if np.isnan(ratios).any() or not min(one, other) > 0:
            return Contrast(*ends, math.nan, math.nan, math.nan)
        low, inverse = ratios.tolist()
        return Contrast(
            *ends, one / other if diff else 1.0, low, 1 / inverse if inverse else math.inf
        )


def _pairs(i: Ints, j: Ints) -> list[tuple[int, int]]:
    return list(zip(i.tolist(), j.tolist(), strict=True))


class Formula(Contrasts):
    """A method with a formula for the lower bound."""

    @abstractmethod
    def lower(self, i: Ints, j: Ints) -> tuple[Callable[[Floats], Floats], Bools]:
        """Return the lower bound of mᵢ − r·mⱼ as a function of r, and where mⱼ is above 0."""

    def exceeds(self, i: Ints, j: Ints, ratio: float, shift: Floats) -> Bools:
        return self.lower(i, j)[0](np.full(len(i), float(ratio))) > shift

    def lows(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        bound, positive = self.lower(i, j)
        diffs = bound(np.ones(len(i)))
        positive = positive & np.isfinite(diffs)
        # Bisect for the logarithm of the largest r that is ruled out, on the side of 1 that fits.
        low, high = np.where(diffs > 0, 0.0, -64.0), np.where(diffs > 0, 64.0, 0.0)
        for _ in range(58 if positive.any() else 0):
            shown = bound(np.exp(middle := (low + high) / 2)) > 0
            low, high = np.where(shown, middle, low), np.where(shown, high, middle)
        return diffs, np.where(positive, np.where(low > -64, np.exp(low), 0), np.nan)
