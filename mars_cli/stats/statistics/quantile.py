"""The median and the other percentiles, with intervals between order statistics."""

import math
import re
from bisect import bisect_right
from dataclasses import dataclass
from typing import Self

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.errors import InputError
from mars_cli.stats.contrasts.base import Contrasts
from mars_cli.stats.contrasts.paired import Paired
from mars_cli.stats.evidence import Evidence, totals
from mars_cli.stats.intervals.skew_t import FEWEST
from mars_cli.stats.risk import FIRST_LOOK, Risk
from mars_cli.stats.statistics.statistic import Statistic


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

    def contrasts(self, evidence: Evidence, risk: Risk, seed: int) -> Contrasts:
        if evidence.counts is not None:
            raise InputError(
                f"counts of 0/1 rewards have a rate, and no {self.name}. Compare their mean."
            )
        if evidence.strata is not None:
            raise InputError(
                f"--strata has no sound method for the {self.name}. Compare the mean, or give "
                "--by to compare each stratum apart."
            )
        if evidence.pairs is None or self.share != 0.5:
            return Quantiles(evidence, risk, self.share)
        if evidence.clustered:
            raise InputError(
                "--unit with pairs has no sound method for the median. Compare the mean, or pair "
                "by the units, which averages each."
            )
        return PairedMedians(evidence, risk)


class Quantiles(Contrasts):
    """The least and the greatest difference between two arms' quantiles that the data allow.

    If i of an arm's n rewards are below its true quantile q, that costs h(i) = 2n·kl(i/n, q), less
    its least value. A pair of places is allowed while the two costs sum to at most z².
    """

    method = "order-statistics"
    remark = "approximate"

    def __init__(self, evidence: Evidence, risk: Risk, share: float) -> None:
        super().__init__(evidence, risk)
        self._share = share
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
        """Search for the size at which all the rewards can no longer be on one side."""
        effect = max(self._design_effect(i), self._design_effect(j))
        rewards_a_unit = self.evidence.samples[i].count / max(self.evidence.unit_counts[i], 1)
        size = FIRST_LOOK if self.risk.sequential else FEWEST
        while True:
            count = max(round(size * rewards_a_unit), size)
            centre = math.floor(count * self._share)
            costs = _divergences(np.array([0, count, centre, centre + 1]), count, self._share)
            if (costs[:2].min() - costs[2:].min()) / effect > self._budget(size):
                return size
            size += 1 + size // 1000

    def _low(self, i: int, j: int) -> tuple[float, float]:
        size = self.size(i, j)
        if size < FEWEST or not self.risk.tail(size):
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

    method = "sign-test"
    remark = "exact for the median of the differences"

    def __init__(self, evidence: Evidence, risk: Risk) -> None:
        super().__init__(evidence, risk)
        self.estimates = np.array([_quantile(sample.rewards, 0.5) for sample in evidence.samples])

    def compared(self, i: int, j: int) -> float:
        return _quantile(self.table[i, self.shared(i, j)], 0.5)

    def point(self, i: int, j: int) -> tuple[float, float]:
        diffs, ratios = self._sorted_pairs(i, j)
        return _quantile(diffs, 0.5), math.exp(_quantile(np.log(ratios), 0.5))

    def lows(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        pairs = zip(i.tolist(), j.tolist(), strict=True)
        diffs, ratios = np.array([self._low(one, other) for one, other in pairs]).T
        return diffs, ratios

    def _low(self, i: int, j: int) -> tuple[float, float]:
        diffs, ratios = self._sorted_pairs(i, j)
        rank = _sign_test_rank(len(diffs), self.risk.tail(len(diffs)))
        if not rank:
            return -math.inf, math.nan
        return float(diffs[rank - 1]), float(ratios[rank - 1]) if len(ratios) else math.nan

    def _sorted_pairs(self, i: int, j: int) -> tuple[Floats, Floats]:
        """Return the differences and the ratios. There are no ratios unless all are above 0."""
        one, other = self.table[[i, j]][:, self.shared(i, j)]
        positive = (one > 0).all() and (other > 0).all()
        return np.sort(one - other), np.sort(one / other) if positive else np.zeros(0)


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
