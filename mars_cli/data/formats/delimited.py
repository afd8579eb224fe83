"""CSV and its kin: text whose cells a mark or spaces separate."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from mars_cli.data.cells import is_number
from mars_cli.data.formats.chunks import AnyChunk, Chunk, split_plain
from mars_cli.data.formats.grid import from_grid
from mars_cli.data.formats.header import find_header, holds, is_remark
from mars_cli.data.formats.source import Source
from mars_cli.data.records import Records
from mars_cli.errors import InputError

_MARKS = "\t;,|"
_ALIGNED = "  "  # as a delimiter: two or more spaces, or any tabs
_END = "\0end"  # a last line, which an unclosed quote would swallow
_ROWS_TRIED = 100
_FIRST_PIECE, _PIECE = 2**12, 2**20  # bytes


def read(source: Source) -> Records | None:
    delimiter = source.reading.delimiter or _find_delimiter(source)
    return from_grid(source, _chunks(source, delimiter), delimiter)


def _chunks(source: Source, delimiter: str) -> Iterator[AnyChunk]:
    """Split the text in pieces of whole lines. The first are short, as they may be only a trial."""
    text, line = source.text, source.reading.header_line or 1
    start = sum(map(len, islice(io.BytesIO(text), line - 1)))
    size = _FIRST_PIECE
    while start < len(text):
        end = text.find(b"\n", start + size) + 1 or len(text)
        piece = text[start:end]
        size *= 2
        chunk: AnyChunk | None = split_plain(piece, delimiter, line)
        if chunk is None:
            chunk, open_quote = _split(piece.decode(), delimiter, line)
            if open_quote and end < len(text):
                continue  # with a longer piece
            if open_quote:
                yield chunk
                raise InputError(f'{source.name}, line {open_quote}: a quote (") is never closed.')
        yield chunk
        line += piece.count(b"\n") if isinstance(chunk, Chunk) else len(chunk.starts)
        start, size = end, min(size, _PIECE)


def _split(text: str, delimiter: str, first_line: int) -> tuple[Chunk, int]:
    """Return the rows, and the line of a last one that ends within quotes, or else 0."""
    lines: Iterable[str] = io.StringIO(text)
    if delimiter == _ALIGNED:
        lines = (re.sub(r"\s{2,}|\t", "\t", line.strip()) for line in lines)
        delimiter = "\t"
    elif delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True)
    rows = list(reader)
    spans = np.ones(len(rows), np.int64)
    if reader.line_num > len(rows):  # a quoted cell runs over several lines
        spans += ["".join(row).count("\n") for row in rows]
    starts = first_line + spans.cumsum() - spans
    return Chunk(starts[:-1], rows[:-1]), 0 if rows[-1] == [_END] else int(starts[-1])


@dataclass(frozen=True)
class _Trial:
    """A file's first rows, as one delimiter splits them."""

    delimiter: str
    rows: list[list[str]]
    expected: set[str]  # names in the header

    @classmethod
    def of(cls, source: Source, delimiter: str) -> "_Trial":
        rows: list[list[str]] = []
        chunks = _chunks(source, delimiter)
        with suppress(InputError):  # reported later, if this delimiter is the one
            for line in islice((line for chunk in chunks for line in chunk.lines()), _ROWS_TRIED):
                is_comment_below_header = bool(rows) and line.cells[0] == "#"
                if not is_remark(line.cells) and not is_comment_below_header:
                    rows.append(line.cells)
        return cls(delimiter, rows, source.reading.expected())

    def shows_expected_names(self) -> bool:
        return any(len(row) > 1 and holds(row, self.expected) for row in self.rows)

    def splits_most_rows(self) -> bool:
        lower_half = self.rows[len(self.rows) // 2 :]  # which titles do not reach
        return 2 * sum(len(row) > 1 for row in lower_half) >= max(len(lower_half), 1)

    def shows_a_header(self) -> bool:
        at = find_header(self.rows, self.expected)
        return at is not None and len(self.rows[at]) > 1 and not any(map(is_number, self.rows[at]))

    def merit(self) -> tuple[bool, int]:
        return self.shows_a_header(), sum(is_number(cell) for row in self.rows for cell in row)

    def rows_of_one_length(self) -> int:
        return max(Counter(map(len, self.rows)).values())


def _find_delimiter(source: Source) -> str:
    """Choose the delimiter that reveals the expected header; else a header and most numbers."""
    trials = {}
    for mark in _MARKS:
        trials[mark] = _Trial.of(source, mark)
        if trials[mark].shows_expected_names():
            return mark
    comma = trials[","]
    if source.reading.decimal == "," and not comma.shows_a_header():
        del trials[","]
    marks = [trial for trial in trials.values() if trial.splits_most_rows()]

    spaces = [_Trial.of(source, _ALIGNED), _Trial.of(source, " ")]
    spaces = [trial for trial in spaces if trial.splits_most_rows()]
    if spaces:
        space = max(spaces, key=_Trial.rows_of_one_length)
        # Spaces split names too, so they beat only a comma that seems to be a decimal mark.
        if not marks or (marks == [comma] and _comma_is_decimal(comma, space)):
            return space.delimiter
    comma_first = sorted(trials.values(), key=lambda trial: trial is not comma)
    return max(marks or comma_first, key=_Trial.merit).delimiter


def _comma_is_decimal(comma: _Trial, space: _Trial) -> bool:
    last_rows = space.rows[1:][-3:]
    with_commas = [cell for row in last_rows for cell in row if "," in cell]
    if not space.shows_a_header() or not all(map(is_number, with_commas)):
        return False
    return space.delimiter == _ALIGNED or not comma.shows_a_header()
