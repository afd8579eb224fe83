"""The median and the other percentiles, with intervals between order statistics."""

import math
import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.intervals.skew_t import FEWEST
from mars_cli.deciding.contrasts.base import Contrasts
from mars_cli.deciding.contrasts.paired import Paired
from mars_cli.deciding.evidence import Evidence, has_several, totals
from mars_cli.deciding.risk import FIRST_LOOK, Risk
from mars_cli.deciding.statistics.statistic import Statistic
from mars_cli.deciding.vocabulary import Method
from mars_cli.errors import InputError

_UNITS_IN_THE_TAIL = 1.5  # so a median takes 3 units, a p95 30 and a p99 150


@dataclass(frozen=True)
class Quantile(Statistic):
    spellings = "median, or a percentile above 0 and below 100, such as p95 or p99.9"
    share: float = 0.5

    @classmethod
    def named(cls, name: str) -> Self | None:
        if name == "median":
            return cls(name)
        if re.fullmatch(r"p[0-9]{1,2}(\.[0-9]{1,6})?", name) and float(name[1:]) > 0:
            return cls(name, float(name[1:]) / 100)
        return None

    def of(self, rewards: Floats) -> float:
        return _quantile(rewards, self.share)

    def contrasts(self, evidence: Evidence, risk: Risk, seed: int) -> Contrasts:
        if (evidence.repeats or evidence).counts is not None:
            raise InputError(f"counts and summaries give no {self.name}. Compare their mean.")
        if evidence.strata is not None:
            raise InputError(
                f"--strata has no sound method for the {self.name}. Compare the mean, or give "
                "--by to compare each stratum apart."
            )
        if evidence.pairs is None:
            return Quantiles(evidence, risk, self.share)
        if self.share != 0.5:
            return Quantiles(_without_pairs(evidence), risk, self.share)
        if evidence.clustered:
            raise InputError(
                "--unit with pairs has no sound method for the median. Compare the mean, or pair "
                "by the units, which averages each."
            )
        if evidence.repeats is not None and _are_unequal(evidence.repeats):
            raise InputError(
                "--pair-by has no sound method for the median if one arm repeats a key more often "
                "than another. Compare the mean, or give that column to --unit instead."
            )
        return PairedMedians(evidence, risk)


def _without_pairs(evidence: Evidence) -> Evidence:
    """Averaging a key's repeats would hide the tail, so take them one by one, as a unit."""
    repeats = evidence.repeats
    if repeats is None:
        return evidence
    return replace(repeats, units=repeats.pairs if repeats.units is None else repeats.units)


