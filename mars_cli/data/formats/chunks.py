"""Some rows of a grid as they were written, and how to split plain lines in bulk."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mars_cli.core.arrays import Ints
from mars_cli.data.texts import Cells, cut_cells, spelled, text_cells

_ODD_SPACE = re.compile(r"[^\S\t-\r ]")  # which Python strips from text, and numpy does not


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Chunk:
    starts: Ints  # the line on which each row starts
    rows: list[list[str]]

    @classmethod
    def of(cls, lines: list[Line]) -> "Chunk":
        starts = np.array([line.number for line in lines], np.int64)
        return cls(starts, [line.cells for line in lines])

    def has_width(self, width: int) -> bool:
        return set(map(len, self.rows)) == {width}

    def column(self, at: int) -> Cells:
        return text_cells([row[at] for row in self.rows])

    def lines(self) -> Iterator[Line]:
        """Yield the rows that are not empty, without the spaces around their cells."""
        for number, row in zip(self.starts.tolist(), self.rows, strict=True):
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield Line(number, cells)


@dataclass(frozen=True)
class PlainChunk:
    """Lines of one length, whose cells are cut from the text only when they are wanted."""

    starts: Ints  # the lines' numbers
    content: NDArray[np.uint8]
    cell_starts: Ints  # (lines, cells)
    cell_ends: Ints

    def has_width(self, width: int) -> bool:
        return bool(self.cell_ends.shape[1] == width)

    def column(self, at: int) -> Cells:
        return cut_cells(self.content, self.cell_starts[:, at], self.cell_ends[:, at])

    def lines(self) -> Iterator[Line]:
        cells = spelled(cut_cells(self.content, self.cell_starts.ravel(), self.cell_ends.ravel()))
        width = self.cell_ends.shape[1]
        rows = [cells[at : at + width] for at in range(0, len(cells), width)]
        return Chunk(self.starts, rows).lines()


AnyChunk = Chunk | PlainChunk


def split_plain(piece: bytes, delimiter: str, first_line: int) -> PlainChunk | None:
    """Split lines as the csv module would, or return None unless they are plain and alike."""
    if delimiter.startswith(" ") or not delimiter.isascii() or not piece.endswith(b"\n"):
        return None
    may_be_odd = not piece.isascii() or any(byte in piece for byte in b"\x1c\x1d\x1e\x1f")
    if may_be_odd and _ODD_SPACE.search(piece.decode()):
        return None
    content = np.frombuffer(piece, np.uint8)
    ends_a_line = content == ord("\n")
    ends = np.flatnonzero(ends_a_line | (content == ord(delimiter)))
    lines = np.count_nonzero(ends_a_line)
    width, extra = divmod(len(ends), lines)
    if extra or not ends_a_line[ends[width - 1 :: width]].all():
        return None
    starts = np.concatenate([[0], ends[:-1] + 1])
    if b'"' in piece:
        is_quote = content == ord('"')
        is_quoted = is_quote[starts] & is_quote[ends - 1] & (ends - starts >= 2)
        if 2 * np.count_nonzero(is_quoted) < np.count_nonzero(is_quote):
            return None
        starts, ends = starts + is_quoted, ends - is_quoted
    numbers = first_line + np.arange(lines)
    return PlainChunk(numbers, content, starts.reshape(-1, width), ends.reshape(-1, width))
