"""The formats. A new one is a file here and a line in this list."""

import gzip
import io
import re
import zlib
from collections.abc import Collection
from pathlib import PurePath

from mars_cli import limits
from mars_cli.data.formats import delimited, go, json_text, parquet, workbook
from mars_cli.data.formats.source import Source
from mars_cli.data.options import Reading
from mars_cli.data.records import Records
from mars_cli.errors import InputError, unknown
from mars_cli.files import read_bytes, read_stream

_FORMATS = {
    "csv": delimited.read,
    "tsv": delimited.read,
    "json": json_text.read_document,
    "jsonl": json_text.read_lines,
    "ndjson": json_text.read_lines,
    "go": go.read,
    "xlsx": workbook.read,
    "xlsm": workbook.read,
    "parquet": parquet.read,
}
_OTHERS = re.compile("xlsb?|ods|numbers|zip|bz2|xz|zst|tar|tgz|feather|arrow|pkl|np[yz]|html?|xml")


def open_records(path: str, reading: Reading, arms: Collection[str], live: bool) -> Records | None:
    """Open a file of any format, or return None if it is empty. It is `live` if it may grow."""
    name = "standard input" if path == "-" else path
    endings = (reading.input_format or PurePath(path).name).lower().split(".")
    form = endings[-2] if endings[-1] == "gz" and endings[1:] else endings[-1]
    if reading.input_format and form not in (*_FORMATS, "gz"):
        raise InputError(f"--input-format: {unknown('format', form, [*_FORMATS, 'csv.gz'])}")
    if endings[1:] and _OTHERS.fullmatch(form):
        raise InputError(
            f"{name}: mars does not read .{form} files. Save it as CSV, JSON Lines, .xlsx or "
            ".parquet, or give --input-format if its name misleads."
        )
    raw = read_bytes(path, limits.DATA_BYTES)
    if endings[-1] == "gz":
        try:
            raw = read_stream(gzip.GzipFile(fileobj=io.BytesIO(raw)), name, limits.DATA_BYTES)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{name} is not a whole .gz file: {error}.") from None
    source = Source(name, raw, reading, arms)
    read = _FORMATS.get(form, delimited.read)
    if read is delimited.read and reading.input_format in (None, "gz") and not reading.delimiter:
        # Taken for a table, these would give wrong rewards or none, and no error.
        if json_text.OPENING.match(source.text):
            read = json_text.read_document
        elif go.is_output(source.text):
            read = go.read
    if reading.sheet is not None and read is not workbook.read:
        raise InputError(f"--sheet is for a workbook, and {name} is none. Leave it out.")
    records = read(source)
    if live and records and read is delimited.read and source.text[-1:] not in b"\r\n":
        records.note("the last line has no line end. It was counted, but may be half written.")
    return records
