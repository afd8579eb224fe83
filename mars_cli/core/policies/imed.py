"""Indexed minimum empirical divergence (Honda and Takemura 2015), for one of two families."""

from typing import Literal

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import Ranged, Scaled
from mars_cli.core.parameters import changed, parameter
from mars_cli.core.policy import pick, scores
from mars_cli.core.streaking import Streak, Streaking
from mars_cli.core.tally import Offsets, Tally
from mars_cli.core.theory import bernoulli_kl
from mars_cli.errors import InputError


class Imed(Scaled, Ranged, Streaking):
    """The least T·kl(m, the largest m) + ln T."""

    name = "imed"
    tie = 1e-9  # less is rounding
    family: Literal["gaussian", "bernoulli"] = "gaussian"
    variance: float = parameter(1.0, gt=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.family == "bernoulli":
            vars(self).update(told="range", strict=True)

    def check(self, horizon: int | None) -> None:
        if unused := changed(self).keys() & ({"variance"} if self.strict else {"low", "high"}):
            raise InputError(
                f"imed has no use for {min(unused)} with family={self.family}. The family gaussian "
                "takes variance, and bernoulli takes low and high."
            )

    def new_tally(self, runs: int, arms: int) -> Tally:
        return super().new_tally(runs, arms) if self.strict else Offsets(runs, arms)

    def caution(self, bandit: Bandit) -> str:
        return "" if self.strict else super().caution(bandit)

    def log_caution(self, pooled: Bandit, pulls: int) -> str:
        return ""

    def choose(self) -> Ints:
        return pick(self.leaders(scores(self)), self.rng)

    def index(self) -> Floats:
        means = self.means
        return -self._cost(means, self.pulls, means.max(axis=1, keepdims=True))

    def leaders(self, index: Floats, runs: Ints | None = None) -> Bools:
        leading: Bools = index >= index.max(axis=1, keepdims=True) - self.tie
        return leading

    def follow(self, streak: Streak) -> Ints:
        def rival_index(slots: Ints, less_best: Floats) -> Floats:
            return -self._cost(*self.tally.of(slots), -less_best)

        rival_means, _ = self.tally.of(streak.rival_slots)
        best = np.maximum(streak.means, rival_means.max(axis=0, initial=-np.inf)[:, None])
        own = -self._cost(streak.means, streak.pulls, best)
        return streak.outlast(own, rival_index, -best)  # a rival rises as the best mean falls

    def _cost(self, means: Floats, pulls: Floats | Ints, best: Floats) -> Floats:
        kl = bernoulli_kl(means, best) if self.strict else (means - best) ** 2 / (2 * self.variance)
        return pulls * kl + np.log(pulls)
