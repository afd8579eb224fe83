"""The labels of the joined files: the keys that were asked for, and the other columns."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mars_cli.data import dates, labels
from mars_cli.data.cells import MISSING, holds_fractions, unescape
from mars_cli.data.options import tidy
from mars_cli.data.records import SAMPLE
from mars_cli.data.table import Kind, Labels
from mars_cli.data.texts import Cells, Texts, is_typed
from mars_cli.errors import InputError

_FEW = 10_000  # texts, past which those that need no tidying are left as cells
_SMALL_TABLE = 200  # rows
_MOSTLY_DISTINCT = 0.9
_WHOLE = re.compile(r"(-?\d+(\.0)?)?")
_PLAIN_LETTERS = bytes(range(127)).replace(b"'", b"")


def key(parts: list[tuple[str, str]], columns: Mapping[str, Labels], notes: list[str]) -> Labels:
    """Join the parts of a key: each is a column's name, and the period to cut it to or nothing."""
    found = []
    for name, period in parts:
        dated = _dated(columns[name], period)
        if period and dated is None:
            raise InputError(
                f"'{name}' should hold only dates or times to be cut by :{period}, such as "
                "2026-09-30 14:05. Write them all in one way."
            )
        column, doubt = dated or (_tidied(columns[name]), "")
        if doubt:
            notes.append(f"in '{name}', read {doubt}. If that is wrong, write the year first.")
        found.append(column)
    column, *more = found
    for other in more:
        column = _crossed(column, other)
    return column


def other(name: str, column: Labels, rows: int, keeps_all: bool) -> dict[str, Labels]:
    """Return what could label the rows in a column that nobody asked for, by its name."""
    found = {}
    by_day = _dated(column, "day")
    is_dated = by_day and dates.since_1970(labels.cells_of(column)) is None
    if by_day:
        same = is_dated and _is_whole_days(column)
        found[name if same else f"{name}:day"] = by_day[0]
    most = rows if keeps_all or rows < _SMALL_TABLE else _MOSTLY_DISTINCT * rows
    if not is_dated and len(column.texts) <= most and not holds_fractions(column.texts[:SAMPLE]):
        found[name] = _tidied(column)
    return {name: column for name, column in found.items() if len(column.texts) <= most}


def _is_whole_days(column: Labels) -> bool:
    some = Labels(column.texts[:SAMPLE], np.zeros(0, np.int64))
    dated = _dated(some, "")
    return dated is not None and not dated[0].has_time_of_day


def _dated(column: Labels, period: str) -> tuple[Labels, str] | None:
    """Return a column of dates in ISO's spelling, and any doubt about how it was read."""
    cells = labels.cells_of(column)
    if period in ("day", "week"):
        cells = dates.without_clocks(cells)
    if cells.dtype.kind not in "MS" and not period:
        return None
    cells, codes = labels.distinct(_blanked(cells))
    counted = dates.since_1970(cells) if period else None
    found = dates.moments(cells if counted is None else counted)
    if found is None:
        return None
    times, doubt = found
    times, merged = labels.distinct(dates.floored(times, period) if period else times)
    texts = list(Texts(times))
    if period == "hour":
        texts = [text and f"{text}T00"[:13] for text in texts]
    return Labels(texts, merged[codes][column.codes], Kind.DATE), doubt


def _blanked(cells: Cells) -> Cells:
    """Empty the cells that say NULL or the like."""
    if cells.dtype.kind != "S":
        return cells
    short = np.flatnonzero(np.strings.str_len(cells) <= max(map(len, MISSING)))
    is_missing = np.isin(np.strings.lower(cells[short]), [word.encode() for word in MISSING])
    cells = cells.copy()
    cells[short[is_missing]] = b""
    return cells


def _tidied(column: Labels) -> Labels:
    cells = labels.cells_of(column)
    if len(cells) > _FEW and cells.dtype.kind in "iu":
        return replace(column, kind=Kind.WHOLE)
    is_text = cells.dtype.kind == "S"
    if len(cells) > _FEW and is_text and not cells.tobytes().translate(None, _PLAIN_LETTERS):
        cells = _blanked(cells)
        is_whole = not cells.tobytes().translate(None, b"\0-0123456789")
        kind = (
            Kind.WHOLE
            if is_whole and all(map(_WHOLE.fullmatch, Texts(cells[:SAMPLE])))
            else Kind.TEXT
        )
        if np.count_nonzero(cells == b"") <= 1:
            return Labels(Texts(cells), column.codes, kind)
        cells, codes = labels.distinct(cells)
        return Labels(Texts(cells), codes[column.codes], kind)
    texts = list(column.texts)
    if not is_typed(cells):
        texts = ["" if text.lower() in MISSING else unescape(tidy(text)) for text in texts]
    kind = Kind.WHOLE if all(map(_WHOLE.fullmatch, texts)) else Kind.TEXT
    return labels.respelled(replace(column, kind=kind), texts)


def _crossed(first: Labels, second: Labels) -> Labels:
    """Label each row by both columns. It is missing where either is."""
    pairs, codes = labels.distinct(first.codes * len(second.texts) + second.codes)
    lefts = list(first.texts)
    rights = [text.replace(",", ",,") for text in second.texts]  # so that no two pairs read alike
    texts = [
        lefts[left] and rights[right] and f"{lefts[left]}, {rights[right]}"
        for left, right in zip(*np.divmod(pairs, len(rights)), strict=True)
    ]
    return labels.respelled(Labels(texts, codes), texts)
