"""Arms that are independent of one another. Where rows come in units, each unit is one value."""

from collections.abc import Sequence

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.intervals.skew_t import jump, spread
from mars_cli.core.sample import Sample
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
from mars_cli.deciding.contrasts.permutation import is_called_for, shows_higher
from mars_cli.deciding.contrasts.unequal_units import freedom_of, widening
from mars_cli.deciding.evidence import Evidence
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.vocabulary import Method


def unpaired(evidence: Evidence, risk: Risk, seed: int) -> Formula:
    samples = evidence.samples
    if evidence.clustered:
        samples = [Sample(evidence.unit_values(arm)) for arm in range(evidence.arm_count)]
    if evidence.binary and all(sample.binary for sample in samples):
        return Rates(evidence, samples, risk)
    return Means(evidence, samples, risk, seed)


def typical_jump(evidence: Evidence) -> float:
    """Return what one more paying unit would add to an arm's sum, if most units pay nothing."""
    payments = evidence.rewards
    if evidence.clustered:
        payments = np.concatenate([sums / sizes.mean() for sums, sizes in evidence.unit_totals])
    return float(jump(np.sort(payments)[None])[0])


class Rates(Formula):
    method = Method.BINOMIAL
    remark = "approximate"

    def __init__(self, evidence: Evidence, samples: Sequence[Sample], risk: Risk) -> None:
        super().__init__(evidence, risk)
        self._ones = np.array([sample.total for sample in samples])
        self._counts = np.array([sample.count for sample in samples], np.float64)

    def lower(self, i: Ints, j: Ints) -> LowerBound:
        one = Rate(self._ones[i], self._counts[i])
        other = Rate(self._ones[j], self._counts[j])
        return mover(one, other, usable_tails(self.risk, one.count, other.count, coarse=True))

    def fewest(self, i: int, j: int) -> int:
        return fewest_rewards(self.risk, coarse=True)


class Means(Formula):
    method = Method.SKEW_T
    remark = "approximate"

    def __init__(
        self, evidence: Evidence, samples: Sequence[Sample], risk: Risk, seed: int
    ) -> None:
        super().__init__(evidence, risk)
        self._seed = seed
        # Sorted, so that the order of the rows changes neither rounding nor permutations.
        self._values = [np.sort(sample.rewards) for sample in samples]
        self._sizes: Floats = np.array([len(values) for values in self._values], np.float64)
        jumps = np.array([typical_jump(evidence)])
        spreads = [spread(values[None], jumps) for values in self._values]
        self._se = np.concatenate([one.se for one in spreads])
        self._skew = np.concatenate([one.skew for one in spreads])
        self._freedom = np.maximum(self._sizes - 1, 1)
        if evidence.clustered:
            for arm, sample in enumerate(samples):
                sizes = evidence.unit_totals[arm][1]
                self._se[arm] *= widening(sample.rewards - self.estimates[arm], sizes)
                self._freedom[arm] = freedom_of(sizes)

    def lower(self, i: Ints, j: Ints) -> LowerBound:
        one = self._side(i)
        other = self._side(j)
        constant = (one.se == 0) & (other.se == 0)
        if self.evidence.binary:
            one = allowing_for_a_miss(one, other)
        return welch(one, other, usable_tails(self.risk, one.size, other.size, constant))

    def confirms(self, i: int, j: int) -> bool:
        one = self._values[i]
        other = self._values[j]
        tail = self.risk.tail(self.size(i, j))
        if not is_called_for(len(one), len(other), tail):
            return True
        return shows_higher(one, other, tail, self._seed)

    def fewest(self, i: int, j: int) -> int:
        constant = self.size(i, j) > 1 and not self._se[[i, j]].any()
        return fewest_rewards(self.risk, coarse=constant)

    def _side(self, arms: Ints) -> Mean:
        return Mean(
            mean=self.estimates[arms],
            se=self._se[arms],
            skew=self._skew[arms],
            size=self._sizes[arms],
            freedom=self._freedom[arms],
        )
