"""The one reader of observed rewards, for --data, `bounds` and `next`."""

import math
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Floats, Ints
from mars_cli.data.cells import unescape
from mars_cli.data.formats.grid import open_table
from mars_cli.data.options import Reading, fold, tidy
from mars_cli.data.pulls import pulls
from mars_cli.errors import InputError, counted, listing, unknown


@dataclass(frozen=True)
class Observations:
    """Pulls in the order of the files. Arms are numbered in the order of their first rewards."""

    names: tuple[str, ...]
    arms: Ints
    rewards: Floats
    sources: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    weights: Ints | None = None  # how many 0/1 rewards each pull stands for, if not one
    minimize: bool = False  # the format says that lower is better

    def rates(self) -> dict[str, float]:
        """Return each arm's share of ones, where pulls have weights."""
        weights = np.ones(len(self.arms)) if self.weights is None else self.weights
        ones, counts = (np.bincount(self.arms, x * weights) for x in (self.rewards, 1))
        return dict(zip(self.names, (ones / counts).tolist(), strict=True))

    def by_arm(self) -> dict[str, Floats]:
        ends = np.bincount(self.arms, minlength=len(self.names)).cumsum()
        groups = np.split(self.rewards[self.arms.argsort(kind="stable")], ends)
        return dict(zip(self.names, groups, strict=False))


def find_arm(log: Observations, wanted: str) -> str:
    """Return the arm of that name, in another letter case if need be."""
    matches = [name for name in log.names if fold(name) == fold(wanted)]
    if tidy(wanted) in matches:
        return tidy(wanted)
    if len(matches) != 1:
        raise InputError(f"--baseline: {unknown('arm', wanted, log.names)}")
    return matches[0]


class _Names:
    """Numbers the arms, and sees that no two names differ only in case by accident."""

    def __init__(self, reading: Reading, known: Sequence[str]) -> None:
        self.numbers: dict[str, int] = {}
        self._case, self._known = reading.arm_case, known
        self._spellings = {fold(name): name for name in known}

    def spell(self, cell: str) -> str:
        name = unescape(tidy(cell))
        if not name:
            raise ValueError("there is a reward but no arm. Name the arm, or delete the row.")
        if "\n" in name:
            raise ValueError("the arm's name runs over several lines. Look for a stray quote (\").")
        usual = self._spellings.setdefault(fold(name), name)
        if self._case == "merge":
            name = usual
        elif name != usual and self._case is None and name not in self._known:
            raise ValueError(
                f"the arms '{usual}' and '{name}' differ only in case or form. Give "
                "--arm-case merge if they are one arm, or --arm-case keep if they are two."
            )
        if self._known and name not in self._known:
            raise ValueError(unknown("arm", name, self._known, "Or add it to --arms."))
        return name

    def number(self, cell: str) -> int:
        number = self.numbers.setdefault(self.spell(cell), len(self.numbers))
        if number >= limits.ARMS:
            raise ValueError(f"there are over {limits.ARMS:,} arms, the limit. Check --arm-column.")
        return number


def read_observations(
    paths: Sequence[str],
    reading: Reading,
    known: Sequence[str] = (),
    if_empty: str = "Add a header such as arm,reward and a row for each reward.",
) -> Observations:
    """Read and join the files. If the arms are `known`, any other is an error, and none is fine."""
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise InputError("a data file is given twice, which would count it twice. Give it once.")
    names, numbers = _Names(reading, known), dict[str, int]()
    arms, rewards = array("q"), array("d")
    notes, sources, unseen = list[str](), list[str](), dict[str, None]()
    for path in paths:
        sources.append("standard input" if path == "-" else path)
        if (table := open_table(path, reading, known)) is None:
            continue
        missing = first = 0
        for line, cell, reward in pulls(table, reading, known):
            if math.isnan(reward):
                missing, first, unseen[cell] = missing + 1, first or line, None
                continue
            if cell not in numbers:
                try:
                    numbers[cell] = names.number(cell)
                except ValueError as error:
                    raise table.error(line, str(error)) from None
            arms.append(numbers[cell])
            rewards.append(reward)
            if len(rewards) > limits.ROWS:
                raise table.error(line, f"over {limits.ROWS:,} rewards, the limit. Use fewer.")
        notes += table.notes
        if missing:
            skipped = counted(missing, "missing reward")
            notes.append(f"{table.name}: skipped {skipped}, from line {first}.")

    if not rewards and not known:
        remedy = " ".join(notes) or if_empty
        raise InputError(f"there are no rewards in {listing(sources)}. {remedy}")
    present = {*map(fold, names.numbers), *map(fold, known), ""}
    if empty := [f"'{cell}'" for cell in unseen if fold(unescape(cell)) not in present]:
        notes.append(f"left out {listing(empty, 5)}, with no rewards.")
    every = tuple(dict.fromkeys([*names.numbers, *known]))
    return Observations(
        every, np.array(arms, np.int64), np.array(rewards), tuple(sources), tuple(notes)
    )
