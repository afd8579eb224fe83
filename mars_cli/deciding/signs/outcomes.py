"""Signs that some rewards were lost, went wrong, or were counted more than once."""

from shlex import quote

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.data.roles import Role
from mars_cli.deciding.balance import chance_of_marks
from mars_cli.deciding.evidence import totals
from mars_cli.deciding.record import Remark
from mars_cli.deciding.signs.group import Group


def running_totals(group: Group) -> Remark | None:
    counts = group.table.counts
    if counts is None or group.units is not None:
        return None
    ones = next(iter(group.table.rewards.values())).values
    orders = (group.rows_in_time(), group.table.arms.rows().values())  # 01/02 may sort wrongly
    if not any(
        all(_grow_as_totals(counts[rows], ones[rows]) for rows in rows_by_arm)
        for rows_by_arm in orders
    ):
        return None
    return Remark(
        "running totals",
        "Each arm's counts only grow, as running totals do. If they are, the same visitors were "
        "counted many times: keep the last row of each arm.",
    )


def unequal_statuses(group: Group) -> list[Remark]:
    if group.table.counts is not None:
        return []
    doubts = []
    for name, column in group.unused(Role.STATUS).items():
        usual = np.bincount(column.codes).argmax()
        if _arms_differ_in(group, marked=column.codes != usual):
            text = (
                f"The arms differ in '{name}', and a pull that fails can look fast or cheap. To "
                f"compare like with like, give --where {quote(name)}=VALUE."
            )
            doubts.append(Remark(f"status in {name}", text))
    return doubts


def unequal_gaps(group: Group) -> list[Remark]:
    if group.table.from_tool:  # whose reader says what it left out
        return []
    doubts = []
    for name, column in group.table.rewards.items():
        missing = np.isnan(column.values)
        if missing.any() and _arms_differ_in(group, marked=missing & ~_padding(group, missing)):
            text = (
                f"The arms differ in how often '{name}' is missing, and what is missing may be "
                "what went badly. Fill it in, or keep comparable rows with --where."
            )
            doubts.append(Remark(f"gaps in {name}", text))
    return doubts


def _grow_as_totals(counts: Ints, ones: Floats) -> bool:
    """Say whether, read down or up, the counts pile up row by row and the ones never fall."""
    if len(counts) < 4:
        return False
    if counts[0] > counts[-1]:
        counts, ones = counts[::-1], ones[::-1]
    never_fall = (np.diff(counts) > 0).all() and (np.diff(ones) >= 0).all()
    growth = 2 if len(counts) < 7 else 1.2  # a few rows can rise by chance
    return bool(never_fall and counts[-1] >= growth * counts[0])


def _padding(group: Group, missing: Bools) -> Bools:
    """Mark the empty cells at the foot of a column, where an arm's column is merely shorter."""
    padding = np.zeros(len(missing), bool)
    is_long_file = group.table.items is None and group.table.sources
    if not is_long_file:
        for rows in group.table.arms.rows().values():
            upwards = rows[::-1]
            padding[upwards] = np.logical_and.accumulate(missing[upwards])
    return padding


def _arms_differ_in(group: Group, marked: Bools) -> bool:
    marks = totals(group.arms, marked.astype(np.float64))
    rows = totals(group.arms, np.ones(len(marked)))
    return chance_of_marks(marks, rows) < group.unlikely
