"""Lines that can be told apart in grey, and by readers who are colour-blind."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib

from mars_cli.core.policies import POLICIES

Style = dict[str, Any]  # keywords for Axes.plot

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


def users_settings() -> dict[Any, Any]:
    """Return what the user's matplotlibrc sets, even where that is matplotlib's default."""
    path = matplotlib.matplotlib_fname()
    keys = matplotlib.rc_params_from_file(path, use_default_template=False)
    return {key: matplotlib.rcParams[key] for key in keys if key != "backend"}


def style(number: int) -> Style:
    colours = _users_colours() or _COLOURS
    return {
        "color": colours[number % len(colours)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "linestyle": _DASHES[number % len(_DASHES)],
    }


def policy_styles(labels: Iterable[str], paper: bool = False) -> dict[str, Style]:
    """Return styles that follow from each label, unless that would make two hard to tell apart.

    Policies share no colour while others are free. For a `paper`, which may be printed in grey,
    the same goes for markers and dashes.
    """
    colours = _users_colours() or _POLICY_COLOURS
    found: dict[str, Style] = {}
    labels = set(labels)
    built_in = [name for name in POLICIES if name in labels]  # these choose first, in their order
    for label in [*built_in, *sorted(labels - set(built_in))]:
        own, others = _usual_style(label, colours), list(found.values())
        own["color"] = _least_used("color", own, colours, others)
        if not paper:
            others = [other for other in others if other["color"] == own["color"]]
        own["marker"] = _least_used("marker", own, _MARKERS, others)
        if paper:
            twins = [other for other in others if other["marker"] == own["marker"]]
            others = twins or others
        own["linestyle"] = _least_used("linestyle", own, _DASHES, others)
        found[label] = own
    return found


def _usual_style(label: str, colours: Sequence[Any]) -> Style:
    """A built-in policy's follows from its place in the list, and any other's from a hash."""
    if label in POLICIES:
        number = list(POLICIES).index(label)
        return style(number) | {"color": colours[number % len(colours)]}
    number = int.from_bytes(hashlib.sha256(label.encode(errors="replace")).digest()[:8])
    colour = colours[(number >> 32) % len(colours)]
    return style(number) | {"color": colour, "markerfacecolor": "white"}


def _least_used(key: str, own: Style, choices: Iterable[Any], others: list[Style]) -> Any:
    """Return the choice that the fewest others have. On a tie, a style keeps its own."""
    taken = [other[key] for other in others]
    return min([own[key], *choices], key=taken.count)


def _users_colours() -> list[Any]:
    cycle = matplotlib.rcParams["axes.prop_cycle"]
    if cycle == matplotlib.rcParamsDefault["axes.prop_cycle"]:
        return []
    return list(cycle.by_key().get("color", []))
