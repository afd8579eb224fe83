"""Array types, and helpers for lists of unequal length laid end to end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Words = NDArray[np.uint64]
Bools = NDArray[np.bool_]

# glibc returns large temporaries to the system, only to fault them in again. Freeing one large
# block raises its thresholds for doing so (mallopt(3), "dynamic mmap threshold"). The block is
# never touched, so this costs nothing with other allocators.
np.empty(30 * 2**20, np.uint8)


def ragged(lengths: Ints) -> tuple[Ints, Ints]:
    """Return each item's list and its place there: lengths [2, 1] give [0, 0, 1], [0, 1, 0]."""
    owner = np.arange(len(lengths)).repeat(lengths)
    return owner, np.arange(len(owner)) - (lengths.cumsum() - lengths)[owner]


def rows(table: NDArray[Any], chosen: Ints) -> NDArray[Any]:
    """Return `table[chosen]`, still column by column in memory, where short rows reduce fast."""
    return table.T.take(chosen, axis=1).T
