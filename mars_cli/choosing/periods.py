"""Which rows of a log belong to one period, within which it is fair to compare the arms."""

import math

import numpy as np

from mars_cli.choosing.log import Log
from mars_cli.core.arrays import Ints
from mars_cli.data.table import Kind, Labels
from mars_cli.errors import InputError, series

_NAMES = ("day", "date", "week", "period")
_FEWEST_ROWS = 100  # in a period that is cut from single rewards


def find_periods(log: Log, strata: str | None) -> tuple[list[Ints], list[str]]:
    """Return the rows of each period, and a note on how they were found if nobody named them."""
    if not len(log.arms):
        return [], []
    name = strata or _column_of_periods(log)
    if name is None:
        periods = np.split(np.arange(len(log.arms)), _later_starts(log))
        how = "cut from the order of the rows. If a column names them, give --strata"
    elif "" in log.labels[name].texts:
        raise InputError(f"'{name}' is missing in some rows. Fill it, or delete those rows.")
    elif log.labels[name].has_time_of_day:
        raise InputError(f"'{name}' holds moments, which few rows share. Give --strata {name}:day.")
    else:
        periods = [rows for _, rows in sorted(log.labels[name].rows().items())]
        how = f"by '{name}'"
    if strata or len(periods) == 1:
        return periods, []
    return periods, [f"compared the arms within {len(periods):,} periods, {how}."]


def _column_of_periods(log: Log) -> str | None:
    """Return the finest column of days. In counts, one that has a row an arm will also do."""
    columns = {name: column for name, column in log.labels.items() if any(column.texts)}
    days = [name for name in columns if columns[name].kind is Kind.DATE or name.lower() in _NAMES]
    if not days and log.counts is not None:
        days = [name for name in columns if _has_a_row_an_arm(columns[name], log.arms)]
    if not days:
        return None
    finest = max(days, key=lambda name: len(columns[name].texts))
    periods = columns[finest]
    if any(_pairs(periods, columns[name].codes) > len(periods.texts) for name in days):
        raise InputError(
            f"{series([repr(name) for name in days])} could each be the periods. Name the one "
            "that says when a row's traffic was split, with --strata."
        )
    return finest


def _pairs(column: Labels, codes: Ints) -> int:
    """Count the different pairs of a text and a code."""
    return len(np.unique(codes * len(column.texts) + column.codes))


def _has_a_row_an_arm(column: Labels, arms: Ints) -> bool:
    mostly_shared = (np.bincount(column.codes) > 1).mean() > 0.5
    return bool(mostly_shared) and _pairs(column, arms) == len(arms)


def _later_starts(log: Log) -> list[int]:
    """Return the first row of each period but the first. One ends when an arm comes again."""
    turns = np.flatnonzero(np.diff(log.arms, prepend=-1))  # where the arm changes
    if log.counts is None:
        steps = np.diff(log.rewards)
        if (steps >= 0).all() or (steps <= 0).all():  # sorted by reward, and so not by time
            return []
        fewest = _FEWEST_ROWS + math.isqrt(len(log.arms))
    else:
        rows = np.bincount(log.arms)
        if len(turns) == len(rows) > 1 and rows.min() > 1:
            raise InputError(
                "the counts are sorted by arm, so nothing says which rows are of one period. Add "
                "a column of days, or name it with --strata."
            )
        turns, fewest = np.arange(len(log.arms)), 1

    starts = [0]
    seen: set[int] = set()
    for row, arm in zip(turns.tolist(), log.arms[turns].tolist(), strict=True):
        if arm in seen and row - starts[-1] >= fewest:
            starts.append(row)
            seen.clear()
        seen.add(arm)
    return starts[1:]
