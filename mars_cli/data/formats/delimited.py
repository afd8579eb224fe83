"""CSV and its kin: text whose cells a mark or spaces separate."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from mars_cli.data.cells import is_number
from mars_cli.data.formats.grid import Chunk, from_grid, nonempty
from mars_cli.data.formats.header import find_header, holds, is_remark
from mars_cli.data.formats.source import Source
from mars_cli.data.records import BLOCK, Records
from mars_cli.errors import InputError

_MARKS = "\t;,|"
_ALIGNED = "  "  # as a delimiter: two or more spaces, or any tabs
_END = "\0end"  # a last line, which an unclosed quote would swallow


def read(source: Source) -> Records | None:
    delimiter = source.reading.delimiter or _find_delimiter(source)
    records = from_grid(source, _chunks(source, delimiter, BLOCK), delimiter)
    if records:
        records.thousands = {";": "likely", "\t": "possible"}.get(delimiter, "")
    return records


def _chunks(source: Source, delimiter: str, size: int) -> Iterator[Chunk]:
    first = source.reading.header_line or 1
    lines: Iterable[str] = islice(
        io.TextIOWrapper(io.BytesIO(source.text), "utf-8"), first - 1, None
    )
    if delimiter == _ALIGNED:
        lines, delimiter = (re.sub(r"\s{2,}|\t", "\t", line.strip()) for line in lines), "\t"
    elif delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True)
    done = 0
    while rows := list(islice(reader, size)):
        spans = np.ones(len(rows), np.int64)
        if reader.line_num - done > len(rows):
            spans += ["".join(row).count("\n") for row in rows]
        starts, done = first + done + spans.cumsum() - spans, reader.line_num
        last = rows.pop() if rows[-1] and rows[-1][-1].endswith(_END) else [_END]
        yield starts[: len(rows)], rows
        if last != [_END]:
            raise InputError(f'{source.name}, line {starts[-1]}: a quote (") is never closed.')


def _find_delimiter(source: Source) -> str:
    """Choose the delimiter that reveals the expected header; else a header and most numbers."""
    reading = source.reading
    expected, trials = reading.expected(), dict[str, list[list[str]]]()
    for delimiter in (*_MARKS, _ALIGNED, " "):
        rows = trials.setdefault(delimiter, [])
        with suppress(InputError):  # reported later, if this delimiter is the one
            top = islice(chain.from_iterable(map(nonempty, _chunks(source, delimiter, 100))), 100)
            for _, row in top:
                if not (is_remark(row) or (rows and row[0] == "#")):  # below the header, a comment
                    rows.append(row)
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
    if spaces := list(filter(splits, (_ALIGNED, " "))):
        space = max(spaces, key=regularity)
        # Spaces split names too, so they beat only a comma that seems to be a decimal mark.
        cells = [cell for row in trials[space][1:][-3:] for cell in row if "," in cell]
        decimal = marks == [","] and merit(space)[0] and all(map(is_number, cells))
        if not marks or (decimal and (space == _ALIGNED or not merit(",")[0])):
            return space
    return max(marks or sorted(usable, key=lambda mark: mark != ","), key=merit)
