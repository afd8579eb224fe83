"""Families of policies that measure rewards their own way, so that rounding settles no tie."""

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints, rows
from mars_cli.core.policy import Policy

_SUMMING = 1e-12  # relative: above the rounding in a long sum, far below any sampling error
_STORING = 2 * float(np.finfo(np.float64).eps)  # relative: the rounding in a single reward


def rounding(origin: Floats, offset: Floats) -> Floats:
    """Return how far rounding may have moved origin + offset, where the offset is a mean."""
    return _STORING * np.abs(origin) + _SUMMING * np.minimum(np.abs(offset), 1e300)


class ScaleFree(Policy):
    """Sums each reward less its arm's first, and treats what differs only by rounding as equal.

    So its choices survive any scale and shift, and one arm's outlier blurs no other arm.
    """

    def _begin(self, runs: int, arms: int, horizon: int | None, rng: np.random.Generator) -> None:
        super()._begin(runs, arms, horizon, rng)
        self._origin, self._unpulled = self._table(), runs * arms

    @property
    def means(self) -> Floats:
        return self._origin + super().means

    def _measure(self, rewards: Floats) -> Floats:
        origin: Floats = self._origin.ravel("F")
        if self._unpulled:
            first = self.pulls.ravel("F")[self._slots] == 0
            origin[self._slots[first]] = rewards[first]
            self._unpulled -= int(first.sum())
        offsets: Floats = rewards - origin[self._slots]
        return offsets

    def _leaders(self, index: Floats, runs: Ints | None = None) -> Bools:
        origin = self._origin if runs is None else rows(self._origin, runs)
        slack = rounding(origin, index - origin)
        leading: Bools = index + slack >= (index - slack).max(axis=1, keepdims=True)
        return leading


class Ranged(Policy):
    """Is told the rewards' range, and measures them with `low` as 0 and `high` as 1."""

    told = "range"
    _tie = _SUMMING
    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
        if self.low >= self.high:
            raise ValueError("low must be below high")

    def _measure(self, rewards: Floats) -> Floats:
        return (rewards - self.low) / (self.high - self.low)

    def _as_rewards(self, index: Floats) -> Floats:
        return self.low + (self.high - self.low) * index


class Bounded(Ranged):
    """Is undefined for a reward outside its range."""

    def _measure(self, rewards: Floats) -> Floats:
        return super()._measure(rewards).clip(0, 1)  # of rounding error only
