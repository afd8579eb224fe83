"""From a table's rows to pulls. What could be read in two ways is an error."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache

from mars_cli.errors import counted, listing
from mars_cli.experiment.cells import Numbers, is_number, is_text, is_total
from mars_cli.experiment.columns import filters, long_columns, wide_columns
from mars_cli.experiment.reading import Reading, tidy
from mars_cli.experiment.table import Row, Table, is_comment

Pull = tuple[int, str, float]  # a line, an arm, and a reward that is NaN if it is missing
_TOTALS = "Give --totals skip to leave such rows out, or --totals keep if they are rewards."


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
    rows = _whole_rows(table, None if reading.wide else columns[0])
    rows = _without_totals(table, _wanted(table, rows, reading), reading, labels, arms)

    def reward(line: int, cells: list[str], at: int) -> float:
        try:
            return read(cells[at])
        except ValueError as error:
            words = all(is_text(cell) for cell in cells if cell)
            tip = f" If this line is the header, give --header-line {line}." * words
            raise table.error(line, f"in '{table.header[at]}', {error}{tip}") from None

    if arm is not None:
        for line, cells in rows:
            yield line, cells[arm], reward(line, cells, columns[0])
        return
    rewards = ((line, [reward(line, cells, at) for at in columns]) for line, cells in rows)
    for line, values in _without_last_sum(table, rewards, reading):
        for at, value in zip(columns, values, strict=True):
            yield line, table.header[at], value


def _numbers(table: Table, reading: Reading, columns: list[int]) -> Numbers:
    if reading.decimal:
        return Numbers(reading.decimal, grouped=True)
    cells = [row[at] for row in table.sample for at in columns]
    numbers = Numbers.infer(cells)
    # Where semicolons separate the cells, a point may well separate thousands.
    dotted = [cell for cell in cells if "." in cell]
    in_doubt = table.delimiter == ";" and numbers.mark == "." and dotted
    if in_doubt and all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for cell in dotted):
        remedy = "--decimal , if it separates thousands"
        if any(re.fullmatch(r"-?\d{3}", cell) for cell in cells):
            line = next(line for line, row in table.rows if dotted[0] in row)
            raise table.error(line, f"'{dotted[0]}' is unclear. Give --decimal . or {remedy}.")
        table.notes.append(f"{table.name}: the point in {dotted[0]} is decimal. Give {remedy}.")
    return numbers


def _whole_rows(table: Table, reward: int | None) -> Iterator[Row]:
    """Yield rows of the header's length, without comments or repeats of the header."""
    width, comments = len(table.header), 0
    for line, cells in table.rows:
        if cells[0].startswith("#") and is_comment(cells, table.delimiter):
            comments += 1
            continue
        if any(cells[width:]):
            raise table.error(
                line,
                f"there are more cells than the {width} in the header. Name every column, and put "
                "quotes round a cell that holds the delimiter, such as a number with a comma "
                "(see --decimal and --delimiter).",
            )
        if len(cells) < width:
            lacks_reward = reward == len(cells) == width - 1 and not is_number(cells[-1])
            if table.delimiter.startswith(" ") and not lacks_reward:
                raise table.error(line, "spaces do not show which cell is missing. Write NA in it.")
            cells = cells + [""] * (width - len(cells))
        if cells[:width] != table.header or all(map(is_number, table.header)):
            yield line, cells
    if comments:
        table.notes.append(f"{table.name}: skipped {counted(comments, 'comment line')}.")


def _wanted(table: Table, rows: Iterator[Row], reading: Reading) -> Iterator[Row]:
    tests, found = filters(table, reading).items(), False
    if not tests:
        yield from rows
        return
    for line, cells in rows:
        if all(tidy(cells[at]) in values for at, values in tests):
            found = True
            yield line, cells
    if not found:
        seen = (listing(dict.fromkeys(row[at] for row in table.sample), 8) for at, _ in tests)
        table.notes.append(
            f"{table.name}: no row has {' and '.join(reading.where)}; "
            f"--where could be one of: {'; '.join(seen)}."
        )


def _without_totals(
    table: Table, rows: Iterator[Row], reading: Reading, labels: list[int], arms: Collection[str]
) -> Iterator[Row]:
    """Look out for rows labelled as totals. An arm called "mean" has more rows than one."""
    suspect = lru_cache(2**14)(lambda cell: is_total(cell) and cell not in arms)
    count, first = Counter[str](), dict[str, int]()
    for line, cells in rows:
        for at in labels if reading.totals != "keep" else ():
            if suspect(label := cells[at]):
                count[label] += 1
                first.setdefault(label, line)
                if reading.totals == "skip":
                    break
                if label.lower().rstrip("s:") in ("total", "subtotal", "grand total"):
                    raise table.error(line, f"'{label}' looks like a totals row. {_TOTALS}")
        else:
            yield line, cells
    if count and reading.totals == "skip":
        table.notes.append(f"{table.name}: skipped {counted(count.total(), 'totals row')}.")
    elif once := [label for label in count if count[label] == 1]:
        raise table.error(first[once[0]], f"'{once[0]}' looks like a totals row. {_TOTALS}")


def _without_last_sum(
    table: Table, rows: Iterator[tuple[int, list[float]]], reading: Reading
) -> Iterator[tuple[int, list[float]]]:
    """Look out for an unlabelled last row that is the sum of those above, in every column."""
    if (last := next(rows, None)) is None:
        return
    sums, terms = [0.0] * len(last[1]), 0
    for row in rows:
        yield last
        sums = [s + (0 if math.isnan(x) else x) for s, x in zip(sums, last[1], strict=True)]
        terms += any(abs(x) > 0 for x in last[1])
        last = row
    pairs = zip(sums, last[1], strict=True)
    is_sum = terms >= 3 and any(sums) and all(math.isclose(*pair, rel_tol=1e-5) for pair in pairs)
    if not is_sum or reading.totals == "keep":
        yield last
    elif reading.totals == "skip":
        table.notes.append(f"{table.name}: skipped the totals on line {last[0]}.")
    else:
        raise table.error(last[0], f"this is the sum of the rows above. {_TOTALS}")
