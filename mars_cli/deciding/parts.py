"""From a table to the evidence on each group and metric."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Ints
from mars_cli.data.table import Labels, Table
from mars_cli.deciding.evidence import Evidence, has_several, renumber
from mars_cli.deciding.metric import Metric
from mars_cli.deciding.question import Question
from mars_cli.errors import InputError, clipped


@dataclass(frozen=True)
class Part:
    """One group's rewards on one metric."""

    group: str | None
    metric: Metric
    place: str  # what tells it from the other parts
    arms: Sequence[str]
    evidence: Evidence
    unmatched: int = 0  # rewards that were left out for lack of a partner


def groups_of(table: Table, question: Question) -> dict[str | None, Table]:
    if question.by is None:
        return {None: table}
    groups = table.labels[question.by]
    if len(groups.texts) > limits.GROUPS:
        raise InputError(
            f"--by makes {len(groups.texts):,} groups; the limit is {limits.GROUPS:,}."
        )
    return {name: table.take(rows) for name, rows in groups.rows().items() if len(rows)}


def parts_of(groups: dict[str | None, Table], question: Question) -> list[Part]:
    """Return a part for each group and metric that has some reward."""
    metrics = question.metrics_of(next(iter(groups.values())))
    parts = []
    for group, table in groups.items():
        for metric in metrics:
            present = ~np.isnan(table.rewards[metric.name].values)
            if table.counts is not None:
                present &= table.counts > 0
            if present.any():
                filled = table if present.all() else table.take(np.flatnonzero(present))
                parts.append(_part(group, metric, filled, question))
    return parts


def units_of(table: Table, question: Question) -> Labels | None:
    """Return the column of units that was asked for, or else a benchmark tool's own."""
    if question.unit is not None:
        return table.labels[question.unit]
    return None if question.has_pairs else table.processes


def pairs_of(table: Table, question: Question) -> Ints | None:
    if question.pair_by is not None:
        return table.labels[question.pair_by].ranks()
    if question.paired and table.items is None:
        raise InputError(
            "--paired pairs the rewards in a row, so it needs --wide or --columns. With a reward "
            "in each row, give --pair-by COLUMN."
        )
    return renumber(table.items) if question.paired and table.items is not None else None


def _part(group: str | None, metric: Metric, table: Table, question: Question) -> Part:
    pairs = pairs_of(table, question)
    units = units_of(table, question)
    unit_numbers = None
    if units is not None:
        # Paired sub-samples go by these numbers, which then must not follow the rows' order.
        unit_numbers = units.codes if pairs is None else units.ranks()
    evidence = Evidence(
        arm_count=len(table.arms.texts),
        arms=table.arms.codes,
        rewards=table.rewards[metric.name].values,
        counts=table.counts,
        units=unit_numbers,
        strata=None if question.strata is None else renumber(table.labels[question.strata].codes),
        pairs=pairs,
        measured=table.from_tool,
    )
    names = [] if group is None else [group]
    if len(question.metrics) > 1:
        names.append(metric.label)
    part = Part(group, metric, " ".join(names), table.arms.texts, evidence)
    if pairs is None:
        return part
    if unit_numbers is not None:
        _refuse_keys_in_several_units(table, question, pairs, unit_numbers)
    unmatched = evidence.row_sizes[~evidence.is_shared(pairs)].sum()
    return replace(part, evidence=evidence.matched(), unmatched=int(unmatched))


def _refuse_keys_in_several_units(
    table: Table, question: Question, pairs: Ints, units: Ints
) -> None:
    strays = np.flatnonzero(has_several(units, pairs))
    if strays.size and question.pair_by is not None:
        keys = table.labels[question.pair_by]
        raise InputError(
            f"--unit with --pair-by needs each key to lie in one unit, but the {question.pair_by} "
            f"'{clipped(keys.texts[keys.codes[strays[0]]])}' has several values of "
            f"'{question.unit}'. Leave out --unit to average a key's repeats, or give --pair-by "
            f"{question.unit} alone."
        )
