"""Rows that sum up the others, and so are no rewards."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache

from mars_cli.data.cells import is_total
from mars_cli.data.formats.delimited import Row
from mars_cli.data.formats.grid import Table
from mars_cli.data.options import Reading, fold
from mars_cli.errors import listing

_TOTALS = "Give --totals skip to leave such rows out, or --totals keep if they are rewards."


def without_totals(
    table: Table, rows: Iterator[Row], reading: Reading, labels: list[int], arms: Collection[str]
) -> Iterator[Row]:
    """Look out for rows labelled as totals. An arm called "mean" has many rows, and gets a note."""
    suspect = lru_cache(2**14)(lambda cell: is_total(cell) and cell not in arms)
    count, first = Counter[str](), dict[str, int]()
    for line, cells in rows:
        for at in labels if reading.totals != "keep" else ():
            if suspect(label := cells[at]):
                count[label] += 1
                first.setdefault(label, line)
                if reading.totals == "skip":
                    break
                if reading.wide or fold(label).rstrip("s:") in ("total", "subtotal", "grand total"):
                    raise table.error(line, f"'{label}' looks like a totals row. {_TOTALS}")
        else:
            yield line, cells
    if count and reading.totals == "skip":
        table.notes.append(f"{table.name}: skipped the rows labelled {listing(count)}.")
    elif once := [label for label in count if count[label] == 1]:
        raise table.error(first[once[0]], f"'{once[0]}' looks like a totals row. {_TOTALS}")
    elif count:
        table.notes.append(f"{table.name}: kept the rows labelled {listing(count)}. {_TOTALS}")


def without_last_sum(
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
    is_sum = terms >= 3 and any(sums) and all(math.isclose(*pair, rel_tol=1e-3) for pair in pairs)
    if not is_sum or reading.totals == "keep":
        yield last
    elif reading.totals == "skip":
        table.notes.append(f"{table.name}: skipped the totals on line {last[0]}.")
    else:
        raise table.error(last[0], f"this is the sum of the rows above. {_TOTALS}")
