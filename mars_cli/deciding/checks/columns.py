"""The columns that a question does not use, judged by what they hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.data.labels import holding
from mars_cli.data.table import Kind, Labels
from mars_cli.deciding.checks.chances import UNLIKELY, chance_of_shares
from mars_cli.deciding.evidence import dense, renumber, some_rows, totals
from mars_cli.deciding.parts import Part

_FEW_VALUES = 10
_ROWS_A_BAND = 50  # of neighbouring rewards
_NEARLY_ALL = 0.9  # distinct values a row, past which a column ties no rows together
_NESTED = 0.1  # of the rows, under which the values that arms share are strays
_YES_OR_NO = {"", "0", "1", "true", "false", "t", "f", "yes", "no", "y", "n"}
_BANDS = 10  # of neighbouring values, whose counts are compared
_FLAT = 6  # the most by which those of ids differ


@dataclass(frozen=True)
class Column:
    """An unused column beside a part's rows. A cell is the filled rows of one value and arm."""

    name: str
    labels: Labels
    part: Part

    @cached_property
    def is_filled(self) -> Bools | slice:
        missing = holding(self.labels, "")
        return ~missing if missing.any() else slice(None)

    @cached_property
    def values(self) -> Ints:
        return renumber(self.labels.codes[self.is_filled])

    @cached_property
    def arms(self) -> Ints:
        return self.part.raw.arms[self.is_filled]

    @cached_property
    def cells(self) -> Ints:
        return dense(self.values * self.part.raw.arm_count + self.arms)

    @cached_property
    def cell_values(self) -> Ints:
        return self.values[self._row_of_cell]

    @cached_property
    def cell_arms(self) -> Ints:
        return self.arms[self._row_of_cell]

    @cached_property
    def cell_sizes(self) -> Floats:
        return self.summed(self.part.raw.row_sizes)

    @property
    def value_count(self) -> int:
        return int(self.cell_values.max(initial=-1)) + 1

    def summed(self, by_row: Floats) -> Floats:
        """Return the sum in each cell."""
        return totals(self.cells, by_row[self.is_filled])

    @cached_property
    def is_nested(self) -> bool:
        """Whether each value belongs to one arm, as a user does."""
        is_shared = np.bincount(self.cell_values)[self.cell_values] > 1
        return bool(self.cell_sizes[is_shared].sum() < _NESTED * self.cell_sizes.sum())

    @property
    def names_the_arm(self) -> bool:
        """Whether each arm has one value, or the values are arms, as of the arm that was seen."""
        if self.is_nested:
            return bool(np.bincount(self.cell_arms).max() == 1)
        if self.value_count > len(self.part.arms) or self.labels.kind is not Kind.TEXT:
            return False
        return {*self.labels.texts} <= {"", *self.part.arms} and not self._is_yes_or_no

    def as_units(self) -> Ints:
        """Number the rows by their value. A row that has none is a unit of its own."""
        units = self.value_count + np.arange(len(self.labels.codes))
        units[self.is_filled] = self.values
        return renumber(units)

    @cached_property
    def is_label(self) -> bool:
        """Whether it holds text, dates or ids, or comes in runs. If not, it may be an outcome."""
        if self.labels.kind is not Kind.WHOLE and not self._is_yes_or_no:
            return True
        if self.part.raw.counts is not None:
            return self._lays_out_the_rows()
        if self._comes_in_runs():
            return True
        return not self._is_yes_or_no and self._is_spread_as_ids_are() and not self._is_a_rating()

    @property
    def names_the_reward(self) -> bool:
        rewards = self.part.raw.rewards[self.is_filled]
        one_each = rewards[some_rows(self.values)]
        return self.part.raw.counts is None and np.array_equal(rewards, one_each[self.values])

    @property
    def could_be_a_unit(self) -> bool:
        """Ids that the arms take in turn may have any sizes. An outcome would keep them apart."""
        if self.is_label or self.part.raw.counts is not None:
            return True
        ranks = self.labels.ranks()[self.is_filled][self._row_of_cell]
        turns = np.count_nonzero(np.diff(self.cell_arms[ranks.argsort()]))
        return bool(turns > len(ranks) / 4)

    @property
    def _is_yes_or_no(self) -> bool:
        texts = self.labels.texts
        return len(texts) <= 3 and {text.lower() for text in texts} <= _YES_OR_NO

    def _lays_out_the_rows(self) -> bool:
        """In a table of counts, a day has the same number of rows for nearly every arm."""
        rows = np.bincount(self.cells)
        is_shared = np.bincount(self.cell_values)[self.cell_values] > 1
        return bool(np.mean(is_shared & (rows == np.median(rows))) >= 2 / 3)

    def _comes_in_runs(self) -> bool:
        """Outcomes come in runs too, if the file is sorted by the reward."""
        steps = np.diff(self.part.raw.rewards)
        if min(np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)) < len(self.part.arms):
            return False
        shares = np.bincount(self.values) / len(self.values)
        by_chance = len(self.values) * (1 - shares @ shares)
        return bool(np.count_nonzero(np.diff(self.values)) < by_chance / 4)

    def _is_a_rating(self) -> bool:
        """Its few values keep step with the reward, and among like rewards the arms share them."""
        if not 3 <= self.value_count <= _FEW_VALUES or self.is_nested:
            return False
        grades = renumber(self.labels.ranks()[self.is_filled])
        rewards = self.part.raw.rewards[self.is_filled]
        steps = np.diff(totals(grades, rewards) / np.bincount(grades))
        if not ((steps > 0).all() or (steps < 0).all()):
            return False
        bands = np.searchsorted(np.sort(rewards), rewards) // _ROWS_A_BAND
        return chance_of_shares(self.arms, grades, bands, np.ones(len(grades))) >= UNLIKELY

    def _is_spread_as_ids_are(self) -> bool:
        """High ids are about as common as low ones, where counts of something thin out."""
        counts = np.bincount(self.labels.ranks()[self.is_filled])
        counts = counts[counts > 0]
        bands = [band.mean() for band in np.array_split(counts, min(len(counts), _BANDS))]
        return bool(max(bands) <= _FLAT * min(bands))

    @cached_property
    def _row_of_cell(self) -> Ints:
        return some_rows(self.cells)


def unused_columns(part: Part) -> Iterator[Column]:
    """Pass over a column that ties no rows together, or is only another name for the arm."""
    metric = part.metric
    for name in part.table.others:
        if name in (metric.over, *metric.covariate):
            continue
        column = Column(name, part.table.labels[name], part)
        if not column.values.size or column.value_count > _NEARLY_ALL * column.cell_sizes.sum():
            continue
        if not column.names_the_arm:
            yield column
