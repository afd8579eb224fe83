"""A report as a table, CSV, JSON, Markdown or LaTeX."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TextIO

import numpy as np

from mars_cli.data.cells import escape
from mars_cli.experiment.model import versions
from mars_cli.report.console import render
from mars_cli.report.latex import latex
from mars_cli.report.page import Report, Row
from mars_cli.report.text import printable

FORMAT = 1  # of the JSON output


def as_text(report: Report, form: str) -> str:
    if form == "table":
        return render(report.view, report.conclusion)
    if form == "latex":
        return latex(report.view, report.conclusion)
    if form == "json":
        head = {"format": FORMAT, "versions": versions(), "experiment": report.experiment}
        document = _strict(head | {"results": report.rows})
        return json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    columns = [name for name, value in report.rows[0].items() if not isinstance(value, list)]
    if form == "markdown":
        return _markdown(columns, report.rows, report.conclusion)
    out = io.StringIO()
    write_csv(out, columns, ([row[name] for name in columns] for row in report.rows))
    return out.getvalue()


def write_csv(out: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write RFC 4180 with full precision. NaN is empty, and no text can run as a formula."""
    writer = csv.writer(out)
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return escape(value)
    return None if isinstance(value, float) and math.isnan(value) else value


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _markdown(columns: list[str], rows: list[Row], conclusion: str) -> str:
    figures: dict[str, list[float]] = {}
    for name in columns:
        found = (float(row[name]) for row in rows if isinstance(row[name], int | float))
        figures.setdefault(_figure(name), []).extend(filter(math.isfinite, found))
    shows = {name: _sensible(figures[_figure(name)]) for name in columns}

    def cell(value: Any, name: str) -> str:
        if isinstance(value, str):
            return _literal(value)
        value = _cell(value)
        return (
            "" if value is None else shows[name](value) if isinstance(value, float) else str(value)
        )

    texts = {name for row in rows for name in columns if isinstance(row[name], str)}
    lines = [columns, ["---" if name in texts else "---:" for name in columns]]
    lines += [[cell(row[name], name) for name in columns] for row in rows]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"{table}\n{_literal(conclusion)}\n" if conclusion else table


def _figure(column: str) -> str:
    """Name the figure that a column holds, or holds an end of the interval for."""
    return "mean" if column in ("low", "high") else re.sub("_(low|high)$", "", column)


def _sensible(values: list[float]) -> Callable[[float], str]:
    """Return a format with four digits, or more for values that are close. Whole parts stay."""
    size, spread = max(map(abs, values), default=0), np.ptp(values or [0])
    digits = max(math.ceil(math.log10(size / spread)) + 2, 4) if spread > 1e-14 * size else 4

    def distinct(digits: int) -> int:
        return len({f"{value:.{digits}g}" for value in values})

    while digits < 6 and distinct(digits) < distinct(6):
        digits += 1
    return lambda x: f"{x:.0f}" if 10**digits - 1 < abs(x) < 1e15 else f"{x:.{digits}g}"


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#]|^[+-](?= )", r"\\\g<0>", printable(text))
