"""Columns of numbers that tell the rows apart, and so hold no rewards."""

import re
from collections.abc import Sequence

from mars_cli.data.options import fold
from mars_cli.data.preview import Preview

_INDEXES = {"", "#", "id", "index", "row", "rownames", "unnamed: 0", "seed"}
# These could also name an arm, so their values must agree.
_COUNTERS = {"day", "n", "no", "rep", "run", "round", "sample", "subject", "trial"}
_COUNTERS |= {"batch", "fold", "item", "iter", "iteration", "repetition", "step"}
_CYCLES = {"hour": 24, "week": 53, "month": 12, "quarter": 4}  # and the largest of each
_CALENDAR = {"year", "date", "timestamp", "epoch", *_CYCLES}
_DIGITS_OF_A_DATE = re.compile(
    r"(19|20)\d\d([0-4]\d|5[0-3])([0-3]\d(\d{4}|\d{6})?)?"  # 202401, up to 20240131235959
    r"|1\d{9}(\d{3})*(\.\d+)?"  # the time since 1970
)
_FEWEST_IN_A_PATTERN = 5  # rows, as fewer rewards often fall in order by chance


def is_named_as_index(column: Preview) -> bool:
    name = fold(column.name)
    values = column.whole_numbers
    if not values:
        return False
    if name in _INDEXES or name.endswith(("_id", " id")):
        return True
    distinct = sorted(set(values))
    rises = values == distinct
    return name in _COUNTERS and (rises or (distinct[-1] > 1 and _counts_up(distinct)))


def counts_the_rows(column: Preview) -> bool:
    values = column.whole_numbers
    return len(values) >= _FEWEST_IN_A_PATTERN and _counts_up(values)


def _counts_up(values: list[int]) -> bool:
    return values[0] <= 1 and values == list(range(values[0], values[0] + len(values)))


def may_hold_rewards(column: Preview) -> bool:
    name = fold(column.name)
    if name in _INDEXES | _COUNTERS | _CALENDAR or name.endswith(("_id", " id", "iterations")):
        return False
    return bool(column.filled) and column.is_numeric


def may_be_dates(column: Preview, columns: Sequence[Preview]) -> bool:
    """Say whether numbers look like dates, beside other columns that look like rewards."""
    name = fold(column.name)
    if name in _CALENDAR and column.whole_numbers:
        return any(map(may_hold_rewards, columns))
    if not column.filled or not all(map(_DIGITS_OF_A_DATE.fullmatch, column.filled)):
        return False
    if not (_is_in_order(column.filled) or re.search("date|time|day", name)):
        return False
    return any(_digits(other) + 1 < _digits(column) for other in filter(may_hold_rewards, columns))


def are_plain_dates(column: Preview) -> bool:
    """Say whether a column that `may_be_dates` leaves no doubt of it."""
    name = fold(column.name)
    values = column.whole_numbers
    if name in _CYCLES and values and max(values) <= _CYCLES[name]:
        return True
    if name in _CALENDAR and _is_in_order(values):
        return True
    if name == "year":
        return all(1800 <= value <= 2200 for value in values)
    if not all(map(_DIGITS_OF_A_DATE.fullmatch, column.numbers)):
        return False
    if column.at == 0 or name in _CALENDAR or re.search(r"date|day|stamp|^time$", name):
        return True
    return len(column.filled) >= _FEWEST_IN_A_PATTERN and _is_in_order(column.filled)


def _is_in_order(values: list[str] | list[int]) -> bool:
    return values in (sorted(values), sorted(values, reverse=True))


def _digits(column: Preview) -> int:
    """Count the digits before the decimal mark in the first cell."""
    return len(re.split("[.,]", column.filled[0])[0])
