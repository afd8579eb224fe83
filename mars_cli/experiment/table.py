"""From a file as it was saved to a header and rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from mars_cli.errors import InputError
from mars_cli.experiment import limits
from mars_cli.experiment.cells import is_number, is_text, unescape
from mars_cli.experiment.reading import Reading, fold, tidy
from mars_cli.files import read_bytes

Row = tuple[int, list[str]]  # a line number, and the cells that start there
_SAMPLE = 1000  # the rows from which the layout is worked out
_MARKS, _ALIGNED = "\t;,|", "  "
_END = "\0end"  # a last line, which an unclosed quote would swallow


@dataclass
class Table:
    name: str
    delimiter: str
    header: list[str]
    header_line: int  # 0 if the file has none
    sample: list[list[str]]  # the first rows, padded to the header's length
    rows: Iterable[Row]  # all that are below the header and not empty
    notes: list[str]

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {problem}")


def is_comment(cells: list[str], delimiter: str) -> bool:
    """Below the header, "# 3 failed" is a comment, but "#3" may be the name of an arm."""
    spaced = cells[0] == "#" and delimiter == " "
    return cells[0].startswith("#") and (spaced or cells[0][1:2] == " " or not any(cells[1:]))


def open_table(path: str, reading: Reading, arms: Collection[str]) -> Table | None:
    """Find a file's delimiter and header, or return None if it is empty."""
    name = "standard input" if path == "-" else path
    raw = _as_utf8(read_bytes(path, limits.DATA_BYTES), name, reading.encoding)
    first = reading.header_line or 1
    delimiter = reading.delimiter or _delimiter(raw, name, first, reading.expected())
    rows = _rows(raw, name, delimiter, first)
    top = list(islice(rows, _SAMPLE))
    at = 0 if reading.header_line and top else _header([row for _, row in top], reading.expected())
    if at is None:
        return None
    (line, header), above = top[at], [row for _, row in top[:at] if not row[0].startswith("#")]
    notes = [f"{name}: the header is on line {line}; what is above it was skipped."] * bool(above)
    body = [row for _, row in top[at + 1 :] if not is_comment(row, delimiter)]

    while not header[-1]:
        header = header[:-1]
    if not (reading.wide or reading.header_line or above) and _is_pull(top[at][1], arms):
        line, header, body, at = 0, ["arm", "reward"], [top[at][1], *body], at - 1
    elif delimiter != "," and len(body) > 1 and _has_row_names(header, body):
        header = ["", *header]
    sample = [row + [""] * (len(header) - len(row)) for row in body]
    header = [unescape(tidy(cell)) for cell in header]
    return Table(name, delimiter, header, line, sample, chain(top[at + 1 :], rows), notes)


def _as_utf8(raw: bytes, name: str, encoding: str) -> bytes:
    remedy = "Give --encoding, such as cp1252 or utf-16, or save it as CSV in UTF-8."
    try:
        text = raw.decode(encoding)
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        shown = encoding.removesuffix("-sig").upper()
        raise InputError(f"{name}, line {line}: this is not {shown} text. {remedy}") from None
    except LookupError:
        raise InputError(f"unknown --encoding '{encoding}'. Try cp1252 or utf-16.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name}, line {line}: this is not text, as it has NUL bytes. {remedy}")
    if (lines := max(text.count("\n"), text.count("\r"))) > limits.ROWS + 1:
        raise InputError(f"{name} has {lines:,} lines; the limit is {limits.ROWS:,}. Use fewer.")
    return text.encode(errors="replace")


def _rows(raw: bytes, name: str, delimiter: str, first: int) -> Iterator[Row]:
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(raw), "utf-8-sig")
    lines = islice(lines, first - 1, None)
    if delimiter == _ALIGNED:
        lines, delimiter = (re.sub(r"\s{2,}|\t", "\t", line.strip()) for line in lines), "\t"
    elif delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True)
    line = first
    try:
        for cells in reader:
            if cells and cells[-1].endswith(_END):
                if cells == [_END]:
                    return
                break
            cells = [cell.strip() for cell in cells]
            if any(cells):
                yield line, cells
            line = first + reader.line_num
    except csv.Error:  # a cell too long for the csv module
        pass
    raise InputError(
        f'{name}, line {line}: a quote (") is never closed, or a cell is huge. Mend it.'
    )


def _delimiter(raw: bytes, name: str, first: int, expected: set[str]) -> str:
    """Choose the mark that reveals the expected header, or else the most numbers; else spaces."""
    trials: dict[str, list[list[str]]] = {}
    for delimiter in (*_MARKS, _ALIGNED, " "):
        rows = trials.setdefault(delimiter, [])
        with suppress(InputError):  # reported later, if this delimiter is the one
            rows.extend(row for _, row in islice(_rows(raw, name, delimiter, first), 100))
        rows[:] = [row for row in rows if not _is_remark(row)]
        if delimiter in _MARKS and any(len(row) > 1 and _holds(row, expected) for row in rows):
            return delimiter

    def splits(delimiter: str) -> bool:
        last = trials[delimiter][len(trials[delimiter]) // 2 :]  # which titles do not reach
        return 2 * sum(len(row) > 1 for row in last) >= max(len(last), 1)

    def numbers(delimiter: str) -> int:
        return sum(is_number(cell) for row in trials[delimiter] for cell in row)

    def regularity(delimiter: str) -> int:
        return max(Counter(map(len, trials[delimiter])).values())

    if marks := list(filter(splits, _MARKS)):
        return max(marks, key=numbers)
    if spaces := list(filter(splits, (_ALIGNED, " "))):
        return max(spaces, key=regularity)
    return max("," + _MARKS, key=numbers)


def _header(rows: list[list[str]], expected: set[str]) -> int | None:
    """Find the row with the expected names, or else the last full row of words before the data."""
    kept = [at for at, row in enumerate(rows) if not _is_remark(row)]
    if not kept:
        return None
    filled = {at: sum(map(bool, rows[at])) for at in kept}
    width = Counter(filled[at] for at in kept[len(kept) // 2 :]).most_common(1)[0][0]
    if width == 1:  # one column, or a wide file in which one column is far the longest
        width = min(max(filled.values()), 2)
    full = [at for at in kept if filled[at] >= max(min(width, 2), width - 1)]
    if named := [at for at in full if _holds(rows[at], expected)]:
        return named[0]

    def is_names(at: int) -> bool:
        cells = [(column, cell) for column, cell in enumerate(rows[at]) if cell]
        below = {pair for row in rows[at + 1 :] if row != rows[at] for pair in enumerate(row)}
        distinct = len({cell for _, cell in cells}) == len(cells)
        return distinct and all(is_text(cell) for _, cell in cells) and below.isdisjoint(cells)

    while len(full) > 1 and is_names(full[1]):
        del full[0]
    return full[0]


def _is_remark(row: list[str]) -> bool:
    """Above the header, any line that starts with # is a comment, unless # names a column."""
    return row[0].startswith("#") and (row[0] != "#" or len(row) == 1)


def _holds(row: list[str], expected: set[str]) -> bool:
    return bool(expected) and expected <= set(map(fold, row))


def _is_pull(row: list[str], arms: Collection[str]) -> bool:
    """A log that began as an empty file has no header: its first row is an arm and a reward."""
    return len(row) == 2 and (is_text(row[0]) or tidy(row[0]) in arms) and not is_text(row[1])


def _has_row_names(header: list[str], body: list[list[str]]) -> bool:
    """R's write.table numbers the rows, and gives that column no cell in the header."""
    return all(len(row) == len(header) + 1 and row[0] == str(at) for at, row in enumerate(body, 1))
