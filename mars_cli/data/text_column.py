"""Gathering a file's column of text, a block of rows at a time."""

import marshal
from itertools import chain, compress

import numpy as np

from mars_cli.core.arrays import Ints
from mars_cli.data.labels import Codes
from mars_cli.data.table import Labels

FEW = 2**14  # distinct texts, which is more than there can be arms or groups


class TextColumn:
    """Numbers texts in the order in which they come.

    A dictionary of many users outgrows the processor's cache, and then takes longer than all the
    rest of the reading. So once there are more than a few texts, further blocks are set aside, and
    told apart at the end by sorting their 64-bit hashes. Among a million users, two share a hash
    in fewer than one file in 30 million.
    """

    def __init__(self) -> None:
        self._few = Codes()
        self._codes: list[Ints] = []
        self._set_aside: list[bytes] = []  # packed, to save room
        self._hashes: list[Ints] = []

    def add(self, cells: list[str]) -> None:
        if len(self._few) <= FEW:
            self._codes.append(self._few.of(cells))
        else:
            self._set_aside.append(marshal.dumps(cells))
            self._hashes.append(_hashes(cells))

    def labels(self) -> Labels:
        top = self._few.labels(np.concatenate(self._codes))
        if not self._set_aside:
            return top
        # The texts at the top go first, so that they keep their codes.
        hashes = np.concatenate([_hashes(list(top.texts)), *self._hashes])
        distinct, which = np.unique(hashes, return_inverse=True)
        first = np.full(len(distinct), len(hashes))
        np.minimum.at(first, which, np.arange(len(hashes)))
        is_first = np.zeros(len(hashes), bool)
        is_first[first] = True

        cells = chain(top.texts, chain.from_iterable(map(marshal.loads, self._set_aside)))
        texts = list(compress(cells, is_first.tolist()))
        code_of_distinct = is_first.cumsum()[first] - 1
        codes_below = code_of_distinct[which[len(top.texts) :]]
        return Labels(texts, np.concatenate([top.codes, codes_below]))


def _hashes(cells: list[str]) -> Ints:
    return np.fromiter(map(hash, cells), np.int64, len(cells))
