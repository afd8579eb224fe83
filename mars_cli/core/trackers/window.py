"""Totals over the latest rounds alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mars_cli.core.arrays import Ints

BYTES_A_ROUND = 16  # that a window keeps for each run


class Window:
    """Takes a round's values out of `totals`, of shape (runs, arms), after `length` more rounds."""

    def __init__(self, totals: NDArray[Any], length: int) -> None:
        self._totals = totals.ravel("F")
        self._slots = np.zeros((length, len(totals)), np.int64)
        self._values = np.zeros((length, len(totals)), totals.dtype)
        self._oldest = 0

    def slide(self, slots: Ints, values: NDArray[Any] | int) -> None:
        """Take note of one round, whose values have just been added to the totals."""
        np.subtract.at(self._totals, self._slots[self._oldest], self._values[self._oldest])
        self._slots[self._oldest] = slots
        self._values[self._oldest] = values
        self._oldest = (self._oldest + 1) % len(self._slots)
        if self._oldest == 0 and self._values.dtype.kind == "f":
            self._add_up_afresh()

    def _add_up_afresh(self) -> None:
        """Clear the rounding error that a huge value leaves behind it."""
        self._totals[:] = np.bincount(self._slots.ravel(), self._values.ravel(), len(self._totals))
