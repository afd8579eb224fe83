"""A report as Markdown, in which users' text is never read as markup."""

import math
import re
from collections.abc import Callable
from typing import Any

from mars_cli.output.page import Grid, OutputRow, Report, Title
from mars_cli.output.text import printable


def markdown(report: Report, columns: list[str]) -> str:
    blocks = [_results(report, columns), *report.markdown_closing, *report.doubts]
    if report.conclusion:
        blocks.append(report.conclusion)
    return "\n".join(map(_block, blocks))


def _results(report: Report, columns: list[str]) -> Grid:
    formats = _number_formats(report.rows, columns)
    cells = [{name: _cell(row[name], formats[name]) for name in columns} for row in report.rows]
    for at, own_text in enumerate(report.markdown_cells):
        cells[at] |= own_text
    texts = {name for row in report.rows for name in columns if isinstance(row[name], str)}
    headings = [name if name in texts else f">{name}" for name in columns]
    return Grid(headings, [[row[name] for name in columns] for row in cells])


def _cell(value: Any, show: Callable[[float], str]) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if math.isnan(value) else show(value)
    return "" if value is None else str(value)


def _number_formats(rows: list[OutputRow], columns: list[str]) -> dict[str, Callable[[float], str]]:
    """Return each column's format. A figure and the ends of its interval share one."""
    figures: dict[str, list[float]] = {_figure(name): [] for name in columns}
    for row in rows:
        for name in columns:
            if isinstance(row[name], int | float) and math.isfinite(row[name]):
                figures[_figure(name)].append(float(row[name]))
    return {name: _sensible(figures[_figure(name)]) for name in columns}


def _figure(column: str) -> str:
    """Name the figure that a column holds, or holds an end of the interval for."""
    return "mean" if column in ("low", "high") else re.sub("_(low|high)$", "", column)


def _sensible(values: list[float]) -> Callable[[float], str]:
    """Return a format with four digits, or more for values that are close. Whole parts stay."""
    size = max(map(abs, values), default=0)
    spread = max(values, default=0) - min(values, default=0)
    digits = 4
    if spread > 1e-14 * size:
        digits = max(math.ceil(math.log10(size / spread)) + 2, digits)

    def distinct(digits: int) -> int:
        return len({f"{value:.{digits}g}" for value in values})

    while digits < 6 and distinct(digits) < distinct(6):
        digits += 1
    return lambda x: f"{x:.0f}" if 10**digits - 1 < abs(x) < 1e15 else f"{x:.{digits}g}"


def _block(block: str | Grid) -> str:
    if isinstance(block, Grid):
        return _table(block)
    if isinstance(block, Title):
        return f"**{_inline(block.strip())}**\n"
    return f"{_paragraph(block)}\n"


def _table(grid: Grid) -> str:
    lines = [
        [_heading(name) for name in grid.names],
        ["---:" if heading.startswith(">") else "---" for heading in grid.headings],
        *([_inline(cell) for cell in row] for row in grid.rows),
    ]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _heading(name: str) -> str:
    """Leave a column's name such as diff_low as it is: within a word, _ is no markup."""
    return name if re.fullmatch(r"[a-z0-9.]+(_[a-z0-9.]+)*", name) else _inline(name)


def _paragraph(text: str) -> str:
    """Also escape what would start a list: "- x", "+ x", "1. x" or "1) x"."""
    text = re.sub(r"^[+-](?= )", r"\\\g<0>", _inline(text).lstrip())
    return re.sub(r"^(\d+)([.)])(?= )", r"\1\\\2", text)


def _inline(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", printable(text))
