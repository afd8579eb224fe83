"""What all the plots share: their settings, users' text, the legend, and saving."""

import itertools
import logging
import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mars_cli.files import atomic
from mars_cli.output.plots.styles import style as style
from mars_cli.output.plots.styles import users_settings
from mars_cli.output.text import printable

# In inches. They fit LaTeX's own two-column article, whose columns are narrower than most.
COLUMN_WIDTH, TEXT_WIDTH = 3.15, 6.4

_SCREEN: dict[Any, Any] = {
    "font.size": 9,
    "figure.titlesize": "large",
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "0.92",
    "axes.axisbelow": True,
    "legend.frameon": False,
    "legend.handlelength": 3.5,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.4,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.hashsalt": "mars",
}
_PAPER: dict[Any, Any] = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],  # like Times, and both come with matplotlib
    "mathtext.fontset": "stix",
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.fontsize": 8,
    "legend.columnspacing": 1,
    "legend.labelspacing": 0.3,
    "legend.borderpad": 0.1,
    "axes.linewidth": 0.6,
    "grid.linewidth": 0.5,
    "lines.markersize": 4,
    "lines.linewidth": 1.1,
    "savefig.dpi": 600,
}
_FIXED: dict[Any, Any] = {"text.usetex": False, "text.parse_math": True}  # `literal` needs these
_MOST_ENTRIES, _MOST_LEGEND_COLUMNS = 24, 6
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": None}

# matplotlib would warn of a missing font for every label. Let only the first warning through.
_warned = itertools.count()
logging.getLogger("matplotlib.font_manager").addFilter(
    lambda record: "not found" not in record.getMessage() or next(_warned) == 0
)


def literal(text: str, width: int = 40) -> str:
    """Keep users' text from being read as mathematics, or as a label that a legend hides."""
    lines = textwrap.fill(printable(text), width, max_lines=3, placeholder="…")
    return ("\u200b" if lines.startswith("_") else "") + lines.replace("$", r"\$")


def legend(figure: Figure) -> None:
    """Put a legend below, in as many columns as fit, and make the figure taller by as much."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    labels = list(entries)[:_MOST_ENTRIES]
    handles = [entries[label] for label in labels]
    title = f"the first {len(labels)} of {len(entries):,}" if len(labels) < len(entries) else None
    for columns in range(min(len(labels), _MOST_LEGEND_COLUMNS), 0, -1):
        key = figure.legend(handles, labels, loc="outside lower center", ncols=columns, title=title)
        size = key.get_window_extent()
        if columns == 1 or size.width < 0.98 * figure.bbox.width:
            figure.set_figheight(figure.get_figheight() + size.height / figure.dpi)
            return
        key.remove()


@contextmanager
def canvas(
    paths: list[Path], title: str, width: float = 9, height: float = 4, paper: bool = False
) -> Iterator[Figure]:
    """Yield a figure, and save it in the format that each name's extension gives.

    For a `paper` it has no title, which belongs in the caption.
    """
    settings = _SCREEN | (_PAPER if paper else {}) | users_settings() | _FIXED
    with matplotlib.rc_context(settings):
        figure = Figure(figsize=(width, height), layout="constrained")
        if not paper:
            figure.suptitle(literal(title, int(11 * width)))
        yield figure
        for path in paths:
            form = path.suffix[1:].lower()
            with atomic(path) as file:
                figure.savefig(file, format=form, metadata=_UNDATED[form])


@contextmanager
def paneled(
    paths: list[Path], title: str, count: int, paper: bool, panel_height: float | None = None
) -> Iterator[list[Axes]]:
    """Yield the panels of a figure. One that has named lines gets a legend."""
    rows = math.ceil(count / (5 if paper else 4))
    columns = math.ceil(count / rows)
    width, height = _size(rows, columns, paper)
    if panel_height:
        height = rows * panel_height
    with canvas(paths, title, width, height, paper) as figure:
        panels = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
        yield panels
        for place, axes in enumerate(panels):  # what the panels share is said once
            if place % columns and axes.get_ylabel() == panels[0].get_ylabel():
                axes.set_ylabel("")
        legend(figure)


def _size(rows: int, columns: int, paper: bool) -> tuple[float, float]:
    if not paper:
        return 7 if columns == 1 else max(9, 3 * columns), 1 + 3 * rows
    if columns > 1:
        return TEXT_WIDTH, rows * (2.1 if columns < 4 else 1.7)
    width, height = users_settings().get("figure.figsize", (COLUMN_WIDTH, 2.1))
    return width, height


def panel_title(axes: Axes, text: str) -> None:
    """Name a panel, in lines no wider than it is."""
    inches = axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi
    axes.set_title(literal(text, max(int(15 * inches), 18)))
