"""Fitting a table to the terminal."""

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from mars_cli.output.page import Grid
from mars_cli.output.text import printable

_NARROWEST_PROSE = 24


def fitted(grid: Grid, room: int) -> tuple[list[Table], list[str]]:
    """Return a grid as tables that fit, and the names of the columns that were left out.

    Prose wraps first, then the padding goes, then cells are shortened, and then the lesser
    columns go. Only a table that is still too wide is split, with its first column in each part.
    """
    forms = grid.forms()
    form = next((form for form in forms if _fits(_widths(form, room), room)), forms[-1])
    widths = _widths(form, room)
    tables = [
        _table(form.only(part), [widths[at] for at in part], room) for part in _parts(widths, room)
    ]
    return tables, [name for name in grid.names if name and name not in form.names]


def _fits(widths: list[int], room: int, gap: int = 1) -> bool:
    return sum(widths) + gap * (len(widths) - 1) <= room


def _widths(grid: Grid, room: int) -> list[int]:
    """Return each column's width, with prose wrapped as far as the room calls for."""
    columns = [list(map(printable, cells)) for cells in zip(grid.names, *grid.rows, strict=True)]
    widths = [max(map(cell_len, cells)) for cells in columns]
    for at in reversed(range(len(widths))):
        excess = sum(widths) + 2 * (len(widths) - 1) - room
        if grid.headings[at].startswith("~") and excess > 0:
            longest_word = max(cell_len(word) for cell in columns[at] for word in cell.split(" "))
            narrowest = max(longest_word, min(widths[at], _NARROWEST_PROSE))
            widths[at] = max(widths[at] - excess, narrowest)
    return widths


def _parts(widths: list[int], room: int) -> list[list[int]]:
    """Deal the columns into as few tables as will fit."""
    parts = [[0]]
    for at in range(1, len(widths)):
        fits_here = _fits([widths[column] for column in (*parts[-1], at)], room)
        fits_alone = _fits([widths[0], widths[at]], room)
        if fits_alone and not fits_here:
            parts.append([0])
        parts[-1].append(at)
    return parts


def _table(grid: Grid, widths: list[int], room: int) -> Table:
    padding = 1 if _fits(widths, room, gap=2) else 0
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, padding, 0, 0))
    for heading, name, width in zip(grid.headings, grid.names, widths, strict=True):
        right = heading.startswith(">")
        table.add_column(Text(printable(name)), justify="right" if right else "left", width=width)
    for row in grid.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
