"""One arm's observed rewards."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mars_cli.core.arrays import Floats, Ints, Words
from mars_cli.core.streams import generator, new_keys

_FEW = 100_000  # rewards, up to which an exact sum costs little


@dataclass(frozen=True)
class Sample:
    rewards: Floats
    weights: Ints | None = None  # how many rewards each stands for, if not one

    @classmethod
    def of_counts(cls, ones: int, count: int) -> "Sample":
        weights = np.array([ones, count - ones])
        return cls(np.array([1.0, 0.0])[weights > 0], weights[weights > 0])

    @cached_property
    def count(self) -> int:
        return len(self.rewards) if self.weights is None else int(self.weights.sum())

    @cached_property
    def total(self) -> float:
        terms = self.rewards if self.weights is None else self.rewards * self.weights
        if len(terms) > _FEW:
            return float(terms.sum(dtype=np.longdouble))
        return math.fsum(terms.tolist())

    @property
    def mean(self) -> float:
        return self.total / self.count if self.count else math.nan

    @cached_property
    def binary(self) -> bool:
        return bool(((self.rewards == 0) | (self.rewards == 1)).all())


def sample_key(seed: int) -> Words:
    """Return the stream of the coins that pick the sub-samples of observed rewards."""
    return new_keys(generator(seed, "observed"), 1)
