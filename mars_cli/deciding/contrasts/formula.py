"""Methods with a formula for the lower bound of mᵢ − r·mⱼ, which gives differences and ratios."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.core.intervals.binomial import beta_bounds
from mars_cli.core.intervals.skew_t import FEWEST, reach
from mars_cli.deciding.contrasts.base import Contrasts
from mars_cli.deciding.risk import Risk

_WIDEST = 64.0  # the logarithm of the largest ratio that is searched for
_LEEWAY = 1.05
_ANY_TAIL = 0.25  # stands in where there is no test, to keep the arithmetic finite


@dataclass(frozen=True)
class LowerBound:
    """The bounds of some pairs of arms."""

    at: Callable[[Floats], Floats]  # of mᵢ − r·mⱼ, given each pair's r
    positive: Bools  # where mⱼ is shown to be above 0


class Formula(Contrasts):
    @abstractmethod
    def lower(self, i: Ints, j: Ints) -> LowerBound: ...

    def may_exceed(self, i: Ints, j: Ints, ratio: float, shift: Floats) -> Bools:
        return self.lower(i, j).at(np.full(len(i), float(ratio))) > shift

    def lows(self, i: Ints, j: Ints) -> tuple[Floats, Floats]:
        bound = self.lower(i, j)
        diffs = bound.at(np.ones(len(i)))
        has_ratio = bound.positive & np.isfinite(diffs)
        if not has_ratio.any():
            return diffs, np.full(len(i), np.nan)
        return diffs, np.where(has_ratio, _largest_ratio_ruled_out(bound, diffs > 0), np.nan)


def _largest_ratio_ruled_out(bound: LowerBound, above_one: Bools) -> Floats:
    """Bisect for its logarithm, on the side of 1 that the difference has shown."""
    low = np.where(above_one, 0.0, -_WIDEST)
    high = np.where(above_one, _WIDEST, 0.0)
    for _ in range(58):
        middle = (low + high) / 2
        ruled_out = bound.at(np.exp(middle)) > 0
        low = np.where(ruled_out, middle, low)
        high = np.where(ruled_out, high, middle)
    return np.where(low > -_WIDEST, np.exp(low), 0)


def usable_tails(risk: Risk, one: Floats, other: Floats, coarse: Bools | bool) -> Floats:
    """Return the tail for each pair of these sizes, or 0 where it has too few rewards.

    `coarse` rewards show no more than their order, so there must be enough ways to order them.
    """
    fewer = np.minimum(one, other)
    tails = risk.tails(fewer)
    too_coarse = coarse & (_chance_of_one_order(one, other) > tails)
    return np.where((fewer < FEWEST) | too_coarse, 0, tails)


def fewest_rewards(risk: Risk, coarse: bool) -> int:
    """Return the least equal size at which `usable_tails` allows a test."""
    sizes = np.arange(1.0, 200)
    return int(sizes[usable_tails(risk, sizes, sizes, coarse) > 0][0])


def _chance_of_one_order(one: Floats, other: Floats) -> Floats:
    """Return 1/C(n₁ + n₂, n₁)."""
    from scipy import special  # here, as it would double the start-up of every worker

    return np.asarray(np.exp(special.betaln(one + 1, other + 1)) * (one + other + 1))


@dataclass(frozen=True)
class Rate:
    """One side of some pairs of arms whose rewards are 0 or 1."""

    ones: Floats
    count: Floats


def mover(one: Rate, other: Rate, tails: Floats) -> LowerBound:
    """Combine the arms' Jeffreys intervals by MOVER (Zou and Donner 2008)."""
    tested = tails > 0
    tails = np.where(tested, tails, _ANY_TAIL)
    rate = one.ones / one.count
    other_rate = other.ones / other.count
    below = rate - beta_bounds(one.ones, one.count, tails, prior=0.5)[0]
    above = beta_bounds(other.ones, other.count, tails, prior=0.5)[1] - other_rate

    def at(r: Floats) -> Floats:
        return np.where(tested, rate - r * other_rate - np.hypot(below, r * above), -np.inf)

    return LowerBound(at, positive=other.ones > 0)


@dataclass(frozen=True)
class Mean:
    """One side of some pairs of arms."""

    mean: Floats
    se: Floats
    skew: Floats  # of the mean, and not of a reward
    size: Floats
    freedom: Floats

    def se_beside(self, other: "Mean") -> Floats:
        """An arm that has not varied yet is taken to be as noisy as the other."""
        return np.where(self.se > 0, self.se, other.se * np.sqrt(other.size / self.size))


def allowing_for_a_miss(one: Mean, other: Mean) -> Mean:
    """For 0/1 rewards: if neither arm has varied, one more unit might still go the other way."""
    constant = (one.se == 0) & (other.se == 0)
    return replace(one, se=np.where(constant, 1 / one.size, one.se))


def welch(one: Mean, other: Mean, tails: Floats) -> LowerBound:
    """Apply `skew-t` to the contrast, with Welch's degrees of freedom."""
    tested = tails > 0
    tails = np.where(tested, tails, _ANY_TAIL)
    se = one.se_beside(other)
    other_se = other.se_beside(one)

    def standard_errors(r: Floats) -> Floats:
        total = np.hypot(se, r * other_se)
        part = np.divide(se, total, out=np.ones(len(r)), where=total > 0)
        other_part = np.divide(r * other_se, total, out=np.ones(len(r)), where=total > 0)
        freedom = 1 / (part**4 / one.freedom + other_part**4 / other.freedom)
        return reach(one.skew * part**3 - other.skew * other_part**3, freedom, tails)

    # Far from the estimate, one arm's few degrees of freedom and skew would take a ratio's ends far
    # from its difference's.
    ones = np.ones(len(se))
    both_positive = (one.mean > 0) & (other.mean > 0)
    estimate = np.divide(one.mean, other.mean, out=ones.copy(), where=both_positive)
    most = _LEEWAY * np.maximum(standard_errors(ones), standard_errors(estimate))

    def at(r: Floats) -> Floats:
        width = np.hypot(se, r * other_se) * np.minimum(standard_errors(r), most)
        return np.where(tested, one.mean - r * other.mean - width, -np.inf)

    return LowerBound(at, positive=other.mean > other_se * reach(other.skew, other.freedom, tails))
