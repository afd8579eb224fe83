"""`mars bounds`: an interval for each observed arm."""

import math
from dataclasses import dataclass
from fractions import Fraction

from mars_cli.core.arrays import Floats, Words
from mars_cli.core.streams import generator, new_keys
from mars_cli.stats.intervals.typical_values import typical_values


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
