"""From a file as it was saved to a header and rows of cells."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import chain, islice

from mars_cli import limits
from mars_cli.data.cells import is_error, is_number, is_text, unescape
from mars_cli.data.formats.delimited import Row, as_utf8, split_rows
from mars_cli.data.formats.layout import find_delimiter, find_header, holds, is_remark
from mars_cli.data.options import Reading, tidy
from mars_cli.errors import InputError, listing
from mars_cli.files import read_bytes

_SAMPLE = 1000  # the rows from which the layout is worked out


@dataclass
class Table:
    name: str
    delimiter: str
    header: list[str]
    header_line: int  # 0 if the file has none
    inferred: bool  # the header was neither named by the user nor known by its names
    sample: list[list[str]]  # the first rows, padded to the header's length
    rows: Iterable[Row]  # all that are below the header and not empty
    notes: list[str]

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {problem}")

    def no_header(self) -> InputError:
        return self.error(
            self.header_line,
            f"this holds numbers ({listing(self.header, 4)}) where the header should be. Add a "
            "line that names the columns, or give --header-line, --delimiter or --decimal.",
        )


def is_comment(cells: list[str], delimiter: str) -> bool:
    """Below the header, "# 3 failed" is a comment, but "#3" may be the name of an arm."""
    spaced = cells[0] == "#" and delimiter == " "
    marked = cells[0].startswith("#") and not is_error(cells[0])
    return marked and (spaced or cells[0][1:2] == " " or not any(cells[1:]))


def open_table(path: str, reading: Reading, arms: Collection[str]) -> Table | None:
    """Find a file's delimiter and header, or return None if it is empty."""
    name = "standard input" if path == "-" else path
    raw = as_utf8(read_bytes(path, limits.DATA_BYTES), name, reading.encoding)
    delimiter = reading.delimiter or find_delimiter(raw, reading)
    rows = split_rows(raw, name, delimiter, reading.header_line or 1)
    top = list(islice(rows, _SAMPLE))
    cells = [row for _, row in top]
    at = 0 if reading.header_line and top else find_header(cells, reading.expected())
    if at is None:
        return None
    inferred = not (reading.header_line or holds(cells[at], reading.expected()))
    first = next((n for n, row in enumerate(cells) if not row[0].startswith("#")), at)

    if inferred and not reading.wide and _is_pull(cells[first], arms, first == at):
        line, header, start = 0, ["arm", "reward"], first
    else:
        if inferred and at and is_remark(cells[at - 1]) and _is_measured(cells[at]):
            at -= 1  # numpy.savetxt writes the header as a comment
        (line, header), start = top[at], at + 1
    body = [row for row in cells[start:] if not is_comment(row, delimiter)]
    header = _names(header, body, delimiter)
    sample = [row + [""] * (len(header) - len(row)) for row in body]
    table = Table(name, delimiter, header, line, inferred, sample, chain(top[start:], rows), [])

    if inferred and line:
        numbers = list(filter(is_number, header))
        if numbers and (not body or (at and not any(map(is_text, header)))):
            raise table.no_header()
        if at and _are_alike(top[at - 1], top[at], raw):
            problem = f"either this or line {line} could be the header. Give --header-line."
            raise table.error(top[at - 1][0], problem)
    if line and first < at:
        table.notes.append(f"{name}: the header is on line {line}; what is above it was skipped.")
    return table


def _is_pull(row: list[str], arms: Collection[str], is_full: bool) -> bool:
    """A log that began as an empty file has no header: its first row is an arm and a reward."""
    if tidy(row[0]) in arms:
        return True
    return is_full and len(row) == 2 and is_text(row[0]) and not is_text(row[1])


def _is_measured(row: list[str]) -> bool:
    return all(map(is_number, row)) and not all(cell.isdecimal() for cell in row)


def _are_alike(upper: Row, lower: Row, raw: bytes) -> bool:
    """Say whether a line that was taken for a title looks just as much like the header."""
    (one, above), (other, below) = upper, lower
    texts = raw[: 2**16].splitlines()[one - 1 : other]
    names = all(is_text(cell) and not cell[0].isdigit() for cell in above) and above[0].isalnum()
    typed_alike = len({b", " in text for text in texts}) == 1
    return other == one + 1 and len(above) == len(below) and names and typed_alike


def _names(header: list[str], body: list[list[str]], delimiter: str) -> list[str]:
    """Return a name for each column, which is empty for a column of row numbers."""
    if header[0] == "#" and delimiter.startswith(" ") and body and len(body[0]) < len(header):
        header = header[1:]
    names = [unescape(tidy(cell)) for cell in (header[0].removeprefix("# "), *header[1:])]
    while names and not names[-1]:
        names.pop()
    # R and pandas number the rows that they print, and give that column no cell in the header.
    if delimiter != "," and len(body) > 1 and all(len(row) == len(names) + 1 for row in body):
        for first in (0, 1):
            if all(row[0] == str(number) for number, row in enumerate(body, first)):
                return ["", *names]
    return names
