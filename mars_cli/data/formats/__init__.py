"""The formats. A new one is a file here and a line in this list."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Collection, Sequence
from pathlib import PurePath

from mars_cli import limits
from mars_cli.data.formats import delimited, json_text, parquet, tools, workbook
from mars_cli.data.formats.source import Source
from mars_cli.data.formats.tools import criterion, go
from mars_cli.data.formats.tools.suite import Suite
from mars_cli.data.options import Reading
from mars_cli.data.records import Records
from mars_cli.errors import InputError, unknown
from mars_cli.files import read_bytes, read_stream

Format = Callable[[Source], Records | Suite | None]  # None is for a file with nothing in it

_FORMATS: dict[str, Format] = {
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
_GZIP_START = b"\x1f\x8b"


def open_files(
    paths: Sequence[str], reading: Reading, arms: Collection[str], live: bool
) -> list[Records | None]:
    """Open files of any format. An empty one gives None. They are `live` if they may grow."""
    opened = {path: _open(path, reading, arms, live) for path in paths}
    suites = {source_name(path): one for path, one in opened.items() if isinstance(one, Suite)}
    from_tools = tools.as_records(suites, reading)
    return [
        from_tools[source_name(path)] if isinstance(one, Suite) else one
        for path, one in opened.items()
    ]


def source_name(path: str) -> str:
    return "standard input" if path == "-" else path


def _open(path: str, reading: Reading, arms: Collection[str], live: bool) -> Records | Suite | None:
    name = source_name(path)
    # The endings of the file's name, or what --input-format puts in their place.
    if reading.input_format:
        endings = reading.input_format.lower().split(".")
    else:
        endings = PurePath(path).name.lower().split(".")[1:]
    is_packed = endings[-1:] == ["gz"]
    if is_packed:
        endings.pop()
    ending = endings[-1] if endings else ""
    if reading.input_format and ending and ending not in _FORMATS:
        raise InputError(f"--input-format: {unknown('format', ending, [*_FORMATS, 'csv.gz'])}")

    raw = read_bytes(path, limits.DATA_BYTES)
    if is_packed and (raw.startswith(_GZIP_START) or reading.input_format):
        raw = _unpacked(raw, name)
    source = Source(name, raw, reading, arms)
    read = _format(source, ending)
    if reading.sheet is not None and read is not workbook.read:
        raise InputError(f"--sheet is for a workbook, and {name} is none. Leave it out.")
    opened = read(source)
    if live and opened and read is delimited.read and not source.text.endswith((b"\r", b"\n")):
        opened.notes.append(
            f"{name}: the last line has no line end. It was counted, but may be half written."
        )
    return opened


def _unpacked(raw: bytes, name: str) -> bytes:
    try:
        return read_stream(gzip.GzipFile(fileobj=io.BytesIO(raw)), name, limits.DATA_BYTES)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is not a whole .gz file: {error}.") from None


def _format(source: Source, ending: str) -> Format:
    """Go by the ending, unless the file's name misleads and it holds a table as text."""
    named = _FORMATS.get(ending, delimited.read)
    if source.reading.input_format and ending:
        is_criterion = named is delimited.read and criterion.is_raw(source.text)
        return criterion.read_raw if is_criterion else named
    if named in (workbook.read, parquet.read) and not source.is_plain_text():
        return named
    if _OTHERS.fullmatch(ending) and not source.is_plain_text():
        raise InputError(
            f"{source.name}: mars does not read .{ending} files. Save it as CSV, JSON Lines, "
            ".xlsx or .parquet, or give --input-format if its name misleads."
        )
    if named in (json_text.read_document, json_text.read_lines) and json_text.may_be(source.text):
        return named

    # Taken for a plain table, these would give wrong rewards or none, and no error.
    if criterion.is_raw(source.text):
        return criterion.read_raw
    if not source.reading.delimiter and json_text.plainly_is(source.text):
        return json_text.read_document
    if not source.reading.delimiter and go.is_output(source.text):
        return go.read
    return delimited.read
