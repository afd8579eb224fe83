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

from mars_cli import limits
from mars_cli.data.cells import UNSAVED, is_number
from mars_cli.data.formats.grid import Chunk, from_grid
from mars_cli.data.formats.header import Line
from mars_cli.data.formats.source import Source
from mars_cli.data.options import fold
from mars_cli.data.records import SAMPLE, Records, check_rows
from mars_cli.errors import InputError, listing, unknown
from mars_cli.files import check_size

_LITERAL_IN_A_FORMAT = re.compile(r'"[^"]*"|[\\_*].')


def read(source: Source) -> Records | None:
    openpyxl = source.library("openpyxl")
    with _as_input_error(source):
        archive = zipfile.ZipFile(io.BytesIO(source.raw))
        size = sum(part.file_size for part in archive.infolist())
        check_size(source.name, size, limits.DATA_BYTES)
        book = openpyxl.load_workbook(io.BytesIO(source.raw), read_only=True, data_only=True)
        formulas = openpyxl.load_workbook(io.BytesIO(source.raw), read_only=True)
        is_stale = _awaits_calculation(archive)

    def chunks(sheet: Any) -> Iterator[Chunk]:
        return _chunks(source, _rows(sheet, formulas[sheet.title], is_stale))

    wanted = source.reading.sheet
    sheets = [one for one in book.worksheets if wanted is None or fold(one.title) == fold(wanted)]
    if wanted is not None and not sheets:
        raise InputError(f"{source.name}: --sheet: {unknown('sheet', wanted, book.sheetnames)}")
    if not sheets:
        return None
    filled = [sheet for sheet in sheets if _has_numbers(chunks(sheet))]
    if len(filled) > 1:
        titles = listing(sheet.title for sheet in filled)
        raise InputError(f"{source.name} has several sheets of data: {titles}. Give --sheet.")
    sheet = (filled or sheets)[0]
    records = from_grid(source, chunks(sheet), "")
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


def _chunks(source: Source, rows: Iterator[list[str]]) -> Iterator[Chunk]:
    first = source.reading.header_line or 1
    lines = (
        Line(number, cells) for number, cells in enumerate(rows, 1) if number >= first and cells
    )
    while True:
        with _as_input_error(source):
            some = list(islice(lines, SAMPLE))
        if not some:
            return
        check_rows(source.name, some[-1].number - 1)
        if any(len(line.cells) > 100 * sum(map(bool, line.cells)) + 1000 for line in some):
            raise InputError(f"{source.name} has stray cells far to the right. Delete them.")
        yield Chunk.of(some)


def _rows(sheet: Any, formulas: Any, is_stale: bool) -> Iterator[list[str]]:
    """Yield each row up to its last filled cell. openpyxl gives formulas or values, never both."""
    sheet.reset_dimensions()  # which some programs state wrongly
    formulas.reset_dimensions()
    for cells, written in zip(sheet.iter_rows(), formulas.iter_rows(values_only=True), strict=True):
        texts = {}
        for at in [at for at, entry in enumerate(written) if entry is not None]:
            cell = cells[at]
            is_placeholder = cell.value is None or (is_stale and cell.value == 0)
            is_unsaved = is_placeholder and cell.data_type == "n" and written[at] != cell.value
            texts[at] = UNSAVED if is_unsaved else _text(cell)
        yield [texts.get(at, "") for at in range(max(texts, default=-1) + 1)]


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
