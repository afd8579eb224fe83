"""A file's wanted columns as arrays: text as codes, and numbers as floats."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.data.cells import UNSAVED, UNSAVED_PROBLEM, NoNumberError, Numbers, as_value
from mars_cli.data.labels import Codes
from mars_cli.data.options import Reading, fold
from mars_cli.data.records import Block, Columns, Records, check_rows
from mars_cli.data.table import Labels
from mars_cli.data.text_column import TextColumn
from mars_cli.errors import listing

_MOST_FAULTS = 1000  # cells that are no numbers, which are let be in case their rows are totals


@dataclass
class Frame:
    places: Ints
    texts: dict[int, Labels]  # by column
    numbers: Floats  # (rows, Columns.numbers): NaN if missing, and infinite if no number
    units: Labels  # those written in the cells, with codes in the shape of `numbers`
    faults: dict[int, str]  # what is wrong at each place that has an infinity

    def keep(self, rows: Bools) -> None:
        self.places = self.places[rows]
        self.numbers = self.numbers[rows]
        self.units = Labels(self.units.texts, self.units.codes[rows])
        for at, column in self.texts.items():
            self.texts[at] = Labels(column.texts, column.codes[rows])


def collect(records: Records, columns: Columns, reading: Reading) -> Frame:
    """Read the rows that pass --where."""
    where = _Where(records, columns)
    numbers = _NumberReader(records, columns, _convention(records, columns, reading))
    texts = {at: TextColumn() for at in columns.texts}
    places = []
    rows = 0
    for whole_block in records.blocks(columns):
        block = where.passing(whole_block)
        rows += len(block.places)
        check_rows(records.name, rows * len(columns.rewards) if reading.wide else rows)
        places.append(block.places)
        numbers.read(block)
        for at, column in texts.items():
            column.add(block.cells[at])
    where.note_absent_values()

    return Frame(
        places=np.concatenate(places),
        texts={at: column.labels() for at, column in texts.items()},
        numbers=np.concatenate(numbers.values),
        units=numbers.units.labels(np.concatenate(numbers.unit_codes)),
        faults=numbers.faults,
    )


class _Where:
    """Applies --where, and remembers the values that it has seen."""

    def __init__(self, records: Records, columns: Columns) -> None:
        self._records = records
        self._tests = columns.tests
        self._values: dict[int, dict[str, str]] = {at: {} for at in columns.tests}  # by cell

    def passing(self, block: Block) -> Block:
        if not self._tests:
            return block
        passes = np.ones(len(block.places), bool)
        for at, allowed in self._tests.items():
            cells, values = block.cells[at], self._values[at]
            for cell in set(cells).difference(values):
                if cell == UNSAVED:
                    raise self._records.error(block.places[cells.index(cell)], UNSAVED_PROBLEM)
                values[cell] = as_value(cell)
            passes &= np.array([values[cell] in allowed for cell in cells], bool)
        marks = passes.tolist()
        kept = {at: list(compress(cells, marks)) for at, cells in block.cells.items()}
        return Block(block.places[passes], kept)

    def note_absent_values(self) -> None:
        for at, allowed in self._tests.items():
            flag = f"--where {self._records.header[at]}"
            seen = set(self._values[at].values())
            folded = set(map(fold, allowed))
            absent = sorted(allowed - seen)
            near = sorted(value for value in seen - allowed if fold(value) in folded)
            if absent:
                self._records.note(
                    f"{flag}: no row has {listing(absent)}, only {listing(sorted(seen))}."
                )
            elif near:
                self._records.note(f"{flag} goes by exact spelling, and left out {listing(near)}.")


class _NumberReader:
    """Reads the columns of numbers, and gathers an array for each block."""

    def __init__(self, records: Records, columns: Columns, convention: Numbers) -> None:
        self._records = records
        self._columns = columns
        self._convention = convention
        self.values: list[Floats] = []
        self.units = Codes("")
        self.unit_codes: list[Ints] = []
        self.faults: dict[int, str] = {}

    def read(self, block: Block) -> None:
        shape = (len(block.places), len(self._columns.numbers))
        values = np.empty(shape)
        unit_codes = np.zeros(shape, np.int64)
        for side, at in enumerate(self._columns.numbers):
            plain = self._convention.read_plain(block.cells[at])
            if plain is None:
                values[:, side], unit_codes[:, side] = self._read_each(block, at)
            else:
                values[:, side] = plain
        self.values.append(values)
        self.unit_codes.append(unit_codes)

    def _read_each(self, block: Block, at: int) -> tuple[list[float], Ints]:
        cells = block.cells[at]
        values, units, problems = {}, {}, {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell], units[cell] = self._convention.read(cell)
            except ValueError as error:
                values[cell], units[cell] = np.inf, ""
                problems[cell] = self._explain(at, cell, error)
        if problems:
            self._add_faults(block.places, cells, problems)
        return [values[cell] for cell in cells], self.units.of(units[cell] for cell in cells)

    def _explain(self, at: int, cell: str, error: ValueError) -> str:
        problem = f"in '{self._records.header[at]}', {error}"
        if not isinstance(error, NoNumberError):
            return problem
        if at == self._columns.count:
            return f"{problem} Correct it, or delete the row."
        if cell.lower() in ("yes", "no", "y", "n"):
            return f"{problem} Write yes and no as 1 and 0, or as TRUE and FALSE."
        return f"{problem} Correct it, or write NA to skip it."

    def _add_faults(self, places: Ints, cells: list[str], problems: dict[str, str]) -> None:
        for place, cell in zip(places.tolist(), cells, strict=True):
            if cell in problems:
                self.faults.setdefault(place, problems[cell])
        if len(self.faults) > _MOST_FAULTS:
            first = min(self.faults)
            raise self._records.error(first, self.faults[first])


def _convention(records: Records, columns: Columns, reading: Reading) -> Numbers:
    """Work out which mark is decimal, from --decimal or the first rows."""
    if records.from_tool:
        return Numbers()
    if reading.decimal:
        return Numbers(reading.decimal, grouped=True)
    cells = [row[at] for row in records.sample for at in columns.numbers]
    if columns.count is not None and not all(cell.endswith(".000") for cell in cells if cell):
        # Counts are whole, so 10,000 and 10.000 are both ten thousand.
        if any(re.fullmatch(r"\d{1,3}(,\d{3})+", cell) for cell in cells):
            return Numbers(".", grouped=True)
        if any(re.fullmatch(r"\d{1,3}(\.\d{3})+", cell) for cell in cells):
            return Numbers(",", grouped=True)
    convention = Numbers.infer(cells)
    if convention.mark == "." and records.delimiter in (";", "\t"):
        _doubt_the_point(records, columns, cells)
    return convention


def _doubt_the_point(records: Records, columns: Columns, cells: list[str]) -> None:
    """Where commas do not separate the cells, 1.200 may be twelve hundred."""
    dotted = [cell for cell in cells if "." in cell]
    if not dotted or not all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}\D*", cell) for cell in dotted):
        return
    remedy = "--decimal , if it separates thousands"
    if any(re.fullmatch(r"-?\d{3}\D*", cell) for cell in cells):  # as in 987 beside 1.200
        block = next(records.blocks(columns))
        row = min(found.index(dotted[0]) for found in block.cells.values() if dotted[0] in found)
        problem = f"'{dotted[0]}' is unclear. Give --decimal . or {remedy}."
        raise records.error(block.places[row], problem)
    if records.delimiter == ";":
        records.note(f"the point in {dotted[0]} is decimal. Give {remedy}.")
