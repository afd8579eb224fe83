"""`--floor`: the least share of a split that every arm gets."""

import math
from dataclasses import dataclass

import numpy as np

from mars_cli.core.arrays import Ints, ragged
from mars_cli.core.policies.stratified_thompson import FLOOR
from mars_cli.errors import InputError
from mars_cli.specs import percentage, validate

_ROUNDING = 1e-12  # relative, so that 7% of 100 is 7 and not 8


@dataclass(frozen=True)
class Floor:
    share: float
    given: bool  # by the user, and so to be met in full by a split of any size

    @classmethod
    def of(cls, given: float | str | None, arms: int, part_of_even: float = FLOOR) -> "Floor":
        """Read a floor such as 0.1 or "10%". The default is a part of an even share."""
        if given is None:
            return cls(part_of_even / arms, given=False)
        share = _share(given)
        if share * arms > 1 + _ROUNDING:
            raise InputError(
                f"{arms:,} arms cannot each get {100 * share:g}% of the choices. "
                f"Give a floor below 1/{arms}."
            )
        return cls(share, given=True)

    def choices(self, count: int, arms: int) -> int:
        """Return how many of that many choices each arm must get."""
        if not self.given:
            return math.floor(self.share * count * (1 + _ROUNDING))
        least = math.ceil(self.share * count * (1 - _ROUNDING))
        if least * arms > count:
            raise InputError(
                f"a floor of {100 * self.share:g}% gives each of the {arms:,} arms {least:,} of "
                f"the choices, but there are only {count:,}. Raise the count, or lower the floor."
            )
        return least


def _share(floor: float | str) -> float:
    if (percent := percentage(floor, "the floor", ge=0, le=100)) is not None:
        return percent / 100
    return float(validate(floor, float, "the floor (a share, as in 10% or 0.1)", ge=0, le=1))


def topped_up(choices: Ints, arms: int, least: int, rng: np.random.Generator) -> Ints:
    """Give each arm at least `least` choices, at the cost of random ones that others can spare."""
    counts = np.bincount(choices, minlength=arms)
    owed = np.repeat(np.arange(arms), np.maximum(least - counts, 0))
    if not owed.size:
        return choices
    shuffled = rng.permutation(len(choices))
    by_arm = shuffled[choices[shuffled].argsort(kind="stable")]
    _, rank_in_arm = ragged(counts)
    spare = by_arm[rank_in_arm >= least]
    raised = choices.copy()
    raised[rng.choice(spare, len(owed), replace=False)] = owed
    return raised
