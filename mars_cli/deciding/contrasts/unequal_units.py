"""Corrections for a few large units among many small ones. With equal units they do nothing."""

import numpy as np

from mars_cli.core.arrays import Floats


def widening(residuals: Floats, sizes: Floats) -> float:
    """Return the factor by which leaving out one unit at a time raises the standard error.

    A large unit draws its arm's mean towards itself, and so looks closer to it than it is.
    """
    largest = np.abs(residuals).max()
    if len(sizes) < 2 or not largest:
        return 1
    scaled = residuals / largest
    left_out = scaled * (1 - 1 / len(sizes)) / (1 - sizes / sizes.sum())
    return max(float(np.linalg.norm(left_out) / np.linalg.norm(scaled)), 1)


def freedom_of(sizes: Floats) -> float:
    """Return the degrees of freedom: one less than Kish's effective number of units."""
    return max(float(sizes.sum() ** 2 / (sizes @ sizes)) - 1, 1)
