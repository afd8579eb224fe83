"""Counts that are running totals, and so hold the same visitors many times."""

from itertools import product

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.data.table import Kind, Table
from mars_cli.deciding.evidence import dense


def last_rows_of_totals(table: Table, ones: Floats) -> Ints | None:
    """Return the last row of each series, if they all pile up.

    A series is an arm's rows, or those with one label, in the order of the file or of a label.
    """
    assert table.counts is not None
    counts, arms = table.counts, table.arms.codes
    labels = table.labels.values()
    times = [np.arange(len(arms)), *(one.ranks() for one in labels if one.kind is not Kind.TEXT)]
    all_series = [arms, *(dense(one.codes * len(table.arms.texts) + arms) for one in labels)]
    for series, time in product(all_series, times):
        lengths = np.bincount(series)
        if lengths[lengths >= 4].sum() < 0.8 * len(arms):
            continue
        order = np.lexsort((time, series))
        if not any(_pile_up(series[way], counts[way], ones[way]) for way in (order, order[::-1])):
            continue
        by_count = np.lexsort((counts, series))
        last: Ints = by_count[lengths.cumsum() - 1]
        first = by_count[lengths.cumsum() - lengths]
        growth = 2 if lengths.max() < 7 else 1.2  # a few rows can rise by chance
        if counts[last].sum() >= growth * counts[first].sum():
            return last
    return None


def _pile_up(series: Ints, counts: Ints, ones: Floats) -> bool:
    """Say whether, within each series, the counts nearly always rise and nothing ever falls."""
    within = np.diff(series) == 0
    rises = np.diff(counts)[within]
    never_fall = (rises >= 0).all() and (np.diff(ones)[within] >= 0).all()
    return bool(never_fall and np.mean(rises > 0) >= 0.75)
