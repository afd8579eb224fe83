"""A report's tables as LaTeX."""

from collections.abc import Sequence

from mars_cli.errors import series
from mars_cli.output.page import Grid, Picture, Strong
from mars_cli.output.tex_text import tex_number, tex_text, tex_width
from mars_cli.output.text import printable

# Widths, in digits.
_WIDE = 62  # past this, a table is set small
_PAGE = 80  # and past this it is split
_COLUMN = 55  # of a page that has two, in small type
_PROSE = 24  # a column that wraps
_GAP = 1.4  # between columns

_LEAST_SCALE = 0.85
_SMALL = r"\footnotesize\setlength{\tabcolsep}{3pt}"
_AT_MOST_A_LINE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def latex(blocks: Sequence[str | Grid], paper: bool) -> str:
    """Return a tabular for each grid. The rest becomes comments, from which to write a caption.

    For a `paper`, the tables fit one column of two.
    """
    lines = [rf"% Needs \usepackage{{{'booktabs,graphicx' if paper else 'booktabs'}}}"]
    for block in blocks:
        if isinstance(block, Grid):
            grid = _without_bars(block)
            lines += _for_a_column(grid) if paper else _for_a_page(grid)
        elif block and not isinstance(block, Picture):
            lines.append(f"% {printable(block)}")
    return "\n".join(lines) + "\n"


def _without_bars(grid: Grid) -> Grid:
    """Leave out a column with no name that draws bars for the terminal."""
    bars = {at for row in grid.rows for at, cell in enumerate(row) if "█" in cell}
    return grid.only([at for at, name in enumerate(grid.names) if name or at not in bars])


def _for_a_page(grid: Grid) -> list[str]:
    if sum(_widths(grid)) > _PAGE:
        grid = grid.shortened()
    size = _SMALL if sum(_widths(grid)) > _WIDE else ""
    lines = []
    for part in _parts(grid, _PAGE):
        lines += [rf"{{{size}\noindent", _tabular(part) + "}", "", r"\medskip"]
    return lines


def _for_a_column(grid: Grid) -> list[str]:
    """Drop lesser columns first. TeX then shrinks a table a little, rather than have it split."""
    forms = grid.forms()
    form = next((form for form in forms if sum(_widths(form)) <= _COLUMN), forms[-1])
    lines = []
    if left_out := [name for name in grid.names if name and name not in form.names]:
        lines.append(f"% Left out, to fit a column: {series(left_out)}.")
    for number, part in enumerate(_parts(form, _COLUMN / _LEAST_SCALE)):
        if number > 0:
            lines.append(r"\medskip")
        lines += [rf"{{{_SMALL}\noindent", _AT_MOST_A_LINE, _tabular(part) + "}}", ""]
    return [*lines, r"\medskip"]


def _widths(grid: Grid) -> list[float]:
    widths = []
    for at, heading in enumerate(grid.headings):
        width = max(map(tex_width, [grid.names[at], *(row[at] for row in grid.rows)]))
        widths.append(_GAP + (_PROSE if heading.startswith("~") else width))
    return widths


def _parts(grid: Grid, room: float) -> list[Grid]:
    """Split a table that is too wide, with its first column in each part."""
    widths, parts = _widths(grid), [[0]]
    for at in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[column] for column in (*parts[-1], at)) > room:
            parts.append([0])
        parts[-1].append(at)
    return [grid.only(part) for part in parts]


def _tabular(grid: Grid) -> str:
    kinds = [{">": "r", "~": r"p{0.3\linewidth}"}.get(name[:1], "l") for name in grid.headings]
    head = [tex_text(name) for name in grid.names]
    body = [[_cell(*pair) for pair in zip(row, kinds, strict=True)] for row in grid.rows]
    lines = [
        rf"\begin{{tabular}}{{{''.join(kinds)}}}",
        r"\toprule",
        _line(head),
        r"\midrule",
        *map(_line, body),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines)


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(text: str, kind: str) -> str:
    cell = tex_number(text) if kind == "r" else tex_text(text)
    return rf"\textbf{{{cell}}}" if isinstance(text, Strong) else cell
