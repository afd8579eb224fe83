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
from mars_cli.data.formats.chunks import Chunk, Line
from mars_cli.data.formats.grid import from_grid
from mars_cli.data.formats.source import Source
from mars_cli.data.options import fold
from mars_cli.data.records import SAMPLE, Records, check_rows
from mars_cli.errors import InputError, listing, unknown
from mars_cli.files import check_size

_DAY = 86_400  # seconds
_LITERAL_IN_A_FORMAT = re.compile(r'"[^"]*"|[\\_*].')


def read(source: Source) -> Records | None:
    openpyxl = source.library("openpyxl")
    with _as_input_error(source):
        archive = zipfile.ZipFile(io.BytesIO(source.raw))
        size = sum(part.file_size for part in archive.infolist())
        check_size(source.name, size, limits.DATA_BYTES)
        # openpyxl gives a formula or its value, and rounds what is styled as a time. So the
        # values come from a copy that has no styles.
        book = openpyxl.load_workbook(io.BytesIO(source.raw), read_only=True)
        values = openpyxl.load_workbook(_without_styles(archive), read_only=True, data_only=True)
        is_stale = _awaits_calculation(archive)

    def chunks(sheet: Any) -> Iterator[Chunk]:
        return _chunks(source, _rows(source, sheet, values[sheet.title], is_stale))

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


def _without_styles(archive: zipfile.ZipFile) -> io.BytesIO:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as copy:
        for name in set(archive.namelist()) - {"xl/styles.xml"}:
            copy.writestr(name, archive.read(name))
    return content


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


def _rows(source: Source, sheet: Any, values: Any, is_stale: bool) -> Iterator[list[str]]:
    """Yield each row up to its last filled cell, as CSV would hold it but with all its digits."""
    formats = source.library("openpyxl.styles.numbers")
    calendar = source.library("openpyxl.utils.datetime")

    def text(written: Any, saved: Any) -> str:
        value, style = saved.value, written.number_format
        is_placeholder = value is None or (is_stale and value == 0)
        if written.data_type == "f" and saved.data_type == "n" and is_placeholder:
            return UNSAVED
        if isinstance(value, datetime.time | datetime.timedelta):
            return f"{calendar.to_excel(value) * _DAY:.14g} s"
        if type(value) not in (int, float):
            return str(value).lower() if isinstance(value, bool) else str(value or "")
        if "%" in _LITERAL_IN_A_FORMAT.sub("", style):
            return f"{100 * value:.15g}%"
        if not formats.is_date_format(style):
            return str(value)
        if value < 1 or formats.is_timedelta_format(style):
            return f"{value * _DAY:.14g} s"
        return str(calendar.from_excel(value, sheet.parent.epoch)).removesuffix(" 00:00:00")

    sheet.reset_dimensions()  # which some programs state wrongly
    values.reset_dimensions()
    for row, saved in zip(sheet.iter_rows(), values.iter_rows(), strict=True):
        texts = {at: text(cell, saved[at]) for at, cell in enumerate(row) if cell.value is not None}
        yield [texts.get(at, "") for at in range(max(texts, default=-1) + 1)]


@contextmanager
def _as_input_error(source: Source) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and the like
            yield
    except InputError:
        raise
    except Exception as error:  # damage shows as any of a dozen errors
        raise InputError(f"{source.name} is not a whole .xlsx workbook: {error}.") from None
