"""Rows that are not independent, though no flag said so: units, shared keys, and drift."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mars_cli.data.table import Kind
from mars_cli.deciding.checks.chances import UNLIKELY
from mars_cli.deciding.checks.clustering import Residuals
from mars_cli.deciding.checks.columns import Column
from mars_cli.deciding.contrasts.base import Contrasts
from mars_cli.deciding.contrasts.shared_keys import SharedKeys
from mars_cli.deciding.contrasts.stretches import STRETCHES, Stretches, drifting_pairs
from mars_cli.deciding.evidence import has_several
from mars_cli.deciding.metric import MEAN
from mars_cli.deciding.parts import Part
from mars_cli.deciding.risk import Risk

_UNIT_CHANCE = 0.05  # lenient, as a needless unit costs little
_FEWEST_KEYS = 10


@dataclass(frozen=True)
class Widening:
    method: Contrasts
    sentence: str  # for the report
    column: Column | None = None


def unit_columns(part: Part, columns: Sequence[Column]) -> list[Column]:
    """Return the columns whose values each belong to one arm, and have rewards of their own."""
    known = part.raw.units
    coarser = [
        column
        for column in columns
        if column.is_nested
        and (known is None or has_several(known[column.is_filled], column.values).any())
    ]
    if part.raw.counts is not None and _has_periods(part, columns):
        coarser = [column for column in coarser if not _is_another_count(column)]
    if not coarser:
        return []
    residuals = Residuals(part.adjusted)
    alike = [column for column in coarser if residuals.chance_of_levels(column) < _UNIT_CHANCE]
    return [column for column in alike if column.could_be_a_unit]


def _is_another_count(column: Column) -> bool:
    """Where days tell the rows of counts apart, a new number in each row is no id, but clicks."""
    return column.labels.kind is Kind.WHOLE and column.value_count > 0.75 * len(column.values)


def _has_periods(part: Part, columns: Sequence[Column]) -> bool:
    is_shared = any(not column.is_nested and column.is_label for column in columns)
    return is_shared or part.raw.strata is not None or part.raw.pairs is not None


def by_units(part: Part, columns: Sequence[Column], risk: Risk, seed: int) -> Iterator[Widening]:
    for column in unit_columns(part, columns):
        method = part.redesigned(units=column.as_units(), pairs=None).contrasts(risk, seed)
        sentence = f"Rewards with the same '{column.name}' are alike, so each value is one unit."
        yield Widening(method, sentence, column)


def by_shared_keys(
    part: Part, columns: Sequence[Column], plain: Contrasts, risk: Risk, seed: int
) -> Iterator[Widening]:
    keys = [one for one in columns if not one.is_nested and one.value_count >= _FEWEST_KEYS]
    if not keys:
        return
    residuals = Residuals(part.adjusted)
    for column in keys:
        if residuals.chance_of_gaps(column) < UNLIKELY and column.is_label:
            keyed = part.redesigned(units=column.as_units(), pairs=None)
            if part.metric.statistic == MEAN:
                method: Contrasts = SharedKeys(keyed.adjusted, risk, plain)
            else:
                method = keyed.contrasts(risk, seed)
            sentence = (
                f"The gap differs between the values of '{column.name}', so each value is one unit."
            )
            yield Widening(method, sentence, column)


def by_drift(part: Part, plain: Contrasts, risk: Risk) -> Iterator[Widening]:
    metric = part.metric
    may_be_times = part.table.from_tool or metric.is_time or metric.minimize
    if not may_be_times or not is_in_blocks(part):
        return
    rewards_by_arm = [sample.rewards for sample in part.evidence.samples]
    drifting = drifting_pairs(rewards_by_arm)
    if not drifting.any():
        return
    figures = np.zeros((len(drifting), STRETCHES))
    for arm in np.flatnonzero(drifting.any(axis=1)):
        figures[arm] = list(
            map(metric.statistic.of, np.array_split(rewards_by_arm[arm], STRETCHES))
        )
    sentence = "The rewards drift within each arm's block, and the interval allows for that."
    yield Widening(Stretches(plain, risk, drifting, figures), sentence)


def is_in_blocks(part: Part) -> bool:
    """Say whether the arms were measured one after the other, and nothing else ties their rows."""
    raw = part.raw
    if raw.pairs is not None or raw.strata is not None or raw.counts is not None or raw.binary:
        return False
    if part.table.from_tool:
        return True
    is_long = part.table.items is None
    changes = int(np.count_nonzero(np.diff(raw.arms)))
    return is_long and raw.units is None and changes < raw.arm_count
