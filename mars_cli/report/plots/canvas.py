"""What all the plots share: a style that survives greyscale and colour-blindness, and saving."""

import hashlib
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from mars_cli.core.policies import POLICIES
from mars_cli.files import atomic
from mars_cli.report.text import printable

# Okabe and Ito's palette, less its yellow. Markers and dashes carry the same information.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
# For the policies in their order: the same colours for the commonest, then Paul Tol's and others.
_POLICY_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#882255", "#999933", "#CC79A7", "#56B4E9", "#8C510A"),
    *("#332288", "#44AA99", "#117733", "#000000", "#888888", "#D55E00", "#AA4499", "#CC3311"),
    *("#6699CC", "#66CC33"),
)
_MARKERS = "os^vDPX*<>hp"
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "0.92",
    "axes.axisbelow": True,
    "legend.frameon": False,
    "legend.handlelength": 3.5,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.4,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "svg.hashsalt": "mars",
    "text.usetex": False,
    "text.parse_math": True,
}
_MOST_ENTRIES = 24
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": None}


def style(number: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[number % len(_COLOURS)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "linestyle": _DASHES[number % len(_DASHES)],
    }


def policy_styles(labels: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Return styles that follow from each label, unless that would make two hard to tell apart."""
    found: dict[str, dict[str, Any]] = {}
    for label in sorted(labels, key=lambda label: (label not in POLICIES, label)):
        if label in POLICIES:
            number = place = list(POLICIES).index(label)
        else:
            number = int.from_bytes(hashlib.sha256(label.encode(errors="replace")).digest()[:8])
            place = number >> 32
        own = style(number) | ({} if label in POLICIES else {"markerfacecolor": "white"})
        own["color"] = _POLICY_COLOURS[place % len(_POLICY_COLOURS)]
        alike = [other for other in found.values() if other["color"] == own["color"]]
        if alike[1:] or any(o[key] == own[key] for o in alike for key in ("marker", "linestyle")):
            own["color"] = min(_POLICY_COLOURS, key=[o["color"] for o in found.values()].count)
        found[label] = own
    return found


def literal(text: str, width: int = 40) -> str:
    """Keep users' text from being read as mathematics, or as a label that a legend hides."""
    lines = textwrap.fill(printable(text), width, max_lines=3, placeholder="…")
    return ("\u200b" if lines.startswith("_") else "") + lines.replace("$", r"\$")


def legend(figure: Figure) -> None:
    """Put a legend below, with no more entries than leave room for the plot."""
    entries = [
        e for axes in figure.axes for e in zip(*axes.get_legend_handles_labels(), strict=True)
    ]
    handles, labels = zip(*entries[:_MOST_ENTRIES], strict=True)
    title = f"the first {len(labels)} of {len(entries):,}" if len(labels) < len(entries) else None
    columns = min(len(labels), 4 if max(map(len, labels)) < 26 else 3)
    figure.set_figheight(figure.get_figheight() + 0.2 * (len(labels) // columns))
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, title=title)


@contextmanager
def canvas(paths: list[Path], title: str, width: float = 9, height: float = 4) -> Iterator[Figure]:
    """Yield a figure, and save it in the format that each name's extension gives."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        figure.suptitle(literal(title, int(12 * width)), fontsize=10)
        yield figure
        for path in paths:
            form = path.suffix[1:].lower()
            with atomic(path) as file:
                figure.savefig(file, format=form, dpi=150, metadata=_UNDATED[form])
