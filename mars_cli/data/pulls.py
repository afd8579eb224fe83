"""From a table's rows to pulls. What could be read in two ways is an error."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from mars_cli.data.cells import Numbers, is_error, is_number, is_text
from mars_cli.data.columns import as_value, filters, long_columns, wide_columns
from mars_cli.data.formats.delimited import Row
from mars_cli.data.formats.grid import Table, is_comment
from mars_cli.data.options import Reading, fold
from mars_cli.data.totals import without_last_sum, without_totals
from mars_cli.errors import counted, listing

Pull = tuple[int, str, float]  # a line, an arm, and a reward that is NaN if it is missing


def pulls(table: Table, reading: Reading, arms: Collection[str]) -> Iterator[Pull]:
    """Yield a table's pulls in order. `arms` are names that are known to be arms."""
    if not table.sample:
        return
    if reading.wide:
        arm, columns = None, wide_columns(table, reading)
    else:
        arm, *columns = long_columns(table, reading)
    read = _numbers(table, reading, columns).read
    labels = [at for at in dict.fromkeys((arm, 0)) if at is not None and at not in columns]
    rows = _whole_rows(table, arm, None if reading.wide else columns[0])
    rows = without_totals(table, _wanted(table, rows, reading), reading, labels, arms)

    def reward(line: int, cells: list[str], at: int) -> float:
        try:
            return read(cells[at])
        except ValueError as error:
            words = table.inferred and line <= 10 and _could_be_header(table, cells)
            tip = f" If this is the header, under a title, give --header-line {line}." * words
            raise table.error(line, f"in '{table.header[at]}', {error}{tip}") from None

    if arm is not None:
        for line, cells in rows:
            yield line, cells[arm], reward(line, cells, columns[0])
        return
    rewards = ((line, [reward(line, cells, at) for at in columns]) for line, cells in rows)
    for line, values in without_last_sum(table, rewards, reading):
        for at, value in zip(columns, values, strict=True):
            yield line, table.header[at], value


def _could_be_header(table: Table, cells: list[str]) -> bool:
    return all(map(is_text, cells)) and sum(row[0] == cells[0] for row in table.sample) == 1


def _numbers(table: Table, reading: Reading, columns: list[int]) -> Numbers:
    if reading.decimal:
        return Numbers(reading.decimal, grouped=True)
    cells = [row[at] for row in table.sample for at in columns]
    numbers = Numbers.infer(cells)
    # Where semicolons or tabs separate the cells, a point may well separate thousands.
    dotted = [cell for cell in cells if "." in cell]
    in_doubt = table.delimiter in ";\t" and numbers.mark == "." and dotted
    if in_doubt and all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for cell in dotted):
        remedy = "--decimal , if it separates thousands"
        if any(re.fullmatch(r"-?\d{3}", cell) for cell in cells):
            line = next(line for line, row in table.rows if dotted[0] in row)
            raise table.error(line, f"'{dotted[0]}' is unclear. Give --decimal . or {remedy}.")
        if table.delimiter == ";":
            table.notes.append(f"{table.name}: the point in {dotted[0]} is decimal. Give {remedy}.")
    return numbers


def _whole_rows(table: Table, arm: int | None, reward: int | None) -> Iterator[Row]:
    """Yield rows of the header's length, without comments or repeats of the header."""
    width, comments = len(table.header), 0
    # Any # starts a comment, unless the first column holds arms or labels such as #1, #2.
    hashes = arm == 0 or 2 * sum(row[0].startswith("#") for row in table.sample) > len(table.sample)
    unnamed = [at for at, name in enumerate(table.header) if at and not name]
    for line, cells in table.rows:
        if cells[0].startswith("#") and (
            is_comment(cells, table.delimiter) or not (hashes or is_error(cells[0]))
        ):
            comments += 1
            continue
        if any(cells[width:]):
            raise table.error(
                line,
                f"there are more cells than the {width} in the header. Name every column, and put "
                "quotes round a cell that holds the delimiter, such as a number with a comma "
                "(see --decimal, --delimiter and --header-line).",
            )
        if len(cells) < width:
            lacks_reward = reward == len(cells) == width - 1 and not is_number(cells[-1])
            if table.delimiter.startswith(" ") and not lacks_reward:
                raise table.error(line, "spaces do not show which cell is missing. Write NA in it.")
            cells = cells + [""] * (width - len(cells))
        if reward is not None and not cells[reward] and any(cells[at] for at in unnamed):
            raise table.error(
                line, "a cell is under no name. If tabs align it, try --delimiter space."
            )
        if cells[:width] != table.header or all(map(is_number, table.header)):
            yield line, cells
    if comments:
        table.notes.append(f"{table.name}: skipped {counted(comments, 'comment line')}.")


def _wanted(table: Table, rows: Iterator[Row], reading: Reading) -> Iterator[Row]:
    """Yield the rows that pass --where, and note any value that no row has."""
    tests = filters(table, reading)
    if not tests:
        yield from rows
        return
    seen, value_of = {at: dict[str, None]() for at in tests}, lru_cache(2**14)(as_value)
    for line, cells in rows:
        values = {at: value_of(cells[at]) for at in tests}
        for at, value in values.items():
            seen[at][value] = None
        if all(value in tests[at] for at, value in values.items()):
            yield line, cells
    for at, wanted in tests.items():
        start, folded = f"{table.name}: --where {table.header[at]}", set(map(fold, wanted))
        if absent := sorted(wanted - seen[at].keys()):
            table.notes.append(f"{start}: no row has {listing(absent)}, only {listing(seen[at])}.")
        elif near := [value for value in seen[at] if value not in wanted and fold(value) in folded]:
            table.notes.append(f"{start} goes by exact spelling, and left out {listing(near)}.")
