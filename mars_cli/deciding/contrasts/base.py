"""What the methods share: from lower bounds to each pair's difference and ratio."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.core.intervals.method import ROUNDING
from mars_cli.deciding.evidence import Evidence
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.vocabulary import Method, Verdict

Pair = tuple[int, int]


@dataclass(frozen=True)
class Contrast:
    """One arm against another. The ratios are NaN unless both arms are shown to be above 0."""

    diff: float
    diff_low: float
    diff_high: float
    ratio: float = math.nan
    ratio_low: float = math.nan
    ratio_high: float = math.nan

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.diff_low) and math.isfinite(self.diff_high)

    @property
    def width(self) -> float:
        return self.diff_high - self.diff_low

    @property
    def is_blank(self) -> bool:
        return math.isinf(self.diff_low) and math.isinf(self.diff_high)

    def covering(self, other: "Contrast") -> "Contrast":
        """Return it with its intervals stretched to hold another's."""
        low, high = min(self.diff_low, other.diff_low), max(self.diff_high, other.diff_high)
        if math.isnan(self.ratio) or math.isnan(other.ratio):
            return Contrast(self.diff, low, high)
        ratio_low = min(self.ratio_low, other.ratio_low)
        ratio_high = max(self.ratio_high, other.ratio_high)
        return Contrast(self.diff, low, high, self.ratio, ratio_low, ratio_high)

    def verdict(self, minimize: bool) -> Verdict:
        if self.diff_low <= 0 <= self.diff_high:
            return Verdict.UNCLEAR
        higher = self.diff_low > 0
        return Verdict.WORSE if higher == minimize else Verdict.BETTER


class Contrasts(ABC):
    """Compares some arms by one statistic, whose true value for arm i is written mᵢ.

    The arrays `i` and `j` list pairs of arms by number. A method must define `lows` and `fewest`.
    """

    method: Method
    remark: str  # how far it can be trusted, in a few words
    paired = False

    def __init__(self, evidence: Evidence, risk: Risk) -> None:
        self.evidence = evidence
        self.risk = risk
        self.estimates: Floats = np.array([sample.mean for sample in evidence.samples])
        self._rounding = _rounding(evidence)
        self._known: dict[Pair, Contrast] = {}

    @abstractmethod
    def lows(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        """Return the lower bounds of mᵢ − mⱼ and of mᵢ/mⱼ, which is NaN if mⱼ could be 0."""

    @abstractmethod
    def fewest(self, i: int, j: int) -> int:
        """Return the size that this pair needs to have an interval."""

    def size(self, i: int, j: int) -> float:
        """Return the independent rewards, units or pairs an arm by which this pair is judged."""
        return float(self.evidence.unit_counts[[i, j]].min())

    def compared(self, i: int, j: int) -> float:
        """Return the estimate of mᵢ that is compared with arm j."""
        return float(self.estimates[i])

    def point(self, i: int, j: int) -> tuple[float, float]:
        """Return the estimates of mᵢ − mⱼ and of mᵢ/mⱼ."""
        one = self.compared(i, j)
        other = self.compared(j, i)
        return one - other, one / other if min(one, other) > 0 else math.nan

    def confirms(self, i: int, j: int) -> bool:
        """Say whether a second test agrees that mᵢ > mⱼ. If not, the interval is stretched to 0."""
        return True

    def may_exceed(self, i: Ints, j: Ints, ratio: float, shift: Floats) -> Bools:
        """Rule out, more cheaply than `lows` can, that mᵢ − ratio·mⱼ is shown above `shift`."""
        return np.ones(len(i), bool)

    def slack(self, i: Ints | int, j: Ints | int) -> Floats:
        """Return the difference that rounding alone could make."""
        return np.asarray(self._rounding[i] + self._rounding[j])

    def between(self, pairs: Sequence[Pair]) -> list[Contrast]:
        """Return the first arm of each pair against the second. Many at once cost less."""
        new = [pair for pair in pairs if pair not in self._known]
        if new:
            both_ways = new + [(j, i) for i, j in new]
            lows = dict(zip(both_ways, self._tidy_lows(both_ways), strict=True))
            for i, j in both_ways:
                self._known[i, j] = self._contrast(i, j, lows[i, j], lows[j, i])
        return [self._known[pair] for pair in pairs]

    def _tidy_lows(self, pairs: list[Pair]) -> list[tuple[float, float]]:
        """Return `lows`, with rounding kept from showing a difference or contradicting one."""
        i, j = np.array(pairs).T
        diffs, ratios = self.lows(i, j)
        diffs = np.where(np.abs(diffs) <= self.slack(i, j), 0, diffs)
        for shown in np.flatnonzero(diffs > 0):
            if not self.confirms(*pairs[shown]):
                diffs[shown] = 0
        ratios = np.where((diffs == 0) & (np.abs(ratios - 1) < 1e-9), 1, ratios)
        ratios = np.where(diffs > 0, np.maximum(ratios, 1 + 1e-15), np.clip(ratios, 0, 1))
        return list(zip(diffs.tolist(), ratios.tolist(), strict=True))

    def _contrast(
        self, i: int, j: int, lows: tuple[float, float], reverse_lows: tuple[float, float]
    ) -> Contrast:
        """Join the bounds from both sides, and stretch them if need be to hold the estimate."""
        diff, ratio = self.point(i, j)
        if abs(diff) <= self.slack(i, j):
            diff = 0.0
            ratio = 1.0 if ratio > 0 else math.nan
        diff_low, ratio_low = lows
        reverse_diff, reverse_ratio = reverse_lows
        diff_high = 0.0 - reverse_diff
        if not math.isnan(diff):
            diff_low = min(diff_low, diff)
            diff_high = max(diff_high, diff)
        if math.isnan(ratio) or math.isnan(ratio_low) or math.isnan(reverse_ratio):
            return Contrast(diff, diff_low, diff_high)
        ratio_high = 1 / reverse_ratio if reverse_ratio else math.inf
        return Contrast(
            diff, diff_low, diff_high, ratio, min(ratio_low, ratio), max(ratio_high, ratio)
        )


def _rounding(evidence: Evidence) -> Floats:
    """Return how far rounding could move each arm's estimate."""
    found = np.zeros(evidence.arm_count)
    for arm, sample in enumerate(evidence.samples):
        if not sample.count:
            continue
        if sample.binary:  # ones are counted, so even a tiny rate has all its digits
            found[arm] = 8 * ROUNDING * sample.mean
        else:
            found[arm] = ROUNDING * np.abs(sample.rewards).max() + 1e-13 * np.ptp(sample.rewards)
    return found
