"""Telling a grid's header from its first rows."""

from collections import Counter
from dataclasses import dataclass, field

from mars_cli.data.cells import MISSING, is_bare, is_error, is_number, is_text, unescape
from mars_cli.data.formats.source import Source
from mars_cli.data.options import fold, tidy
from mars_cli.errors import InputError, listing

Row = tuple[int, list[str]]  # a line number, and the cells that start there


@dataclass(frozen=True)
class Header:
    names: list[str]
    below: int  # the rows down to it
    sure: bool  # the user gave its line, or it has the expected names
    notes: list[str] = field(default_factory=list)


def take_header(source: Source, top: list[Row], delimiter: str) -> Header | None:
    reading, name, cells = source.reading, source.name, [row for _, row in top]
    at = 0 if reading.header_line and top else find_header(cells, reading.expected())
    if at is None:
        return None
    sure = bool(reading.header_line) or holds(cells[at], reading.expected())
    first = next((n for n, row in enumerate(cells) if not row[0].startswith("#")), at)
    if not (sure or reading.wide):
        # A log that began as an empty file has no header, nor need a file of one arm's rewards.
        row = cells[first]
        named = row[0].lower() not in MISSING and not is_bare(row[0])
        pull = first == at and len(row) == 2 and named and not is_text(row[1])
        if pull or tidy(row[0]) in source.arms:
            return Header(["arm", "reward"], first, False)
        if reading.arm_per_file and len(row) == 1 and is_number(row[0]):
            return Header(["reward"], first, False)
    if not sure and at and is_remark(cells[at - 1]) and _is_measured(cells[at]):
        at -= 1  # numpy.savetxt writes the header as a comment

    line, body = top[at][0], [row for row in cells[at + 1 :] if not is_comment(row, delimiter)]
    names = _names(cells[at], body, delimiter)
    notes = [f"{name}: the header is on line {line}; what is above it was skipped."][: first < at]
    units = any(is_number(cell) and not is_bare(cell) for row in body[:1] for cell in row)
    numbers = (
        [] if sure or reading.columns else list(filter(is_number if units else is_bare, names))
    )
    if numbers:
        wordless, whole = not any(map(is_text, names)), all(map(str.isdecimal, numbers))
        if (
            not body
            or (wordless and (at or not whole or not reading.wide))
            or _is_data(names, source)
        ):
            raise InputError(
                f"{name}, line {line}: this holds numbers ({listing(names, 4)}) where the header "
                "should be. Add a line that names the columns, or give --header-line, "
                "--delimiter or --decimal."
            )
        if wordless:
            notes.append(f"{name}: the numbers on line {line} name the arms.")
    if not sure and at and _are_alike(top[at - 1], top[at], source.raw if delimiter else b""):
        problem = f"either this or line {line} could be the header. Give --header-line."
        raise InputError(f"{name}, line {top[at - 1][0]}: {problem}")
    return Header(names, at + 1, sure, notes)


def _is_data(names: list[str], source: Source) -> bool:
    """In long form, a number can hardly name the column of rewards."""
    return not (source.reading.wide or source.reading.reward_column or "reward" in map(fold, names))


def find_header(rows: list[list[str]], expected: set[str]) -> int | None:
    """Find the row with the expected names, or else the last full row of words before the data."""
    kept = [at for at, row in enumerate(rows) if not is_remark(row)]
    if not kept:
        return None
    filled = {at: sum(map(bool, rows[at])) for at in kept}
    width = Counter(filled[at] for at in kept[len(kept) // 2 :]).most_common(1)[0][0]
    if width == 1:  # one column, or a wide file in which one column is far the longest
        width = min(max(filled.values()), 2)
    full = [at for at in kept if filled[at] >= max(min(width, 2), width - 1)]
    if named := [at for at in full if holds(rows[at], expected)]:
        return named[0]

    def is_names(at: int) -> bool:
        cells = [(column, cell) for column, cell in enumerate(rows[at]) if cell]
        below = {pair for row in rows[at + 1 :] if row != rows[at] for pair in enumerate(row)}
        distinct = len({cell for _, cell in cells}) == len(cells)
        return distinct and all(is_text(cell) for _, cell in cells) and below.isdisjoint(cells)

    while len(full) > 1 and is_names(full[1]):
        del full[0]
    return full[0]


def is_remark(row: list[str]) -> bool:
    """Above the header, any line that starts with # is a comment, unless # names a column."""
    return row[0].startswith("#") and (row[0] != "#" or len(row) == 1)


def holds(row: list[str], expected: set[str]) -> bool:
    return bool(expected) and expected <= set(map(fold, row))


def is_comment(cells: list[str], delimiter: str) -> bool:
    """Below the header, "# 3 failed" is a comment, but "#3" may be the name of an arm."""
    spaced = cells[0] == "#" and delimiter == " "
    marked = cells[0].startswith("#") and not is_error(cells[0])
    return marked and (spaced or cells[0][1:2] == " " or not any(cells[1:]))


def _is_measured(row: list[str]) -> bool:
    return all(map(is_number, row)) and not all(cell.isdecimal() for cell in row)


def _are_alike(upper: Row, lower: Row, raw: bytes) -> bool:
    """Say whether a line that was taken for a title looks just as much like the header."""
    (one, above), (other, below) = upper, lower
    texts = raw[: 2**16].splitlines()[one - 1 : other]
    names = all(is_text(cell) and not cell[0].isdigit() for cell in above) and above[0].isalnum()
    typed_alike = len({b", " in text for text in texts}) <= 1
    return other == one + 1 and len(above) == len(below) and names and typed_alike


def _names(header: list[str], body: list[list[str]], delimiter: str) -> list[str]:
    """Return a name for each column, which is empty for a column of row numbers."""
    if header[0] == "#" and delimiter.startswith(" ") and body and len(body[0]) < len(header):
        header = header[1:]
    names = [unescape(tidy(cell)) for cell in (header[0].removeprefix("# "), *header[1:])]
    while names and not names[-1]:
        names.pop()
    # R and pandas number the rows that they print, and give that column no cell in the header.
    if delimiter not in "," and len(body) > 1 and all(len(row) == len(names) + 1 for row in body):
        for first in (0, 1):
            if all(row[0] == str(number) for number, row in enumerate(body, first)):
                return ["", *names]
    return names
