"""Splitting lines in bulk, as the csv module would, where no quote or odd space is in the way."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mars_cli.core.arrays import Ints
from mars_cli.data.formats.grid import Chunk
from mars_cli.data.formats.header import Line
from mars_cli.data.texts import Cells, cut_cells, spelled

_ODD_SPACE = re.compile(r"[^\S\t-\r ]")  # which Python strips from text, and numpy does not


@dataclass(frozen=True)
class PlainChunk:
    """Lines of one length. It stands in for a `Chunk`."""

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
        return Chunk(
            self.starts, [cells[at : at + width] for at in range(0, len(cells), width)]
        ).lines()


def split(piece: bytes, delimiter: str, first_line: int) -> PlainChunk | None:
    """Split whole lines, or return None unless all are plain and of one length."""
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
