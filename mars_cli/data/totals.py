"""Rows that sum up the others, and so are no rewards."""

import re
from collections.abc import Collection

import numpy as np

from mars_cli.core.arrays import Bools
from mars_cli.data.cells import is_text
from mars_cli.data.frame import Frame
from mars_cli.data.options import Reading
from mars_cli.data.records import Columns, Records
from mars_cli.errors import listing

_PLAIN_TOTAL = re.compile(r"(?i)(sub|grand )?totals?:?")
_ANY_TOTAL = re.compile(r"(?i)(.{0,200} )?(sub)?totals?\b.*")
_OTHER_SUMMARY = re.compile(
    r"(?i)(sum|mean|average|std)\b[ .:].*"
    r"|(sum|mean|average|avg|median|min|max|minimum|maximum|sd|se|std|stdev|variance|count|overall"
    r"|all|summe|gesamt|somme|suma):?"
)
_REMEDY = "Give --totals skip to leave such rows out, or --totals keep if they are rewards."
# Below these, one row is too often the sum of the others by chance.
_FEWEST_ROWS_SUMMED = 3
_FEWEST_TRIALS_SUMMED = 20


def looks_like_total(name: str) -> bool:
    if "total" in name.lower() and _ANY_TOTAL.fullmatch(name):
        return True
    return bool(_OTHER_SUMMARY.fullmatch(name))


def drop_totals(
    records: Records, columns: Columns, frame: Frame, reading: Reading, arms: Collection[str]
) -> None:
    """Refuse totals, or leave them out if asked to. `arms` are known to be none."""
    if reading.totals == "keep" or records.from_tool:
        return
    for at in dict.fromkeys([columns.arm, 0]):
        if at is None or at not in frame.texts:
            continue
        rows = _labelled_as_totals(records, columns, frame, at, arms)
        if not rows.any():
            continue
        column = frame.texts[at]
        names = [column.texts[code] for code in dict.fromkeys(column.codes[rows].tolist())]
        if reading.totals is None:
            problem = f"'{names[0]}' looks like a totals row. {_REMEDY}"
            raise records.error(frame.places[rows][0], problem)
        records.note(f"skipped the rows labelled {listing(names)}.")
        frame.keep(~rows)

    row = _sum_of_the_rest(columns, frame, arms)
    if row is not None:
        place = frame.places[row]
        if reading.totals is None:
            raise records.error(place, f"this is the sum of the other rows. {_REMEDY}")
        records.note(f"skipped the totals on {records.place} {place}.")
        frame.keep(frame.places != place)


def _labelled_as_totals(
    records: Records, columns: Columns, frame: Frame, at: int, arms: Collection[str]
) -> Bools:
    """Mark the rows that this column labels as totals.

    Among run numbers or dates, a word such as "mean" is always a total. Among names it is one
    more name if it has several rows, or if the column names something other than the arms.
    """
    column = frame.texts[at]
    suspects = {
        code: name
        for code, name in enumerate(column.texts)
        if looks_like_total(name) and name not in arms
    }
    if not suspects or not (at == columns.arm or _holds_names(records.previews[at].cells)):
        return np.isin(column.codes, list(suspects))

    rows_of = np.bincount(column.codes, minlength=len(column.texts))
    may_name_arms = columns.arm in (at, None) and at not in columns.keys.values()
    totals, kept = [], []
    for code, name in suspects.items():
        if _PLAIN_TOTAL.fullmatch(name) or (may_name_arms and rows_of[code] == 1):
            totals.append(code)
        elif may_name_arms and rows_of[code] > 1:
            kept.append(name)
    if kept:
        records.note(f"kept the rows labelled {listing(kept)}, as there are several of each.")
    if all(len(suspects[code]) == 2 for code in totals):  # alone, SE and SD are countries
        totals = []
    return np.isin(column.codes, totals)


def _holds_names(cells: list[str]) -> bool:
    return any(
        is_text(cell) and not cell[0].isdigit() and not looks_like_total(cell) for cell in cells
    )


def _sum_of_the_rest(columns: Columns, frame: Frame, arms: Collection[str]) -> int | None:
    """Find a row that is the sum of the others in every column of numbers, whatever its label."""
    rows = np.flatnonzero(_may_be_a_sum(columns, frame, arms))
    if not len(rows) or np.isinf(frame.numbers).any():
        return None
    numbers = np.nan_to_num(frame.numbers)
    others = numbers.sum(axis=0) - numbers[rows]
    others_filled = np.count_nonzero(numbers.any(axis=1)) - 1
    if columns.count is None:
        is_sum = np.isclose(others, frame.numbers[rows], rtol=1e-3, atol=0).all(axis=1)
        is_sum &= others.any(axis=1) & (others_filled >= _FEWEST_ROWS_SUMMED)
    else:
        ones, trials = others[:, :-1], others[:, -1]
        is_sum = (others == frame.numbers[rows]).all(axis=1)
        is_sum &= ones.any(axis=1) & (trials >= _FEWEST_TRIALS_SUMMED) & (others_filled >= 2)
    return int(rows[is_sum][-1]) if is_sum.any() else None


def _may_be_a_sum(columns: Columns, frame: Frame, arms: Collection[str]) -> Bools:
    """Mark each row that is its arm's only one or, where rows name no arm, the last."""
    if columns.arm is None:
        is_last: Bools = frame.places == frame.places.max(initial=0)
        return is_last
    column = frame.texts[columns.arm]
    lone = np.flatnonzero(np.bincount(column.codes) == 1).tolist()
    return np.isin(column.codes, [code for code in lone if column.texts[code] not in arms])
