"""Ticks at the values that were tried."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

_LETTERS = 45  # that fit along a panel


def ticks_at(axes: Axes, values: Sequence[float]) -> None:
    """Label as many of these rising values as have room on the x axis, in its present scale."""
    labels = [f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:g}" for value in values]
    places = axes.xaxis.get_transform().transform(np.array(values, np.float64))
    room = np.ptp(places) * (max(map(len, labels)) + 1) / _LETTERS
    kept = [0]
    for at, place in enumerate(places):
        if place > places[kept[-1]] + room:
            kept.append(at)
    axes.set_xticks([values[at] for at in kept], [labels[at] for at in kept])
    axes.set_xticks([], minor=True)
