"""Tests of whether the arms got the shares of the rows that they should have."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.deciding.evidence import totals

UNLIKELY = 0.001  # the chance below which an imbalance is taken to be real


def chance_of_split(counts: Floats, shares: Floats) -> float:
    """Return the p-value of these counts under these shares, by Pearson's test."""
    expected = counts.sum() * shares / shares.sum()
    return _pearson(counts, expected, len(counts) - 1)


def chance_of_shares(arms: Ints, periods: Ints, strata: Ints, sizes: Floats) -> float:
    """Return a p-value for the arms' shares differing between periods only as the strata do.

    Each array has an entry for each row, which stands for `sizes` rewards.
    """
    counts = _by_arm(periods, arms, sizes)
    by_stratum = _by_arm(strata, arms, sizes)
    shares = by_stratum / np.maximum(by_stratum.sum(axis=1, keepdims=True), 1)
    cells, cell_of_row = np.unique(strata * len(counts) + periods, return_inverse=True)
    cell_strata, cell_periods = np.divmod(cells, len(counts))
    expected = np.zeros(counts.shape)
    np.add.at(expected, cell_periods, totals(cell_of_row, sizes)[:, None] * shares[cell_strata])
    freedom = (np.count_nonzero(counts.sum(axis=1)) - 1) * (counts.shape[1] - 1)
    return _pearson(counts, expected, int(freedom))


def _by_arm(groups: Ints, arms: Ints, sizes: Floats) -> Floats:
    """Return the sizes summed into a table with a row for each group and a column for each arm."""
    height, width = groups.max() + 1, arms.max() + 1
    return totals(groups * width + arms, sizes, height * width).reshape(height, width)


def _pearson(counts: Floats, expected: Floats, freedom: int) -> float:
    from scipy import special

    if freedom < 1:
        return 1
    cells = expected > 0
    statistic = ((counts[cells] - expected[cells]) ** 2 / expected[cells]).sum()
    return float(special.chdtrc(freedom, statistic))


def chance_of_marks(marked: Floats, rows: Floats) -> float:
    """Return a p-value for the arms' having equal shares of marked rows.

    Each arm is set against the rest by Fisher's exact test, with Bonferroni's correction.
    """
    total, marks = int(rows.sum()), int(marked.sum())
    if not 0 < marks < total:
        return 1
    tails = [
        _smaller_tail(int(own_marks), int(own_rows), marks, total)
        for own_marks, own_rows in zip(marked, rows, strict=True)
    ]
    tests = 1 if len(rows) == 2 else len(rows)
    return min(2 * tests * min(tails), 1)


def _smaller_tail(found: int, drawn: int, marks: int, total: int) -> float:
    """Return the hypergeometric chance of as many marks or more, or of as few or fewer."""
    from scipy import special

    possible = np.arange(max(drawn + marks - total, 0), min(drawn, marks) + 1)
    cells = (possible, marks - possible, drawn - possible, total - marks - drawn + possible)
    chances = special.softmax(-sum(special.gammaln(cell + 1) for cell in cells))
    return float(min(chances[possible <= found].sum(), chances[possible >= found].sum()))
