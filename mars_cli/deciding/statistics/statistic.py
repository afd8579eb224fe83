"""What a statistic must provide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

from mars_cli.core.arrays import Floats
from mars_cli.deciding.contrasts.base import Contrasts
from mars_cli.deciding.evidence import Evidence
from mars_cli.deciding.risk import Risk


@dataclass(frozen=True)
class Statistic(ABC):
    spellings: ClassVar[str]  # how users ask for it, for a message that lists the choices
    name: str

    @classmethod
    @abstractmethod
    def named(cls, name: str) -> Self | None:
        """Return the statistic of that name, if it is of this kind."""

    @abstractmethod
    def of(self, rewards: Floats) -> float: ...

    @abstractmethod
    def contrasts(self, evidence: Evidence, risk: Risk, seed: int) -> Contrasts:
        """Pick a method that suits the evidence, or raise InputError if none is sound."""
