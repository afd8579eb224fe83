"""Arms that are compared only within strata, such as days, and then combined.

A cell is one arm's rewards in one stratum. For two arms whose cells hold n₁ and n₂ rewards, the
stratum has the weight w = n₁n₂/(n₁ + n₂), and each arm's mean is the weighted mean of its cells'.
"""

import math
from dataclasses import dataclass

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.deciding.contrasts.formula import (
    Formula,
    LowerBound,
    Mean,
    Rate,
    allowing_for_a_miss,
    fewest_rewards,
    mover,
    usable_tails,
    welch,
)
from mars_cli.deciding.contrasts.permutation import agrees_within_blocks
from mars_cli.deciding.contrasts.unequal_units import freedom_of, widening
from mars_cli.deciding.contrasts.unpaired import typical_jump
from mars_cli.deciding.evidence import Evidence, dense, some_rows, totals
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.vocabulary import Method

_STEADYING = 5  # about the ones that a cell needs for its own rate to count by half


def stratified(evidence: Evidence, risk: Risk, seed: int) -> Formula:
    if evidence.binary and not evidence.clustered:
        return StratifiedRates(evidence, risk)
    return StratifiedMeans(evidence, risk, seed)


class Stratified(Formula):
    remark = "approximate"

    def __init__(self, evidence: Evidence, risk: Risk) -> None:
        super().__init__(evidence, risk)
        strata = np.zeros_like(evidence.arms) if evidence.strata is None else evidence.strata
        shape = evidence.grid_shape(strata, "strata")
        self.cells = evidence.arms * shape[1] + strata
        self.counts = totals(self.cells, evidence.row_sizes, math.prod(shape)).reshape(shape)
        self.sums = totals(self.cells, evidence.rewards, math.prod(shape)).reshape(shape)
        self.means = self.sums / np.maximum(self.counts, 1)
        common = self.counts.all(axis=0)
        if common.any():  # with two arms, these are the weights of the comparison
            weights = 1 / (1 / self.counts[:, common]).sum(axis=0)
            self.estimates = self.means[:, common] @ weights / weights.sum()

    def weights(self, i: int, j: int) -> Floats:
        one, other = self.counts[i], self.counts[j]
        weights: Floats = one * other / np.maximum(one + other, 1)
        return weights

    def shares(self, i: int, j: int) -> Floats:
        """Return the weights as shares of 1. They are all 0 if the arms share no stratum."""
        weights = self.weights(i, j)
        return weights / weights.sum() if weights.any() else weights

    def size(self, i: int, j: int) -> float:
        """Return 2·Σw, which for equal arms is the rewards that each has, or as many units."""
        units_a_reward = self.evidence.unit_counts[[i, j]].sum() / self.counts[[i, j]].sum()
        return float(2 * self.weights(i, j).sum() * units_a_reward)

    def compared(self, i: int, j: int) -> float:
        shares = self.shares(i, j)
        return math.fsum((shares * self.means[i]).tolist()) if shares.any() else math.nan

    def pairs(self, i: Ints, j: Ints) -> list[tuple[int, int]]:
        return list(zip(i.tolist(), j.tolist(), strict=True))

    def sizes(self, i: Ints, j: Ints) -> Floats:
        return np.array([self.size(*pair) for pair in self.pairs(i, j)])


class StratifiedRates(Stratified):
    """MOVER on the weighted rates, which holds 0 unless Cochran, Mantel and Haenszel agree."""

    method = Method.BINOMIAL

    def lower(self, i: Ints, j: Ints) -> LowerBound:
        sizes = self.sizes(i, j)
        tails = usable_tails(self.risk, sizes, sizes, coarse=True)
        return mover(self._side(i, j), self._side(j, i), tails)

    def confirms(self, i: int, j: int) -> bool:
        from scipy import special

        weights = self.weights(i, j)
        excess = weights @ (self.means[i] - self.means[j])
        variance = weights @ self._variances(self._pooled_rates(i, j), i, j)
        z = -special.ndtri(self.risk.tail(self.size(i, j)))
        return bool(excess > z * math.sqrt(variance))

    def fewest(self, i: int, j: int) -> int:
        return fewest_rewards(self.risk, coarse=True)

    def _side(self, i: Ints, j: Ints) -> Rate:
        rates = np.nan_to_num([self.compared(*pair) for pair in self.pairs(i, j)])
        counts = np.array([self._effective_count(*pair) for pair in self.pairs(i, j)])
        return Rate(ones=np.minimum(rates, 1) * counts, count=counts)

    def _effective_count(self, i: int, j: int) -> float:
        """Return the size of a plain sample whose rate is as precise as arm i's weighted one."""
        shares = self.shares(i, j)
        if not shares.any():
            return 1
        leverage = shares**2 / np.maximum(self.counts[i], 1)
        rates = self._steadied_rates(i, j)
        variance = float(leverage @ self._variances(rates, i, j))
        if variance == 0:
            return float(1 / leverage.sum())
        rate = float(shares @ rates)
        return rate * (1 - rate) / variance

    def _steadied_rates(self, i: int, j: int) -> Floats:
        """Return arm i's rate in each stratum, drawn towards both arms' where its cell is small."""
        pooled = self._pooled_rates(i, j)
        information = self.counts[i] * pooled * (1 - pooled)
        trust = information / (information + _STEADYING)
        rates: Floats = trust * self.means[i] + (1 - trust) * pooled
        return rates

    def _pooled_rates(self, i: int, j: int) -> Floats:
        rates: Floats = (self.sums[i] + self.sums[j]) / np.maximum(self.counts[[i, j]].sum(0), 1)
        return rates

    def _variances(self, rates: Floats, i: int, j: int) -> Floats:
        """Return a reward's variance in each stratum, at rates learnt from these two arms."""
        counts = self.counts[i] + self.counts[j]
        variances: Floats = rates * (1 - rates) * counts / np.maximum(counts - 1, 1)
        return variances


