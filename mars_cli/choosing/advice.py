"""What `mars next` is asked for, and what it answers."""

from dataclasses import dataclass

from mars_cli.choosing.log import Log
from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.policy import Policy


@dataclass(frozen=True)
class Wish:
    """One choice, a `count` of them, or each arm's share."""

    seed: int = 0
    minimize: bool = False
    count: int | None = None
    shares: bool = False
    floor: float | str | None = None
    strata: str | None = None

    @property
    def splits(self) -> bool:
        return self.shares or self.count is not None


@dataclass(frozen=True)
class Advice:
    log: Log  # the pulls that the policy counts
    label: str
    policy: Policy
    choice: int
    index: Floats | None  # in the rewards' own units and sign
    notes: list[str]
    choices: Ints | None = None  # for a count
    shares: Floats | None = None
