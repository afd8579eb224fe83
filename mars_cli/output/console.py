"""The terminal: results go to standard output, and all else to standard error."""

import re
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from mars_cli.errors import series
from mars_cli.output.page import Aside, Grid, Picture, Title, Unwrapped
from mars_cli.output.text import printable

_STYLES: dict[type, str] = {Title: "bold", Aside: "dim"}


def write(text: str, styled: bool = False) -> None:
    """Write results. A terminal is shown the control characters in any that are not `styled`."""
    if sys.stdout.isatty() and not styled:
        text = "".join(f"{printable(line)}\n" for line in re.split("\r?\n", text)[:-1])
    sys.stdout.write(text)
    sys.stdout.flush()


def say(kind: str, message: str, details: Iterable[str] = ()) -> None:
    """Write a note or an error. Each of its details gets a line, which is never wrapped.

    The message is one line too, but on a terminal, which would break it in mid-word.
    """
    lines = [f"{kind}: {printable(message)}"]
    if sys.stderr.isatty() and not isinstance(message, Unwrapped):
        width = _error_width()
        lines = textwrap.wrap(lines[0], width, break_long_words=False, break_on_hyphens=False)
    lines += map(printable, details)
    print("\n".join(lines), file=sys.stderr, flush=True)


def _error_width() -> int:
    from rich.console import Console

    return Console(stderr=True).width or 80


def render(view: Sequence[str | Grid], conclusion: str, stderr: bool = False) -> str:
    """Lay out paragraphs and tables. Nothing in them is read as markup, and no cell is cut."""
    from rich.console import Console
    from rich.text import Text

    from mars_cli.output.tables import fitted

    console = Console(markup=False, emoji=False, highlight=False, stderr=stderr)
    width = console.width or 80
    console.width = 10**6  # or rich would cut the cells of a table that cannot be made to fit

    def paragraph(text: str) -> None:
        console.print(Text(printable(text), _STYLES.get(type(text), "")), width=width)

    blocks = [*view, Title(conclusion)] if conclusion else view
    with console.capture() as capture:
        for at, block in enumerate(blocks):
            if at > 0 and not isinstance(blocks[at - 1], Title):
                console.line()
            if isinstance(block, Grid):
                tables, left_out = fitted(block, width)
                for number, table in enumerate(tables):
                    if number > 0:
                        console.line()
                    console.print(table)
                if left_out:
                    paragraph(Aside(f"Left out for want of room: {series(left_out)}."))
            elif isinstance(block, Picture):
                console.print(Text(block), width=width, no_wrap=True, overflow="crop")
            else:
                paragraph(block)
    return "".join(line.rstrip() + "\n" for line in capture.get().splitlines())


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

    live = Live(console=Console(stderr=True), auto_refresh=False, transient=True)
    drawn_at = 0.0

    def show(view: list[str | Grid]) -> None:
        nonlocal drawn_at
        if time.monotonic() - drawn_at > 0.1:
            live.update(Text.from_ansi(render(view, "", stderr=True)), refresh=True)
            drawn_at = time.monotonic()

    with live:
        yield show