@dataclass(frozen=True)
class _Residuals:
    """One arm's rewards less their cells' means, summed for each unit in each stratum."""

    units: Ints
    strata: Ints
    values: Floats
    units_in_cell: Floats  # by stratum


class StratifiedMeans(Stratified):
    """`skew-t`, from each unit's part in the weighted mean. A unit may span many strata."""

    method = Method.SKEW_T

    def __init__(self, evidence: Evidence, risk: Risk, seed: int) -> None:
        super().__init__(evidence, risk)
        self._seed = seed
        self._jump = typical_jump(evidence)
        self._residuals = [self._residuals_of(arm) for arm in range(evidence.arm_count)]

    def lower(self, i: Ints, j: Ints) -> LowerBound:
        one = self._side(i, j)
        other = self._side(j, i)
        constant = (one.se == 0) & (other.se == 0)
        enough = usable_tails(self.risk, one.size, other.size, constant) > 0
        if self.evidence.binary:
            one = allowing_for_a_miss(one, other)
        return welch(one, other, np.where(enough, self.risk.tails(self.sizes(i, j)), 0))

    def confirms(self, i: int, j: int) -> bool:
        tail = self.risk.tail(self.size(i, j))
        return agrees_within_blocks(self.evidence, i, j, tail, self._seed)

    def fewest(self, i: int, j: int) -> int:
        constant = not self._side(np.array([i, j]), np.array([j, i])).se.any()
        return fewest_rewards(self.risk, constant)

    def _residuals_of(self, arm: int) -> _Residuals:
        evidence = self.evidence
        assert evidence.strata is not None
        rows = evidence.rows_by_arm[arm]
        width = self.counts.shape[1]
        row_units, row_strata = evidence.units_by_arm[arm], evidence.strata[rows]
        entries = dense(row_units * width + row_strata)
        units, strata = row_units[some_rows(entries)], row_strata[some_rows(entries)]
        in_cell = totals(strata, np.ones(len(strata)), width)
        expected = evidence.row_sizes[rows] * self.means[arm, row_strata]
        values = totals(entries, evidence.rewards[rows] - expected)
        values /= np.sqrt(1 - 1 / np.maximum(in_cell, 2))[strata]  # a cell's mean hides that much
        return _Residuals(units, strata, self._beyond_rounding(values, arm), in_cell)

    def _beyond_rounding(self, values: Floats, arm: int) -> Floats:
        is_rounding = np.abs(values).max() <= 1e3 * self.slack(arm, arm)
        return np.zeros(len(values)) if is_rounding else values

    def _lone_residuals(self, i: int, j: int) -> Floats:
        """Return a residual for each of arm i's cells of one unit, whose mean hides all its spread.

        It is the arm's part in how far the gap between the two arms there is from their usual gap.
        """
        shares = self.shares(i, j)
        gaps = self.means[i] - self.means[j]
        own, other = self.counts[i], self.counts[j]
        unseen = np.maximum(own + other, 1) * np.maximum(1 - shares, 1e-9)
        values = own * (gaps - shares @ gaps) * np.sqrt(other / unseen)
        return self._beyond_rounding(np.where(self._residuals[i].units_in_cell == 1, values, 0), i)

    def _side(self, i: Ints, j: Ints) -> Mean:
        mean, se, skew, size, freedom = np.array([self._mean(*p) for p in self.pairs(i, j)]).T
        return Mean(mean=mean, se=se, skew=skew, size=size, freedom=freedom)

    def _mean(self, i: int, j: int) -> tuple[float, float, float, float, float]:
        """Return the fields of `Mean` for arm i, as it is compared with arm j."""
        shares = self.shares(i, j)
        if not shares.any():
            return 0, 0, 0, 1, 1
        residuals = self._residuals[i]
        reward_weights = shares / np.maximum(self.counts[i], 1)
        weights = reward_weights[residuals.strata]
        values = residuals.values + self._lone_residuals(i, j)[residuals.strata]
        parts = totals(residuals.units, weights * values)
        units = int(np.count_nonzero(totals(residuals.units, weights)))

        # What one more paying unit would add, as in `skew-t` without strata.
        rewards_a_unit = self.counts[i].sum() / self.evidence.unit_counts[i]
        allowance = self._jump * rewards_a_unit * math.sqrt(shares @ reward_weights**2)
        se = math.hypot(_norm(parts), allowance)
        # Two lone cells have one difference between them, which between like arms has no skew.
        has_company = (residuals.units_in_cell > 1) | (self._residuals[j].units_in_cell > 1)
        skewed = totals(residuals.units, weights * values * has_company[residuals.strata])
        skew = float(((skewed / se) ** 3).sum()) if se else 0

        leverage = shares * reward_weights  # Satterthwaite's rule, for cells of equal variance
        lone_freedom = np.where(has_company, 1, (1 - shares) / 2)
        cell_freedom = np.maximum(residuals.units_in_cell - 1, np.maximum(lone_freedom, 0.25))
        freedom = leverage.sum() ** 2 / (leverage**2 / cell_freedom).sum()
        if self.evidence.clustered:
            sizes = self.evidence.unit_totals[i][1]
            se *= widening(parts, sizes)
            freedom = min(freedom, freedom_of(sizes))
        return self.compared(i, j), se, skew, units, max(min(freedom, units - 1), 1)


def _norm(values: Floats) -> float:
    """Return √Σx², scaled so that no square vanishes."""
    largest = float(np.abs(values).max())
    return largest * float(np.linalg.norm(values / largest)) if largest else 0
