"""From a file's bytes to rows of cells, for a given delimiter."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from mars_cli import limits
from mars_cli.errors import InputError

Row = tuple[int, list[str]]  # a line number, and the cells that start there
ALIGNED = "  "  # as a delimiter: two or more spaces, or any tabs
_END = "\0end"  # a last line, which an unclosed quote would swallow


def as_utf8(raw: bytes, name: str, encoding: str) -> bytes:
    remedy = "Give --encoding, such as cp1252 or utf-16, or save it as CSV in UTF-8."
    try:
        text = raw.decode(encoding)
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        shown = encoding.removesuffix("-sig").upper()
        raise InputError(f"{name}, line {line}: this is not {shown} text. {remedy}") from None
    except LookupError:
        raise InputError(f"unknown --encoding '{encoding}'. Try cp1252 or utf-16.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name}, line {line}: this is not text, as it has NUL bytes. {remedy}")
    if (lines := max(text.count("\n"), text.count("\r"))) > limits.ROWS + 1:
        raise InputError(f"{name} has {lines:,} lines; the limit is {limits.ROWS:,}. Use fewer.")
    return text.replace("\ufeff", "").encode(errors="replace")  # joined files have a mark each


def split_rows(raw: bytes, name: str, delimiter: str, first: int) -> Iterator[Row]:
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(raw), "utf-8")
    lines = islice(lines, first - 1, None)
    if delimiter == ALIGNED:
        lines, delimiter = (re.sub(r"\s{2,}|\t", "\t", line.strip()) for line in lines), "\t"
    elif delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(chain(lines, [_END]), delimiter=delimiter, skipinitialspace=True)
    line = first
    try:
        for cells in reader:
            if cells and cells[-1].endswith(_END):
                if cells == [_END]:
                    return
                break
            cells = [cell.strip() for cell in cells]
            if any(cells):
                yield line, cells
            line = first + reader.line_num
    except csv.Error:  # a cell too long for the csv module
        pass
    raise InputError(
        f'{name}, line {line}: a quote (") is never closed, or a cell is huge. Mend it.'
    )
