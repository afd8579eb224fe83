"""Making and joining columns of text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from mars_cli.core.arrays import Bools, Ints
from mars_cli.data.table import Labels


class Codes:
    """Numbers texts in the order in which they come."""

    def __init__(self, *first: str) -> None:
        self._codes: dict[str, int] = defaultdict(count().__next__)
        self.of(first)

    def __len__(self) -> int:
        return len(self._codes)

    def of(self, texts: Iterable[str]) -> Ints:
        return np.fromiter(map(self._codes.__getitem__, texts), np.int64)

    def labels(self, codes: Ints) -> Labels:
        """Return the column whose rows have these codes."""
        return Labels(list(self._codes), codes)


def as_labels(texts: Iterable[str]) -> Labels:
    distinct = Codes()
    return distinct.labels(distinct.of(texts))


def repeated(text: str, rows: int) -> Labels:
    return Labels([text], np.zeros(rows, np.int64))


def respelled(column: Labels, texts: Iterable[str]) -> Labels:
    """Replace each of a column's texts. Those that become alike are merged."""
    merged = as_labels(texts)
    return Labels(merged.texts, merged.codes[column.codes])


def joined(columns: Sequence[Labels]) -> Labels:
    """Put columns one below the other."""
    if len(columns) == 1:
        return columns[0]
    distinct = Codes()
    codes = [distinct.of(column.texts)[column.codes] for column in columns]
    return distinct.labels(np.concatenate(codes))


def is_blank(column: Labels) -> Bools:
    """Mark the rows whose text is empty."""
    if "" not in column.texts:
        return np.zeros(len(column.codes), bool)
    blank: Bools = column.codes == column.texts.index("")
    return blank


def first_rows(column: Labels, among: Bools) -> Ints:
    """Return the first of the marked rows for each text that has one, in order."""
    rows = np.flatnonzero(among)
    none = len(among)
    first = np.full(len(column.texts), none)
    np.minimum.at(first, column.codes[rows], rows)
    return np.sort(first[first < none])


def in_order(column: Labels, leading: Bools) -> Labels:
    """Number the texts as they come in the leading rows, and then in the rest. Drop the unused."""
    order = column.codes[first_rows(column, leading)]
    is_placed = np.zeros(len(column.texts), bool)
    is_placed[order] = True
    if not is_placed.all():
        rest = column.codes[first_rows(column, ~is_placed[column.codes])]
        order = np.concatenate([order, rest])
    if np.array_equal(order, np.arange(len(column.texts))):  # as is usual in a file
        return column

    new_codes = np.zeros(len(column.texts), np.int64)
    new_codes[order] = np.arange(len(order))
    return Labels([column.texts[code] for code in order.tolist()], new_codes[column.codes])
