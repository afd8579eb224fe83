"""Intervals for the means of observed arms, and signs that their level may not hold."""

import math
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist

import numpy as np

from mars_cli.core.arms import Observed
from mars_cli.core.arrays import Floats, Words
from mars_cli.core.intervals import typical_values
from mars_cli.core.streams import generator, new_keys


@dataclass(frozen=True)
class Estimate:
    arm: str
    count: int
    mean: float
    low: float
    high: float


def sample_key(seed: int) -> Words:
    return new_keys(generator(seed, "observed"), 1)


def estimate(arm: str, rewards: Floats, error: Fraction, seed: int) -> Estimate:
    """Return an interval that misses the mean with chance at most `error`."""
    low, high = typical_values(rewards[None], sample_key(seed), error / 2)
    return Estimate(arm, len(rewards), math.fsum(rewards) / len(rewards), low.item(), high.item())


def differences(
    groups: dict[str, Floats], baseline: str, error: Fraction, seed: int
) -> dict[str, tuple[float, float, float]]:
    """Return each mean less the baseline's, with an interval from two at half the error rate."""
    wide = {arm: estimate(arm, rewards, error / 2, seed) for arm, rewards in groups.items()}
    base = wide[baseline]
    found = {a: (e.mean - base.mean, e.low - base.high, e.high - base.low) for a, e in wide.items()}
    return found | {baseline: (0.0, 0.0, 0.0)}


def contenders(estimates: list[Estimate]) -> list[str]:
    """Return the first arm, and every other whose interval meets the first's."""
    first = estimates[0]
    return [one.arm for one in estimates if one.low <= first.high and first.low <= one.high]


def asymmetry(rewards: Floats, arms: int) -> str:
    """Say how the rewards look asymmetric, or return "". `arms` shares out 1% of false alarms."""
    count, limit = len(rewards), max(-NormalDist().inv_cdf(0.005 / arms), 3)
    if (arm := Observed.of(rewards)).binary():
        rate = arm.mean
        far = abs(rate - 0.5) > max(0.15, 1.25 / math.sqrt(count))
        return f"is 0/1 with a rate of {rate:.2g}" if far else ""
    if count < 8:
        return ""
    skewness, se = l_skewness(rewards)
    return "looks skewed" if abs(skewness) > max(0.1, limit * se) else ""


def l_skewness(rewards: Floats) -> tuple[float, float]:
    """Return Hosking's L-skewness λ3/λ2, with a standard error from its influence function.

    Unlike the third moment, it needs only a finite variance, so heavy tails rarely pass for skew.
    """
    steps, share = np.diff(np.sort(rewards)), np.arange(1, len(rewards)) / len(rewards)
    spread = float((share * (1 - share)) @ steps)
    if spread == 0:
        return 0.0, 0.0
    skewness = float((share * (1 - share) * (2 * share - 1)) @ steps) / spread
    weights = 6 * share * (share - 1) + 1 - skewness * (2 * share - 1)
    influence = np.append(0, (weights * steps / spread).cumsum())
    return skewness, float(influence.std()) / math.sqrt(len(rewards))
