"""The mean."""

from typing import Self

from mars_cli.core.arrays import Floats
from mars_cli.deciding.contrasts.base import Contrasts
from mars_cli.deciding.contrasts.paired import paired
from mars_cli.deciding.contrasts.strata import stratified
from mars_cli.deciding.contrasts.summaries import Summaries
from mars_cli.deciding.contrasts.unpaired import unpaired
from mars_cli.deciding.evidence import Evidence
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.statistics.statistic import Statistic


class Average(Statistic):
    spellings = "mean"

    @classmethod
    def named(cls, name: str) -> Self | None:
        return cls(name) if name == "mean" else None

    def of(self, rewards: Floats) -> float:
        return float(rewards.mean())

    def contrasts(self, evidence: Evidence, risk: Risk, seed: int) -> Contrasts:
        if evidence.pairs is not None:
            return paired(evidence, risk, seed)
        if evidence.squares is not None and evidence.units is None:
            return Summaries(evidence, risk)
        if evidence.strata is not None:
            return stratified(evidence, risk, seed)
        return unpaired(evidence, risk, seed)
