"""A sheet of an Excel workbook."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np

from mars_cli import limits
from mars_cli.data.cells import is_number
from mars_cli.data.formats.grid import Chunk, from_grid
from mars_cli.data.formats.source import Source
from mars_cli.data.options import fold
from mars_cli.data.records import SAMPLE, Records, check_rows
from mars_cli.errors import DoubtError, InputError, listing, unknown
from mars_cli.files import check_size


def read(source: Source) -> Records | None:
    openpyxl, wanted = source.library("openpyxl"), source.reading.sheet
    with _as_input_error(source):
        packed = zipfile.ZipFile(io.BytesIO(source.raw)).infolist()
        check_size(source.name, sum(part.file_size for part in packed), limits.DATA_BYTES)
        book = openpyxl.load_workbook(io.BytesIO(source.raw), read_only=True, data_only=True)
    sheets = [
        sheet for sheet in book.worksheets if wanted is None or fold(sheet.title) == fold(wanted)
    ]
    if wanted is not None and not sheets:
        raise InputError(f"{source.name}: --sheet: {unknown('sheet', wanted, book.sheetnames)}")
    filled = [sheet for sheet in sheets if _has_numbers(source, sheet)] or sheets[:1]
    if len(filled) > 1:
        titles = [sheet.title for sheet in filled]
        problem = f"{source.name} has several sheets of data: {listing(titles)}. Give --sheet."
        raise DoubtError(problem, ["--sheet", titles[0]])
    records = from_grid(source, _chunks(source, filled[0]), "") if filled else None
    if records:
        records.place = "row"
        if len(sheets) > 1:
            records.note(f"read the sheet '{filled[0].title}', as no other holds numbers.")
    return records


def _has_numbers(source: Source, sheet: Any) -> bool:
    _, rows = next(_chunks(source, sheet), (None, []))
    return any(is_number(cell.strip()) for row in rows for cell in row)


def _chunks(source: Source, sheet: Any) -> Iterator[Chunk]:
    sheet.reset_dimensions()  # which some programs write wrongly
    first, cells = source.reading.header_line or 1, 0
    values = sheet.iter_rows(min_row=first, values_only=True)
    while True:
        with _as_input_error(source):
            rows = [[_text(value) for value in row] for row in islice(values, SAMPLE)]
        if not rows:
            return
        yield np.arange(first, first + len(rows)), rows
        first, cells = first + len(rows), cells + sum(map(len, rows))
        check_rows(source.name, first - 2)
        check_size(source.name, cells, limits.DATA_BYTES)


def _text(value: Any) -> str:
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds()} s"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


@contextmanager
def _as_input_error(source: Source) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and the like
            yield
    except InputError:
        raise
    except Exception as error:  # damage shows as any of a dozen errors
        raise InputError(f"{source.name} is not a whole .xlsx workbook: {error}.") from None
