"""Making and joining columns of labels."""

from collections.abc import Iterable, Sequence

import numpy as np

from mars_cli.core.arrays import Bools, Ints
from mars_cli.data.table import Labels
from mars_cli.data.texts import Cells, Texts, is_typed, picked, spelled, text_cells

_MIXER = 0x9E3779B97F4A7C15  # an odd number with well mixed bits


def distinct(cells: Cells) -> tuple[Cells, Ints]:
    """Return the distinct cells, and which of them each row holds."""
    if np.ma.isMaskedArray(cells):
        values, filled_codes = distinct(np.ma.compressed(cells))
        codes = np.full(len(cells), len(values))
        codes[~np.ma.getmaskarray(cells)] = filled_codes
        return np.append(values.astype(bytes), b""), codes
    if cells.dtype == object:
        last_rows = dict(zip(cells.tolist(), range(len(cells)), strict=True))
        twins = np.fromiter(map(last_rows.get, cells.tolist()), np.int64, len(cells))
    else:
        twins = _twins(cells)
    chosen = np.flatnonzero(twins == np.arange(len(cells)))
    codes = np.empty(len(cells), np.int64)
    codes[chosen] = np.arange(len(chosen))
    return cells[chosen], codes[twins]


def _twins(cells: Cells) -> Ints:
    """Choose one row for each value, and return it for every row that holds the value.

    Rows are hashed into a table, where one row keeps each slot. Those that differ from it try
    again with another hash. This is several times as fast as sorting.
    """
    width = -(-cells.itemsize // 8)
    words = cells.view(f"S{cells.itemsize}").astype(f"S{8 * width}", copy=False)
    words = np.ascontiguousarray(words).view(np.uint64).reshape(-1, width)
    twins = np.empty(len(cells), np.int64)
    rows, mixer = np.arange(len(cells)), _MIXER
    while len(rows):
        slots = np.zeros(len(rows), np.uint64)
        for word in words.T:
            slots ^= slots >> 32
            slots ^= word
            slots *= mixer
        slots >>= 64 - len(rows).bit_length()
        keepers = np.empty(2 * len(rows), np.int64)
        keepers[slots.view(np.int64)] = np.arange(len(rows))
        found = keepers[slots.view(np.int64)]
        differs = np.logical_or.reduce([word[found] != word for word in words.T])
        twins[rows] = rows[found]
        rows, words, mixer = rows[differs], words[differs], mixer * _MIXER % 2**64
    return twins


def coded(cells: Cells) -> Labels:
    values, codes = distinct(cells)
    return Labels(Texts(values), codes)


def cells_of(column: Labels) -> Cells:
    """Return a column's distinct values."""
    return column.texts.cells if isinstance(column.texts, Texts) else text_cells(column.texts)


def repeated(text: str, rows: int) -> Labels:
    return Labels([text], np.zeros(rows, np.int64))


def respelled(column: Labels, texts: Iterable[str]) -> Labels:
    """Replace each of a column's texts. Those that become alike are merged."""
    codes: dict[str, int] = {}
    merged = np.array([codes.setdefault(text, len(codes)) for text in texts], np.int64)
    is_same = len(codes) == len(merged)
    return Labels(list(codes), column.codes if is_same else merged[column.codes], column.kind)


def joined(columns: Sequence[Labels]) -> Labels:
    """Put columns one below the other."""
    if len(columns) == 1:
        return columns[0]
    parts = list(map(cells_of, columns))
    if len({part.dtype.kind for part in parts}) > 1:
        parts = [text_cells(spelled(part)) if is_typed(part) else part for part in parts]
    values, merged = distinct(np.concatenate(parts))
    rows = sum(len(column.codes) for column in columns)
    codes = np.zeros(rows, np.int64)
    first_row, first_code = 0, 0
    for column in columns if len(values) > 1 else ():
        codes[first_row:][: len(column.codes)] = merged[first_code:][column.codes]
        first_row += len(column.codes)
        first_code += len(column.texts)
    return Labels(Texts(values), codes)


def holding(column: Labels, text: str) -> Bools:
    """Mark the rows that hold this text, in a column that is not typed."""
    cells = cells_of(column)
    matches = np.zeros(len(cells), bool) if is_typed(cells) else cells == text.encode()
    marks: Bools = matches[column.codes] if matches.any() else np.zeros(len(column.codes), bool)
    return marks


def first_rows(column: Labels, among: Bools) -> Ints:
    """Return the first of the marked rows for each text that has one, in order."""
    rows = np.flatnonzero(among)
    first = np.full(len(column.texts), len(among))
    np.minimum.at(first, column.codes[rows], rows)
    return np.sort(first[first < len(among)])


def in_order(column: Labels, leading: Bools) -> Labels:
    """Number the texts as they come in the leading rows, and then in the rest. Drop the unused."""
    order = column.codes[first_rows(column, leading)]
    new_codes = np.full(len(column.texts), -1)
    new_codes[order] = 0
    if len(order) < len(column.texts):
        rest = first_rows(column, new_codes[column.codes] < 0)
        order = np.concatenate([order, column.codes[rest]])
    new_codes[order] = np.arange(len(order))
    return Labels(picked(column.texts, order), new_codes[column.codes], column.kind)
