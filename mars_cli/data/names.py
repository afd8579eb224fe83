"""Arms' names, as files spell them and as users ask for them."""

from collections.abc import Collection, Sequence

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Ints
from mars_cli.data.cells import unescape
from mars_cli.data.options import Reading, fold, tidy
from mars_cli.data.pulls import Pulls
from mars_cli.errors import InputError, unknown


def find_arm(names: Collection[str], wanted: str, flag: str) -> str:
    """Return the arm of that name, in another letter case if need be."""
    matches = [name for name in names if fold(name) == fold(wanted)]
    if exact := [name for name in matches if name in (wanted, tidy(wanted))]:
        return exact[0]
    if len(matches) != 1:
        raise InputError(f"{flag}: {unknown('arm', wanted, names)}")
    return matches[0]


def in_order(codes: Ints) -> tuple[list[int], list[int]]:
    """Return the distinct codes in the order in which they come, and where each first does."""
    first = np.full(codes.max(initial=0) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    places = np.sort(first[first < len(codes)])
    return codes[places].tolist(), places.tolist()


class ArmNames:
    """Numbers the arms, and sees that no two names differ only in case by accident."""

    def __init__(self, reading: Reading, known: Sequence[str]) -> None:
        self.numbers: dict[str, int] = {}
        self._case, self._known = reading.arm_case, dict.fromkeys(known)
        self._spellings = {fold(name): name for name in known}

    def of(self, pulls: Pulls) -> Ints:
        cells, codes = pulls.arms
        numbers = np.zeros(len(cells), np.int64)
        for code, first in zip(*in_order(codes), strict=True):
            try:
                numbers[code] = self._number(cells[code], pulls.records.timings)
            except ValueError as error:
                raise pulls.records.error(pulls.places[first], str(error)) from None
        return numbers[codes]

    def _number(self, cell: str, exact: bool) -> int:
        name = unescape(tidy(cell))
        if not name:
            raise ValueError("there is a reward but no arm. Name the arm, or delete the row.")
        if "\n" in name and not exact:
            raise ValueError("the arm's name runs over several lines. Look for a stray quote (\").")
        usual = self._spellings.setdefault(fold(name), name)
        if self._case == "merge":
            name = usual
        elif name != usual and self._case is None and name not in self._known and not exact:
            raise ValueError(
                f"the arms '{usual}' and '{name}' differ only in case or form. Give "
                "--arm-case merge if they are one arm, or --arm-case keep if they are two."
            )
        if self._known and name not in self._known:
            raise ValueError(unknown("arm", name, self._known, "Or add it to --arms."))
        if self.numbers.setdefault(name, len(self.numbers)) >= limits.ARMS:
            raise ValueError(f"there are over {limits.ARMS:,} arms, the limit. Check --arm-column.")
        return self.numbers[name]
