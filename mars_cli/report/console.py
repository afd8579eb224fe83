"""The terminal: results go to standard output, and all else to standard error."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from mars_cli.report.page import Aside, Grid, Picture, Title
from mars_cli.report.text import printable

if TYPE_CHECKING:
    from rich.table import Table

_STYLES: dict[type, str] = {Title: "bold", Aside: "dim"}


def write(text: str, styled: bool = False) -> None:
    """Write results. A terminal is shown the control characters in any that are not `styled`."""
    if sys.stdout.isatty() and not styled:
        text = "".join(f"{printable(line)}\n" for line in re.split("\r?\n", text)[:-1])
    sys.stdout.write(text)
    sys.stdout.flush()


def say(kind: str, message: str) -> None:
    """Write a note or an error, on one line."""
    print(f"{kind}: {printable(message)}", file=sys.stderr, flush=True)


def render(view: list[str | Grid], conclusion: str, stderr: bool = False) -> str:
    """Lay out paragraphs and tables. Nothing in them is read as markup, and no cell is cut."""
    from rich.console import Console
    from rich.text import Text

    console = Console(markup=False, emoji=False, highlight=False, stderr=stderr)
    width, console.width = console.width or 80, 10**6
    with console.capture() as capture:
        for at, block in enumerate([*view, Title(conclusion)] if conclusion else view):
            console.line(at > 0 and not isinstance(view[at - 1], Title))
            if isinstance(block, Grid):
                for number, table in enumerate(_tables(block, width)):
                    console.line(number > 0)
                    console.print(table)
            elif isinstance(block, Picture):
                console.print(Text(block), width=width, no_wrap=True, overflow="crop")
            else:
                console.print(Text(printable(block), _STYLES.get(type(block), "")), width=width)
    return "".join(line.rstrip() + "\n" for line in capture.get().splitlines())


def _tables(grid: Grid, room: int) -> Iterator["Table"]:
    """Fit a grid: wrap its prose, then drop its padding, then split it, with its names in each."""
    from rich import box
    from rich.cells import cell_len
    from rich.table import Table
    from rich.text import Text

    lines = [[h.lstrip(">~") for h in grid.headings], *([*map(printable, r)] for r in grid.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for at in reversed(range(len(widths))):
        if grid.headings[at].startswith("~"):
            word = max(cell_len(word) for line in lines for word in line[at].split(" "))
            excess = max(sum(widths) + 2 * len(widths) - 2 - room, 0)
            widths[at] = max(widths[at] - excess, word, min(widths[at], 24))

    def fits(columns: list[int], gap: int) -> bool:
        return sum(widths[at] + gap for at in columns) - gap <= room

    parts = [[0]]
    for at in range(1, len(widths)):
        if fits([0, at], 1) and not fits([*parts[-1], at], 1) and parts[-1] != [0]:
            parts.append([0])
        parts[-1].append(at)
    for part in parts:
        padding = (0, int(fits(part, 2)), 0, 0)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=padding)
        for at in part:
            right = grid.headings[at].startswith(">")
            table.add_column(
                Text(lines[0][at]), justify="right" if right else "left", width=widths[at]
            )
        for line in lines[1:]:
            table.add_row(*(Text(line[at]) for at in part))
        yield table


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


@contextmanager
def live_view(quiet: bool) -> Iterator[Callable[[list[str | Grid]], None] | None]:
    """Yield what redraws a view on a terminal. No thread draws it, so it disturbs no timing."""
    if quiet or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    live, drawn_at = Live(console=Console(stderr=True), auto_refresh=False, transient=True), 0.0

    def show(view: list[str | Grid]) -> None:
        nonlocal drawn_at
        if time.monotonic() - drawn_at > 0.1:
            live.update(Text.from_ansi(render(view, "", stderr=True)), refresh=True)
            drawn_at = time.monotonic()

    with live:
        yield show
