"""Arms whose rewards are independent of one another."""

from collections.abc import Callable, Sequence

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.stats.contrasts.base import Formula, Risk
from mars_cli.stats.intervals.binomial import beta_bounds
from mars_cli.stats.intervals.skew_t import FEWEST, jump, reach, spread
from mars_cli.stats.sample import Sample


def unpaired(samples: Sequence[Sample], risk: Risk) -> Formula:
    return (Rates if all(sample.binary for sample in samples) else Means)(samples, risk)


def _tails(risk: Risk, one: Ints, other: Ints, coarse: Bools | bool) -> tuple[Floats, Bools]:
    """Return each pair's tail, and whether it has enough rewards.

    `coarse` rewards show no more than their order, so there must be enough ways to order them.
    """
    from scipy import special  # here, as it would double the start-up of every worker

    tails = risk.tails(fewer := np.minimum(one, other))
    chance = np.exp(special.betaln(one + 1, other + 1)) * (one + other + 1)  # 1/C(n₁ + n₂, n₁)
    enough = (fewer >= FEWEST) & (tails > 0) & ~(coarse & (chance > tails))
    return np.where(enough, tails, 0.25), enough


class Rates(Formula):
    """Each arm's Jeffreys interval, combined by MOVER (Zou and Donner 2008)."""

    method = "binomial"

    def lower(self, i: Ints, j: Ints) -> tuple[Callable[[Floats], Floats], Bools]:
        counts, means = self.counts, self.means
        ones = np.array([sample.total for sample in self.samples])
        tails, enough = _tails(self.risk, counts[i], counts[j], True)
        below = means[i] - beta_bounds(ones[i], counts[i], tails, 0.5)[0]
        above = beta_bounds(ones[j], counts[j], tails, 0.5)[1] - means[j]

        def bound(r: Floats) -> Floats:
            return np.where(enough, means[i] - r * means[j] - np.hypot(below, r * above), -np.inf)

        return bound, ones[j] > 0


class Means(Formula):
    """`skew-t` on the contrast, with Welch's degrees of freedom."""

    method = "skew-t"

    def __init__(self, samples: Sequence[Sample], risk: Risk) -> None:
        super().__init__(samples, risk)
        ordered = [np.sort(sample.rewards) for sample in samples]  # so that order rounds nothing
        jumps = jump(np.sort(np.concatenate(ordered))[None])
        self._se, self._skew = np.hstack([spread(rewards[None], jumps) for rewards in ordered])

    def lower(self, i: Ints, j: Ints) -> tuple[Callable[[Floats], Floats], Bools]:
        counts, means, se, skew = self.counts, self.means, self._se, self._skew
        constant = (se[i] == 0) & (se[j] == 0)
        tails, enough = _tails(self.risk, counts[i], counts[j], constant)
        # An arm that has not varied yet is taken to be as noisy as the other.
        one = np.where(se[i] > 0, se[i], se[j] * np.sqrt(counts[j] / counts[i]))
        other = np.where(se[j] > 0, se[j], se[i] * np.sqrt(counts[i] / counts[j]))
        free, other_free = np.maximum(counts[i] - 1, 1), np.maximum(counts[j] - 1, 1)

        def bound(r: Floats) -> Floats:
            total = np.hypot(one, r * other)
            a, b = (np.divide(x, total, np.ones(len(i)), where=total > 0) for x in (one, r * other))
            freedom = 1 / (a**4 / free + b**4 / other_free)
            below = total * reach(skew[i] * a**3 - skew[j] * b**3, freedom, tails)
            return np.where(enough, means[i] - r * means[j] - below, -np.inf)

        return bound, means[j] > other * reach(skew[j], other_free, tails)
