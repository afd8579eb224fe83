"""Efron's bootstrap."""

import math

import numpy as np

from mars_cli.core.arrays import Floats, Words
from mars_cli.core.intervals.method import Bounds, Method, exact
from mars_cli.core.parameters import parameter
from mars_cli.core.streams import generator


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
        rank = math.floor((self.resamples + 1) * exact(delta) / sides)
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
