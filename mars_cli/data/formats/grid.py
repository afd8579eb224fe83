"""Rows of cells as people lay them out, in a text file or a sheet: titles, a header, comments."""

import re
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter

import numpy as np

from mars_cli.core.arrays import Ints
from mars_cli.data.cells import is_error, is_number, is_text
from mars_cli.data.formats.header import Row, is_comment, take_header
from mars_cli.data.formats.source import Source
from mars_cli.data.records import SAMPLE, Block, Columns, Records
from mars_cli.errors import InputError, counted, listing

Chunk = tuple[Ints, list[list[str]]]  # some rows, and the line on which each starts


def nonempty(chunk: Chunk) -> Iterator[Row]:
    for line, row in zip(chunk[0].tolist(), chunk[1], strict=True):
        if any(cells := [cell.strip() for cell in row]):
            yield line, cells


def from_grid(source: Source, chunks: Iterator[Chunk], delimiter: str) -> Records | None:
    """Return the records below the header, or None if there is nothing but comments."""
    top: list[Row] = []
    while len(top) < SAMPLE and (chunk := next(chunks, None)):
        top += nonempty(chunk)
    if not (header := take_header(source, top[:SAMPLE], delimiter)):
        return None
    top, width = top[header.below :], len(header.names)
    body = [(n, row) for n, row in top[:SAMPLE] if not is_comment(row, delimiter)]
    sample = [(row + [""] * width)[:width] for _, row in body]
    if not sample and not header.sure and (header.notes or not _is_plain(header.names, source)):
        raise InputError(
            f"{source.name} holds no rewards, and '{listing(header.names, 4)}' looks like no "
            "header. Start it with the line arm,reward, or give --input-format."
        )

    def blocks(columns: Columns) -> Iterator[Block]:
        comments: list[int] = []
        first = np.array([line for line, _ in top], np.int64), [row for _, row in top]
        for lines, rows in chain([first], chunks):
            if not (firsts := _regular(rows, header.names)):
                kept = dict(_mended(records, nonempty((lines, rows)), columns, delimiter, comments))
                lines, rows = np.array(list(kept), np.int64), list(kept.values())
            yield (
                lines,
                {at: _column(rows, at) if at or not firsts else firsts for at in columns.wanted},
            )
        if comments:
            records.note(f"skipped {counted(len(comments), 'comment line')}.")

    records = Records(source.name, header.names, sample, blocks, header.notes)
    for line, row in () if header.sure else body[:10]:
        if all(map(is_text, row)) and sum(other[0] == row[0] for other in sample) == 1:
            records.tips[line] = (
                f" If this is the header, under a title, give --header-line {line}."
            )
    return records


def _is_plain(names: list[str], source: Source) -> bool:
    enough = len(names) > 1 or source.reading.arm_per_file or source.reading.wide
    return enough and not any(re.search(r"^[<{\[]|[{}=]|[.!?:]$", name) for name in names)


def _column(rows: list[list[str]], at: int) -> list[str]:
    return list(map(str.strip, map(itemgetter(at), rows)))


def _regular(rows: list[list[str]], header: list[str]) -> list[str]:
    """Return the first column if `_mended` has nothing to do, far faster than it would find so."""
    if set(map(len, rows)) != {len(header)} or not all(header[1:]):
        return []
    kinds = set(first := _column(rows, 0))
    return first if kinds.isdisjoint(("", header[0])) and "#" not in "".join(kinds) else []


def _mended(
    records: Records, rows: Iterator[Row], columns: Columns, delimiter: str, comments: list[int]
) -> Iterator[Row]:
    """Yield rows of the header's length, without comments or repeats of the header."""
    header, sample, width = records.header, records.sample, len(records.header)
    reward = None if columns.arm is None else columns.rewards[0]
    # Any # starts a comment, unless the first column holds labels such as #1, #2.
    named = 0 in (columns.arm, *columns.labels.values())
    hashes = named or 2 * sum(row[0].startswith("#") for row in sample) > len(sample)
    unnamed = [at for at, name in enumerate(header) if at and not name]
    for line, cells in rows:
        if cells[0].startswith("#") and (
            is_comment(cells, delimiter) or not (hashes or is_error(cells[0]))
        ):
            comments.append(line)
            continue
        if any(cells[width:]):
            raise records.error(
                line,
                f"there are more cells than the {width} in the header. Name every column, and put "
                "quotes round a cell that holds the delimiter, such as a number with a comma "
                "(see --decimal, --delimiter and --header-line).",
            )
        if len(cells) < width:
            lacks_reward = reward == len(cells) == width - 1 and not is_number(cells[-1])
            if delimiter.startswith(" ") and not lacks_reward:
                raise records.error(
                    line, "spaces do not show which cell is missing. Write NA in it."
                )
            cells = cells + [""] * (width - len(cells))
        if reward is not None and not cells[reward] and any(cells[at] for at in unnamed):
            raise records.error(
                line, "a cell is under no name. If tabs align it, try --delimiter space."
            )
        if cells[:width] != header or all(map(is_number, header)):
            yield line, cells
