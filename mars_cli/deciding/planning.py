"""How many rewards a test needs, before it starts or once it is under way."""

import math
from statistics import NormalDist

import numpy as np

from mars_cli.deciding.risk import Risk

POWER = 0.8  # the usual chance with which a test should find an effect that is there
_MOST_GROWTH = 1000  # of a test that is under way


def planned_size(spread: float, effect: float, z: float, power: float) -> int:
    """Return the rewards an arm: (z + Φ⁻¹(power))²·spread²/effect².

    `spread` is the standard deviation of the difference between one reward of each arm, and z is
    the number of standard errors that the test asks for.
    """
    return math.ceil((z + NormalDist().inv_cdf(power)) ** 2 * (spread / effect) ** 2)


def refined_for_few(size: int, z: float, paired: bool) -> int:
    """Add what it costs to learn the variance from the test itself (Guenther 1981)."""
    return size + math.ceil(z**2 / 2 if paired else z**2 / 4)


def size_to_settle(risk: Risk, size: float, reach: float, margin: float) -> float:
    """Return the size at which an interval would likely clear a line, or infinity if far off.

    The estimate lies `margin` from the line, and at this `size` the interval reaches `reach`
    towards it. The estimate is taken to be the truth.
    """
    if not (margin > 0 and math.isfinite(reach) and risk.tail(size)):
        return math.inf
    normal = NormalDist()
    se = reach / -normal.inv_cdf(risk.tail(size))
    growths = np.geomspace(1.05, _MOST_GROWTH, 200)
    for growth, tail in zip(growths.tolist(), risk.tails(size * growths).tolist(), strict=True):
        errors_needed = normal.inv_cdf(POWER) - normal.inv_cdf(tail) if tail else math.inf
        if errors_needed * se / math.sqrt(growth) <= margin:
            return float(size * growth)
    return math.inf
