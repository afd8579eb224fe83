"""Student's interval."""

import math

from mars_cli.core.arrays import Floats, Words
from mars_cli.core.intervals.method import Bounds, Method, around


class StudentInterval(Method):
    """Student's t interval: exact for Gaussian rewards."""

    name = "student-t"

    def level(self, samples: int, delta: float, sides: int) -> float | None:
        return delta if samples > 1 else None

    def bounds(self, samples: Floats, keys: Words, delta: float, sides: int) -> Bounds:
        from scipy import special  # here, as it would double the start-up of every worker

        count = samples.shape[1]
        se = samples.std(axis=1, ddof=1) / math.sqrt(count)
        return around(samples, -special.stdtrit(count - 1, delta / sides) * se)
