"""One group's rows, with those whose rewards are missing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.data.table import Table
from mars_cli.deciding.checks.chances import UNLIKELY
from mars_cli.deciding.evidence import dense, some_rows, totals
from mars_cli.deciding.question import Question


@dataclass(frozen=True)
class Group:
    table: Table
    question: Question
    groups: int = 1  # that are looked through

    @property
    def unlikely(self) -> float:
        """The p-value below which a sign counts, so that many groups raise no more by chance."""
        return UNLIKELY / self.groups

    @property
    def arms(self) -> Ints:
        return self.table.arms.codes

    @cached_property
    def row_sizes(self) -> Floats:
        counts = self.table.counts
        return np.ones(len(self.arms)) if counts is None else counts.astype(np.float64)

    @cached_property
    def arm_sizes(self) -> Floats:
        """How many rewards, or units, each arm was given."""
        unit = self.question.dealt_by
        if unit is None:
            return totals(self.arms, self.row_sizes)
        units = self.table.labels[unit].codes * len(self.table.arms.texts) + self.arms
        rows = some_rows(dense(units))
        return totals(self.arms[rows], np.ones(len(rows)))
