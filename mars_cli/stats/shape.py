"""Signs that observed rewards are not what a method assumes."""

import math
from statistics import NormalDist

import numpy as np

from mars_cli.core.arms import Observed
from mars_cli.core.arrays import Floats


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
