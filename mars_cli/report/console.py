"""The terminal: results go to standard output, and all else to standard error."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TextIO

from mars_cli.report.model import Aside, Grid, Picture, Title
from mars_cli.report.text import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

_STYLES: dict[type, str] = {Title: "bold", Aside: "dim"}


def write(text: str, stream: TextIO | None = None) -> None:
    """Write to standard output. A reader that leaves early, as `head` does, is no failure."""
    stream = stream or sys.stdout
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or the exit flushes again
        if not isinstance(error, BrokenPipeError):
            raise


def say(kind: str, message: str) -> None:
    """Write a note or an error, on one line."""
    with suppress(OSError):
        write(f"{kind}: {printable(message)}\n", sys.stderr)


def render(view: list[str | Grid], conclusion: str) -> str:
    """Lay out paragraphs and tables. Nothing in them is read as markup, and no cell is cut."""
    from rich.console import Console
    from rich.text import Text

    console = Console(markup=False, emoji=False, highlight=False)
    blocks: list[Table | Text] = []
    for block in view:
        if isinstance(block, Grid):
            blocks.append(_table(block, console))
        elif isinstance(block, Picture):
            blocks.append(Text(block, no_wrap=True, overflow="crop"))
        else:
            blocks.append(Text(printable(block), _STYLES.get(type(block), "")))
    if conclusion:
        blocks.append(Text(printable(conclusion), "bold"))
    with console.capture() as capture:
        for at, drawn in enumerate(blocks):
            console.line(at > 0 and not isinstance(view[at - 1], Title))
            console.print(drawn)
    return "".join(line.rstrip() + "\n" for line in capture.get().splitlines())


def _table(grid: Grid, console: "Console") -> "Table":
    """Build a table. One that is too wide loses its padding, and then wraps its long labels."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for heading in grid.headings:
        right = heading.startswith(">")
        table.add_column(
            heading.removeprefix(">"),
            justify="right" if right else "left",
            overflow="fold",
            no_wrap=right and console.width >= 80,
        )
    cells = [[Text(printable(cell)) for cell in row] for row in grid.rows]
    for row in cells:
        table.add_row(*row)

    unlimited = console.options.update_width(10_000)
    if console.measure(table, options=unlimited).maximum <= console.width:
        return table
    table.padding = 0
    excess = console.measure(table, options=unlimited).maximum - console.width
    room = max((row[0].cell_len for row in cells), default=0) - excess
    for label, *_ in cells:
        if label.cell_len > room:  # it must wrap, so not in the middle of a number
            label.plain = re.sub("(?<=[:,])(?=[a-z])", "\n ", label.plain)
    return table


@contextmanager
def progress_bar(quiet: bool) -> Iterator[Callable[[int], Callable[[float], None]]]:
    """Yield a function that starts a bar of some length and returns what advances it."""
    if quiet or not sys.stderr.isatty():
        yield lambda _: lambda _: None
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    bar = progress.Progress(*columns, "left", console=Console(stderr=True), transient=True)

    def start(total: int) -> Callable[[float], None]:
        task = bar.add_task("", total=total)
        bar.start()
        return lambda amount: bar.advance(task, amount)

    try:
        yield start
    finally:
        bar.stop()
