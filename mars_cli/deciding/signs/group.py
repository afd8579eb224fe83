"""One group's rows, as the signs see them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.data.cells import MISSING
from mars_cli.data.roles import Role, role_of
from mars_cli.data.table import Labels, Table
from mars_cli.deciding.balance import UNLIKELY
from mars_cli.deciding.evidence import first_rows, totals
from mars_cli.deciding.parts import units_of
from mars_cli.deciding.question import Question


@dataclass(frozen=True)
class Group:
    """Unlike the evidence, it keeps the rows whose rewards are missing, and the unused columns."""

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

    @property
    def arm_count(self) -> int:
        return len(self.table.arms.texts)

    @cached_property
    def row_sizes(self) -> Floats:
        counts = self.table.counts
        return np.ones(len(self.arms)) if counts is None else counts.astype(np.float64)

    @cached_property
    def units(self) -> Ints | None:
        units = units_of(self.table, self.question)
        return None if units is None else units.codes

    @cached_property
    def strata(self) -> Ints:
        """Without --strata, all the rows are in one."""
        if self.question.strata is None:
            return np.zeros(len(self.arms), np.int64)
        return self.table.labels[self.question.strata].codes

    @cached_property
    def arm_sizes(self) -> Floats:
        """How many rewards, or units, each arm was given."""
        if self.units is None:
            return totals(self.arms, self.row_sizes, self.arm_count)
        first = first_rows(self.units * self.arm_count + self.arms)
        return totals(self.arms[first], np.ones(len(first)), self.arm_count)

    def rows_in_time(self) -> list[Ints]:
        """Return each arm's rows, in the order of a date or of the strata if there is one."""
        times = [*self.unused(Role.TIME).values()]
        if self.question.strata is not None:
            times.insert(0, self.table.labels[self.question.strata])
        ranks = times[0].ranks() if times else np.zeros(len(self.arms), np.int64)
        rows_by_arm = self.table.arms.rows().values()
        return [rows[ranks[rows].argsort(kind="stable")] for rows in rows_by_arm]

    def unused(self, role: Role) -> dict[str, Labels]:
        columns = [(name, self.table.labels[name]) for name in self.table.others]
        return {name: column for name, column in columns if role_of(name, column.texts) is role}


def filled_rows(column: Labels) -> Ints:
    filled = np.array([text.lower() not in MISSING for text in column.texts])
    return np.flatnonzero(filled[column.codes])
