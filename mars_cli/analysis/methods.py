"""The confidence bounds that `mars confidence` audits."""

import math
from abc import ABC, abstractmethod

import numpy as np

from mars_cli.core import intervals
from mars_cli.core.arrays import Floats, Words
from mars_cli.core.parameters import Configurable, parameter
from mars_cli.core.streams import generator
from mars_cli.core.subsamples import Subsamples, pieces

Bounds = tuple[Floats, Floats]


class Method(Configurable, ABC):
    """Bounds a mean from both sides. If `sides` of them are used, they miss with chance δ."""

    def level(self, samples: int, delta: float, sides: int) -> float | None:
        """Return the miss rate really claimed, or None if the method is undefined at this size."""
        return delta

    def cost(self, samples: int, delta: float, sides: int) -> int:
        """Return how many numbers one trial holds at once."""
        return samples

    @abstractmethod
    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        """Return the lower and upper bound for each row, with `keys` for any randomness."""


class MarsBound(Method):
    """The extreme sub-sample means, as the policy works them out."""

    name = "mars"

    def level(self, samples: int, delta: float, sides: int) -> float:
        return sides / pieces(delta, sides)

    def cost(self, samples: int, delta: float, sides: int) -> int:
        return samples + pieces(delta, sides)

    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        return Subsamples.of(samples, keys, pieces(delta, sides)).bounds()


class StudentT(Method):
    """Student's t interval: exact for Gaussian rewards."""

    name = "student-t"

    def level(self, samples: int, delta: float, sides: int) -> float | None:
        return delta if samples > 1 else None

    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        from scipy import special  # here, as it would double the start-up of every worker

        count = samples.shape[1]
        se = samples.std(axis=1, ddof=1) / math.sqrt(count)
        return _around(samples, -special.stdtrit(count - 1, delta / sides) * se)


class SubGaussian(Method):
    """m ± √(2·variance·ln(1/δ)/T), the bound behind UCB."""

    name = "sub-gaussian"
    variance: float = parameter(1.0, gt=0)

    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        reach = math.sqrt(2 * self.variance * math.log(sides / delta) / samples.shape[1])
        return _around(samples, reach)


class Bootstrap(Method):
    """The percentile bootstrap."""

    name = "bootstrap"
    resamples: int = parameter(1999, ge=2, le=1_000_000)

    def level(self, samples: int, delta: float, sides: int) -> float | None:
        level = sides * self._rank(delta, sides) / (self.resamples + 1)
        return level if level and samples > 1 else None

    def cost(self, samples: int, delta: float, sides: int) -> int:
        return samples + self.resamples

    def _rank(self, delta: float, sides: int) -> int:
        rank = math.floor((self.resamples + 1) * intervals.exact(delta) / sides)
        return min(rank, self.resamples)

    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        # Trials that share their resampling counts take one matrix product. Sharing ties their
        # misses together, the more so the fewer the resamples, so the groups shrink with those.
        share = max(self.resamples // 16, 1)
        groups = (slice(start, start + share) for start in range(0, len(samples), share))
        means = np.vstack([self._means(samples[some], int(keys[some][0])) for some in groups])
        means.sort()
        rank = self._rank(delta, sides)
        return means[:, rank - 1], means[:, -rank]

    def _means(self, samples: Floats, key: int) -> Floats:
        rng, count = generator(key), samples.shape[1]
        means, step = np.empty((len(samples), self.resamples)), max(2**16 // count, 1)
        for start in range(0, self.resamples, step):
            rows = np.arange(min(step, self.resamples - start))[:, None]
            picks = rng.integers(count, size=(len(rows), count)) + count * rows
            weights = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape) / count
            means[:, start : start + step] = samples @ weights.T
        return means


class TypicalValues(Method):
    """The interval that `mars bounds` prints."""

    name = "typical-values"

    def level(self, samples: int, delta: float, sides: int) -> float | None:
        size, rank = intervals.design(samples, intervals.exact(delta) / sides)
        return sides * rank / size or None

    def cost(self, samples: int, delta: float, sides: int) -> int:
        return samples + intervals.design(samples, intervals.exact(delta) / sides)[0]

    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        return intervals.typical_values(samples, keys, intervals.exact(delta) / sides)


def _around(samples: Floats, reach: Floats | float) -> Bounds:
    mean = samples.mean(axis=1)
    return mean - reach, mean + reach


METHODS: dict[str, type[Method]] = {
    kind.name: kind for kind in (MarsBound, StudentT, SubGaussian, Bootstrap, TypicalValues)
}
