"""Columns such as `unit` and `time_unit`, which say what another column is measured in."""

import re

from mars_cli.data.indexes import may_hold_rewards
from mars_cli.data.options import fold
from mars_cli.data.preview import Preview
from mars_cli.data.records import Columns, Records
from mars_cli.data.units import known_unit

_NAME = re.compile(r"(?:(?P<subject>.*)[_ .])?units?")
_QUOTIENT = re.compile(r"[A-Za-z]+/[a-z]{2,}")
_ANY_SUBJECT = ("time", "value", "result")  # time_unit may belong to a column called elapsed


def of_known_units(records: Records) -> list[int]:
    """Return the columns that are named as units, and mostly hold units that we know."""
    found = []
    for column in records.previews:
        if _subject(column) is not None:
            known = [cell for cell in column.distinct if known_unit(cell)]
            if 2 * len(known) > len(column.distinct):
                found.append(column.at)
    return found


def of_rewards(records: Records, columns: Columns, wide: bool) -> dict[int, int]:
    """Return the column of units for each column of rewards that has one."""
    if records.from_tool:
        return {}
    used = {columns.arm, *columns.numbers, *columns.keys.values()}
    known = of_known_units(records)
    found = {}
    for column in records.previews:
        if column.at in used or _subject(column) is None:
            continue
        holds_units = column.at in known or _has_a_plain_unit(column)
        if not holds_units and not wide:
            holds_units = _has_a_word_for_each_arm(records, column, columns)
        if not holds_units:
            continue
        for reward in columns.rewards:
            name = records.header[columns.rewards[0] if wide else reward]
            if _is_named_after(records, column, name):
                found[reward] = column.at
    return found


def may_belong_elsewhere(records: Records, unit: int, rewards: list[int]) -> bool:
    """Say whether a column that is just called `unit` stands nearer to some other numbers."""
    if _subject(records.previews[unit]):
        return False
    numeric = [column.at for column in records.previews if may_hold_rewards(column)]
    nearest = min(numeric, key=lambda at: abs(at - unit), default=0)  # on a tie, the left one
    return nearest not in rewards


def _subject(column: Preview) -> str | None:
    """Return "time" for time_unit, "" for unit, and None for any other kind of name."""
    match = _NAME.fullmatch(fold(column.name))
    if match is None:
        return None
    return match["subject"] or ""


def _is_named_after(records: Records, column: Preview, reward: str) -> bool:
    subject = _subject(column) or ""
    if subject in fold(reward):
        return True
    return subject in _ANY_SUBJECT and subject not in map(fold, records.header)


def _has_a_plain_unit(column: Preview) -> bool:
    """Look for a unit such as ms, or a quotient such as rows/batch. One letter may be a name."""
    return any(
        len(cell) > 1 and (known_unit(cell) or _QUOTIENT.fullmatch(cell))
        for cell in column.distinct
    )


def _has_a_word_for_each_arm(records: Records, column: Preview, columns: Columns) -> bool:
    """Tell units that we do not know from the units of an experiment, such as wards or users."""
    if not column.filled or any(cell[-1].isdigit() for cell in column.distinct):
        return False
    arms = [""] * len(column.cells) if columns.arm is None else records.previews[columns.arm].cells
    pairs = {(arm, cell) for arm, cell in zip(arms, column.cells, strict=True) if cell}
    return len(pairs) == len({arm for arm, _ in pairs})