def _are_unequal(repeats: Evidence) -> bool:
    assert repeats.pairs is not None
    cells, sizes = np.unique(repeats.pairs * repeats.arm_count + repeats.arms, return_counts=True)
    return bool(has_several(sizes, cells // repeats.arm_count).any())


class Quantiles(Contrasts):
    """The least and the greatest difference between two arms' quantiles that the data allow.

    If i of an arm's n rewards are below its true quantile q, that costs h(i) = 2n·kl(i/n, q), less
    its least value. A pair of places is allowed while the two costs sum to at most z².
    """

    method = Method.ORDER_STATISTICS
    remark = "approximate"

    def __init__(self, evidence: Evidence, risk: Risk, share: float) -> None:
        super().__init__(evidence, risk)
        self._share = share
        # A tail may lie in a few rare units, which an arm shows nothing of until it meets one.
        enough_to_meet_one = math.ceil(_UNITS_IN_THE_TAIL / min(share, 1 - share) - 1e-6)
        self._fewest_units = enough_to_meet_one if evidence.clustered else FEWEST
        ordered = [np.sort(sample.rewards) for sample in evidence.samples]
        self.estimates = np.array([_quantile(rewards, share) for rewards in ordered])
        self._padded = [np.concatenate([[-np.inf], rewards, [np.inf]]) for rewards in ordered]
        self._costs = [
            _costs(len(rewards), share) / self._design_effect(arm)
            for arm, rewards in enumerate(ordered)
        ]

    def lows(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        pairs = zip(i.tolist(), j.tolist(), strict=True)
        diffs, ratios = np.array([self._low(one, other) for one, other in pairs]).T
        return diffs, ratios

    def fewest(self, i: int, j: int) -> int:
        if self.evidence.clustered and self.size(i, j) < self._fewest_units:
            return self._fewest_units
        size = FIRST_LOOK if self.risk.sequential else FEWEST
        while not self._can_bound(size):
            size += 1 + size // 1000
        return size

    def _can_bound(self, size: int) -> bool:
        """Say whether so many independent rewards could not all be on one side of the quantile."""
        centre = math.floor(size * self._share)
        costs = _divergences(np.array([0, size, centre, centre + 1]), size, self._share)
        return bool(costs[:2].min() - costs[2:].min() > self._budget(size))

    def _low(self, i: int, j: int) -> tuple[float, float]:
        size = int(self.size(i, j))
        if size < self._fewest_units or not self.risk.tail(size):
            return -math.inf, math.nan
        budget = self._budget(size)
        costs, other_costs = self._costs[i], self._costs[j]
        places = np.flatnonzero(costs <= budget)
        centre = int(other_costs.argmin())
        # For each place in arm i, the rest of the budget takes arm j as high as it can go.
        beyond = centre + np.searchsorted(other_costs[centre:], budget - costs[places], "right")
        lowest = self._padded[i][places]
        highest = self._padded[j][beyond]
        diff = float((lowest - highest).min())
        other_lowest = self._padded[j][(other_costs <= budget).argmax()]
        if other_lowest <= 0:
            return diff, math.nan
        return diff, float((np.maximum(lowest, 0) / highest).min())

    def _budget(self, size: float) -> float:
        """Return z², or Student's t² where a few units must show how alike their rewards are."""
        from scipy import special

        tail = self.risk.tail(size)
        if self.evidence.clustered:
            return float(special.stdtrit(2 * (size - 1), tail) ** 2)
        return float(special.ndtri(tail) ** 2)

    def _design_effect(self, arm: int) -> float:
        """Return how many of an arm's rewards say as much as one independent reward would.

        Resampling whole units would give the count below a threshold this many times the variance.
        A tail has few rewards to judge by, so the median is tried as a threshold too.
        """
        if not self.evidence.clustered or self.evidence.unit_counts[arm] < 2:
            return 1
        rewards = self.evidence.samples[arm].rewards
        units = self.evidence.units_by_arm[arm]
        count = int(self.evidence.unit_counts[arm])
        effects = [1.0]
        for threshold in (self.estimates[arm], np.median(rewards)):
            sides = np.sign(rewards - threshold)
            sides -= sides.mean()
            if not sides.any():  # nothing shows that a unit's rewards are not all one
                return len(rewards) / count
            by_unit = totals(units, sides)
            effects.append(float(by_unit @ by_unit / (sides @ sides)) * count / (count - 1))
        return max(effects)


class PairedMedians(Paired):
    """The median of the pairs' differences, and of their ratios, by the exact sign test."""

    method = Method.SIGN_TEST
    remark = "exact for the median of the differences"

    def __init__(self, evidence: Evidence, risk: Risk) -> None:
        super().__init__(evidence, risk)
        self.estimates = np.array([_quantile(sample.rewards, 0.5) for sample in evidence.samples])

    def compared(self, i: int, j: int) -> float:
        return _quantile(self.table[i, self.shared(i, j)], 0.5)

    def point(self, i: int, j: int) -> tuple[float, float]:
        one, other = self._shared_rewards(i, j)
        if not len(one):
            return math.nan, math.nan
        ratios = _sorted_ratios(one, other)
        lower, upper = ratios[[(len(one) - 1) // 2, len(one) // 2]].tolist()
        ratio = math.sqrt(lower * upper) if lower > 0 and upper < math.inf else math.nan
        return _quantile(one - other, 0.5), ratio

    def lows(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        pairs = zip(i.tolist(), j.tolist(), strict=True)
        diffs, ratios = np.array([self._low(one, other) for one, other in pairs]).T
        return diffs, ratios

    def _low(self, i: int, j: int) -> tuple[float, float]:
        one, other = self._shared_rewards(i, j)
        rank = _sign_test_rank(len(one), self.risk.tail(len(one)))
        if not rank:
            return -math.inf, math.nan
        other_is_positive = np.sort(other)[rank - 1] > 0
        ratio = _sorted_ratios(one, other)[rank - 1] if other_is_positive else math.nan
        return float(np.sort(one - other)[rank - 1]), float(ratio)

    def _shared_rewards(self, i: int, j: int) -> tuple[Floats, Floats]:
        shared = self.shared(i, j)
        return self.table[i, shared], self.table[j, shared]


def _sorted_ratios(one: Floats, other: Floats) -> Floats:
    """0 over 0 counts as 1. If any reward is below 0, all are NaN."""
    if min(one.min(), other.min()) < 0:
        return np.full(len(one), np.nan)
    over_zero = np.where(one > 0, np.inf, 1)
    return np.sort(np.divide(one, other, out=over_zero, where=other > 0))


def _sign_test_rank(count: int, tail: float) -> int:
    """Return the largest k for which under k heads in `count` tosses has at most that chance."""
    from scipy import special

    return bisect_right(range(count), tail, key=lambda heads: special.bdtr(heads, count, 0.5))


def _quantile(values: Floats, share: float) -> float:
    return float(np.quantile(values, share)) if len(values) else math.nan


def _costs(count: int, share: float) -> Floats:
    """Return h(i) for i from 0 to `count`."""
    costs = _divergences(np.arange(count + 1), count, share)
    least: float = costs.min()
    return costs - least


def _divergences(below: Ints, count: int, share: float) -> Floats:
    """Return 2n·kl(i/n, q)."""
    from scipy import special

    lower = special.rel_entr(below, count * share)
    upper = special.rel_entr(count - below, count * (1 - share))
    return np.asarray(2 * (lower + upper))
