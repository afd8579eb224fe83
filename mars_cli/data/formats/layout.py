"""Telling a file's delimiter and header from its first rows."""

from collections import Counter
from contextlib import suppress
from itertools import islice

from mars_cli.data.cells import is_number, is_text
from mars_cli.data.formats.delimited import ALIGNED, split_rows
from mars_cli.data.options import Reading, fold
from mars_cli.errors import InputError

_MARKS = "\t;,|"


def find_delimiter(raw: bytes, reading: Reading) -> str:
    """Choose the delimiter that reveals the expected header; else a header and most numbers."""
    expected, trials = reading.expected(), dict[str, list[list[str]]]()
    for delimiter in (*_MARKS, ALIGNED, " "):
        rows = trials.setdefault(delimiter, [])
        with suppress(InputError):  # reported later, if this delimiter is the one
            top = islice(split_rows(raw, "", delimiter, reading.header_line or 1), 100)
            rows.extend(row for _, row in top if not is_remark(row))
        if delimiter in _MARKS and any(len(row) > 1 and holds(row, expected) for row in rows):
            return delimiter

    def splits(delimiter: str) -> bool:
        last = trials[delimiter][len(trials[delimiter]) // 2 :]  # which titles do not reach
        return 2 * sum(len(row) > 1 for row in last) >= max(len(last), 1)

    def merit(delimiter: str) -> tuple[bool, int]:
        rows = trials[delimiter]
        at = find_header(rows, expected)
        headed = at is not None and len(rows[at]) > 1 and not any(map(is_number, rows[at]))
        return headed, sum(is_number(cell) for row in rows for cell in row)

    def regularity(delimiter: str) -> int:
        return max(Counter(map(len, trials[delimiter])).values())

    usable = [mark for mark in _MARKS if mark != "," or reading.decimal != "," or merit(",")[0]]
    marks = list(filter(splits, usable))
    if spaces := list(filter(splits, (ALIGNED, " "))):
        space = max(spaces, key=regularity)
        # Spaces split names too, so they beat only a comma that seems to be a decimal mark.
        cells = [cell for row in trials[space][1:][-3:] for cell in row if "," in cell]
        decimal = marks == [","] and merit(space)[0] and all(map(is_number, cells))
        if not marks or (decimal and (space == ALIGNED or not merit(",")[0])):
            return space
    return max(marks or sorted(usable, key=lambda mark: mark != ","), key=merit)


def find_header(rows: list[list[str]], expected: set[str]) -> int | None:
    """Find the row with the expected names, or else the last full row of words before the data."""
    kept = [at for at, row in enumerate(rows) if not is_remark(row)]
    if not kept:
        return None
    filled = {at: sum(map(bool, rows[at])) for at in kept}
    width = Counter(filled[at] for at in kept[len(kept) // 2 :]).most_common(1)[0][0]
    if width == 1:  # one column, or a wide file in which one column is far the longest
        width = min(max(filled.values()), 2)
    full = [at for at in kept if filled[at] >= max(min(width, 2), width - 1)]
    if named := [at for at in full if holds(rows[at], expected)]:
        return named[0]

    def is_names(at: int) -> bool:
        cells = [(column, cell) for column, cell in enumerate(rows[at]) if cell]
        below = {pair for row in rows[at + 1 :] if row != rows[at] for pair in enumerate(row)}
        distinct = len({cell for _, cell in cells}) == len(cells)
        return distinct and all(is_text(cell) for _, cell in cells) and below.isdisjoint(cells)

    while len(full) > 1 and is_names(full[1]):
        del full[0]
    return full[0]


def is_remark(row: list[str]) -> bool:
    """Above the header, any line that starts with # is a comment, unless # names a column."""
    return row[0].startswith("#") and (row[0] != "#" or len(row) == 1)


def holds(row: list[str], expected: set[str]) -> bool:
    return bool(expected) and expected <= set(map(fold, row))
