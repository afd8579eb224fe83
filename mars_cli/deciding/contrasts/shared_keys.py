"""Arms whose gap differs between the values of a key that they share, such as a question."""

import math

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.deciding.contrasts.base import Contrasts
from mars_cli.deciding.contrasts.formula import Formula, LowerBound
from mars_cli.deciding.contrasts.unequal_units import freedom_of
from mars_cli.deciding.evidence import Evidence, totals
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.vocabulary import Method


class SharedKeys(Formula):
    """The plain method's estimates, with a standard error that takes each key whole.

    With equal keys it is the paired t interval on their means. The evidence has them as units.
    """

    method = Method.SKEW_T
    remark = "approximate"

    def __init__(self, evidence: Evidence, risk: Risk, plain: Contrasts) -> None:
        super().__init__(evidence, risk)
        assert evidence.units is not None
        self._plain = plain
        shape = evidence.grid_shape(evidence.units, "values of a column")
        cells = evidence.arms * shape[1] + evidence.units
        sizes = totals(cells, evidence.row_sizes, math.prod(shape)).reshape(shape)
        sums = totals(cells, evidence.deviations(evidence.rewards), sizes.size).reshape(shape)
        # Each key's part in the error of each arm's mean, as leaving that key out would show it.
        others = np.maximum(sizes.sum(axis=1, keepdims=True) - sizes, 1)
        parts = sums / others * math.sqrt(1 - 1 / shape[1])
        self._covariances = parts @ parts.T
        self._freedom = np.array([freedom_of(row) for row in sizes])

    def compared(self, i: int, j: int) -> float:
        return self._plain.compared(i, j)

    def fewest(self, i: int, j: int) -> int:
        return 2

    def lower(self, i: Ints, j: Ints) -> LowerBound:
        from scipy import special

        pairs = list(zip(i.tolist(), j.tolist(), strict=True))
        one = np.array([self.compared(first, second) for first, second in pairs])
        other = np.array([self.compared(second, first) for first, second in pairs])
        reach = -special.stdtrit(np.minimum(self._freedom[i], self._freedom[j]), self.risk.tail(1))
        own, shared, others = (self._covariances[a, b] for a, b in ((i, i), (i, j), (j, j)))

        def at(r: Floats) -> Floats:
            variance = np.maximum(own - 2 * r * shared + r**2 * others, 0)
            lows: Floats = one - r * other - reach * np.sqrt(variance)
            return np.where(np.isnan(lows), -np.inf, lows)

        return LowerBound(at, positive=other > 0)
