"""Two families of policies that work in units of their own, so that rounding settles no tie."""

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.policy import Policy

TIE = 1e-10  # in these units: far above the rounding in a mean, and far below its sampling error


class ScaleFree(Policy):
    """Measures a run's rewards from its first, in units of the first step away from that.

    Rewards with two values become exactly 0 and ±1 under any scale and shift.
    """

    _tie = TIE

    def _begin(self, runs: int, arms: int, horizon: int | None, rng: np.random.Generator) -> None:
        super()._begin(runs, arms, horizon, rng)
        self._origin, self._unit = np.zeros(runs), np.ones(runs)
        self._constant = np.arange(runs)  # the runs whose rewards have all been equal

    def _measure(self, rewards: Floats) -> Floats:
        if self.round == 0:
            self._origin = rewards.copy()
        steps = rewards - self._origin
        if self._constant.size:
            first = np.abs(steps[self._constant])
            self._unit[self._constant] = np.where(first > 0, first, 1)
            self._constant = self._constant[first == 0]
        return steps / self._unit

    def _as_rewards(self, index: Floats) -> Floats:
        return self._origin[:, None] + self._unit[:, None] * index


class Ranged(Policy):
    """Is told the rewards' range, and measures them with `low` as 0 and `high` as 1."""

    told = "range"
    _tie = TIE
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
