"""A file's wanted columns as arrays: text as codes, and numbers as floats."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.data.cells import Numbers, as_value
from mars_cli.data.options import Reading, fold
from mars_cli.data.records import Columns, Records, check_rows
from mars_cli.errors import listing

_MOST_FAULTS = 1000  # cells that are no numbers, which are let be in case their rows are totals


class Codes(dict[str, int]):
    """Numbers texts in the order in which they come."""

    def __missing__(self, text: str) -> int:
        self[text] = len(self)
        return self[text]

    def of(self, texts: Iterable[str]) -> Ints:
        return np.fromiter(map(self.__getitem__, texts), np.int64)


@dataclass
class Frame:
    places: Ints
    texts: dict[int, tuple[list[str], Ints]]  # a column's distinct cells, and each row's
    numbers: Floats  # (rows, Columns.numbers): NaN if missing, and infinite if no number
    units: tuple[list[str], Ints]  # those written in the cells
    faults: list[tuple[int, str]]  # the place of each infinity, and what is wrong with it

    def keep(self, rows: Bools) -> None:
        self.places, self.numbers = self.places[rows], self.numbers[rows]
        self.texts = {at: (names, codes[rows]) for at, (names, codes) in self.texts.items()}
        self.units = self.units[0], self.units[1][rows]


def collect(records: Records, columns: Columns, reading: Reading) -> Frame:
    """Read the rows that pass --where."""
    convention, faults, rows = _convention(records, columns, reading), [], 0
    names = {at: Codes() for at in columns.texts}
    units, seen = Codes({"": 0}), {at: dict[str, str]() for at in columns.tests}
    parts = []

    def read(at: int, cells: list[str], places: Ints) -> tuple[Floats, NDArray[np.integer]]:
        if (values := convention.read_plain(cells)) is not None:
            return values, np.zeros(len(cells), np.int8)
        found: dict[str, tuple[float, str]] = {}
        for cell, place in zip(cells, places.tolist(), strict=True):
            try:
                found[cell] = found.get(cell) or convention.read(cell)
            except ValueError as error:
                found[cell] = np.inf, ""
                faults.append((place, f"in '{records.header[at]}', {error}"))
        if len(faults) > _MOST_FAULTS:
            raise records.error(*min(faults))
        return np.array([found[cell][0] for cell in cells]), units.of(found[c][1] for c in cells)

    for places, cells in records.blocks(columns):
        for at in columns.tests:
            seen[at] |= {cell: as_value(cell) for cell in set(cells[at]).difference(seen[at])}
        for at, allowed in columns.tests.items():
            passed = [seen[at][cell] in allowed for cell in cells[at]]
            places = places[np.array(passed, bool)]
            cells = {other: list(compress(cells[other], passed)) for other in cells}
        check_rows(records.name, (rows := rows + len(places)) * len(columns.rewards))
        values, written = zip(*(read(at, cells[at], places) for at in columns.numbers), strict=True)
        texts = [codes.of(cells[at]) for at, codes in names.items()]
        parts.append((places, np.column_stack(values), np.column_stack(written), *texts))

    _note_absent(records, columns, {at: set(values.values()) for at, values in seen.items()})
    places, numbers, in_cells, *texts = map(np.concatenate, zip(*parts, strict=True))
    labels = {at: (list(names[at]), codes) for at, codes in zip(names, texts, strict=True)}
    return Frame(places, labels, numbers, (list(units), in_cells), faults)


def _convention(records: Records, columns: Columns, reading: Reading) -> Numbers:
    if reading.decimal and not records.timings:
        return Numbers(reading.decimal, grouped=True)
    cells = [row[at] for row in records.sample for at in columns.numbers]
    numbers, dotted = Numbers.infer(cells), [cell for cell in cells if "." in cell]
    if columns.count is not None and not all(cell.endswith(".000") for cell in filter(None, cells)):
        for mark, other in (".,", ",."):  # counts are whole, so 10,000 is ten thousand
            if any(re.fullmatch(rf"\d{{1,3}}([{other}]\d{{3}})+", cell) for cell in cells):
                return Numbers(mark, grouped=True)
    in_doubt = records.thousands and numbers.mark == "." and dotted
    if in_doubt and all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}\D*", cell) for cell in dotted):
        remedy = "--decimal , if it separates thousands"
        if any(re.fullmatch(r"-?\d{3}\D*", cell) for cell in cells):
            places, block = next(records.blocks(columns))
            at = min(block[at].index(dotted[0]) for at in block if dotted[0] in block[at])
            raise records.error(
                places[at], f"'{dotted[0]}' is unclear. Give --decimal . or {remedy}."
            )
        if records.thousands == "likely":
            records.note(f"the point in {dotted[0]} is decimal. Give {remedy}.")
    return numbers


def _note_absent(records: Records, columns: Columns, seen: dict[int, set[str]]) -> None:
    for at, wanted in columns.tests.items():
        start, folded = f"--where {records.header[at]}", set(map(fold, wanted))
        if absent := sorted(wanted - seen[at]):
            records.note(
                f"{start}: no row has {listing(absent)}, only {listing(sorted(seen[at]))}."
            )
        elif near := sorted(value for value in seen[at] - wanted if fold(value) in folded):
            records.note(f"{start} goes by exact spelling, and left out {listing(near)}.")
