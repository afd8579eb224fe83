"""A sheet of an Excel workbook."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np

from mars_cli import limits
from mars_cli.data.cells import UNSAVED, is_number
from mars_cli.data.formats.grid import Chunk, from_grid
from mars_cli.data.formats.source import Source
from mars_cli.data.options import fold
from mars_cli.data.records import SAMPLE, Records, check_rows
from mars_cli.errors import InputError, listing, unknown
from mars_cli.files import check_size

_FORMULA_TAG = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}f"
_LITERAL_IN_A_FORMAT = re.compile(r'"[^"]*"|[\\_*].')


def read(source: Source) -> Records | None:
    openpyxl = source.library("openpyxl")
    with _as_input_error(source):
        archive = zipfile.ZipFile(io.BytesIO(source.raw))
        size = sum(part.file_size for part in archive.infolist())
        check_size(source.name, size, limits.DATA_BYTES)
        book = openpyxl.load_workbook(io.BytesIO(source.raw), read_only=True, data_only=True)
        is_stale = _awaits_calculation(archive)

    wanted = source.reading.sheet
    sheets = [one for one in book.worksheets if wanted is None or fold(one.title) == fold(wanted)]
    if wanted is not None and not sheets:
        raise InputError(f"{source.name}: --sheet: {unknown('sheet', wanted, book.sheetnames)}")
    if not sheets:
        return None
    filled = [sheet for sheet in sheets if _has_numbers(_chunks(source, sheet, is_stale))]
    if len(filled) > 1:
        titles = listing(sheet.title for sheet in filled)
        raise InputError(f"{source.name} has several sheets of data: {titles}. Give --sheet.")
    sheet = (filled or sheets)[0]
    records = from_grid(source, _chunks(source, sheet, is_stale), "")
    if records:
        records.place = "row"
        if len(sheets) > 1:
            records.note(f"read the sheet '{sheet.title}', as no other holds numbers.")
    return records


def _awaits_calculation(archive: zipfile.ZipFile) -> bool:
    """Say whether a program wrote the formulas, and left them for a spreadsheet to work out."""
    books = [name for name in archive.namelist() if name.endswith("workbook.xml")]
    return any(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read(name)) for name in books)


def _has_numbers(chunks: Iterator[Chunk]) -> bool:
    first = next(chunks, None)
    return first is not None and any(is_number(cell.strip()) for row in first.rows for cell in row)


def _chunks(source: Source, sheet: Any, is_stale: bool) -> Iterator[Chunk]:
    first = source.reading.header_line or 1
    rows = ((line, cells) for line, cells in _rows(source, sheet, is_stale) if line >= first)
    filled_cells, all_cells = 0, 0
    while True:
        with _as_input_error(source):
            some = dict(islice(rows, SAMPLE))
        if not some:
            return
        filled_cells += sum(map(len, some.values()))
        all_cells += sum(map(max, some.values()))
        check_rows(source.name, max(some) - 1)
        if all_cells > 100 * filled_cells + 10**6:
            raise InputError(f"{source.name} has stray cells far to the right. Delete them.")
        grid = [[row.get(at, "") for at in range(1, max(row) + 1)] for row in some.values()]
        yield Chunk(np.array(list(some)), grid)


def _rows(source: Source, sheet: Any, is_stale: bool) -> Iterator[tuple[int, dict[int, str]]]:
    """Yield each row's number, and its filled cells by column.

    This uses the parser behind `sheet.iter_rows`, which itself fills in every empty cell, and
    gives either a formula or its value but never both.
    """
    book = sheet.parent
    read_only_cell = source.library("openpyxl.cell.read_only").ReadOnlyCell
    with sheet._get_source() as xml:
        parser = source.library("openpyxl.worksheet._reader").WorkSheetParser(
            xml,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        parse_cell = parser.parse_cell

        def parse_as_text(element: Any) -> tuple[int, str]:
            cell = read_only_cell(sheet, **parse_cell(element))
            has_formula = element.find(_FORMULA_TAG) is not None
            is_placeholder = cell.value is None or (is_stale and cell.value == 0)
            if has_formula and is_placeholder and cell.data_type == "n":
                return cell.column, UNSAVED
            return cell.column, _text(cell)

        parser.parse_cell = parse_as_text
        for line, cells in parser.parse():
            filled = {column: text for column, text in cells if text}
            if filled:
                yield line, filled


def _text(cell: Any) -> str:
    """Write a cell as a CSV file would hold it, but with all its digits."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and _is_percentage(cell.number_format):
        return f"{100 * value:.15g}%"
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds()} s"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def _is_percentage(number_format: str) -> bool:
    return "%" in number_format and "%" in _LITERAL_IN_A_FORMAT.sub("", number_format)


@contextmanager
def _as_input_error(source: Source) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and the like
            yield
    except InputError:
        raise
    except Exception as error:  # damage shows as any of a dozen errors
        raise InputError(f"{source.name} is not a whole .xlsx workbook: {error}.") from None
