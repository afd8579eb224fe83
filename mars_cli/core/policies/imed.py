"""Indexed minimum empirical divergence (Honda and Takemura 2015), for one of two families."""

from typing import Literal

import numpy as np

from mars_cli.core.arrays import Ints
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import Ranged, Scaled
from mars_cli.core.parameters import changed, parameter
from mars_cli.core.policy import pick
from mars_cli.core.tally import Offsets, Tally
from mars_cli.core.theory import bernoulli_kl
from mars_cli.errors import InputError


class Imed(Scaled, Ranged):
    """The least T·kl(m, the largest m) + ln T."""

    name = "imed"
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
        means, pulls = self.means, self.pulls
        best = means.max(axis=1, keepdims=True)
        kl = bernoulli_kl(means, best) if self.strict else (means - best) ** 2 / (2 * self.variance)
        with np.errstate(all="ignore"):
            cost = np.where(pulls > 0, pulls * kl + np.log(pulls), -np.inf)
        return pick(cost <= cost.min(axis=1, keepdims=True) + 1e-9, self.rng)  # less is rounding
