"""What every format gives: named columns of text, some rows at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from mars_cli import limits
from mars_cli.core.arrays import Ints
from mars_cli.errors import InputError

SAMPLE = 1000  # the rows from which the layout is worked out
BLOCK = 2**10  # the rows that are worked on at once

Block = tuple[Ints, dict[int, list[str]]]  # each row's place, and the wanted columns' cells


@dataclass
class Columns:
    """The part that each column plays."""

    rewards: list[int]  # in wide form, one for each arm
    arm: int | None = None
    count: int | None = None
    unit: int | None = None
    labels: dict[str, int] = field(default_factory=dict)  # by the flag that names each
    tests: dict[int, set[str]] = field(default_factory=dict)  # the values that --where allows

    @property
    def numbers(self) -> list[int]:
        return self.rewards if self.count is None else [*self.rewards, self.count]

    @property
    def texts(self) -> set[int]:
        first = None if 0 in self.numbers else 0  # which may label a row as a total
        return {at for at in (first, self.arm, self.unit, *self.labels.values()) if at is not None}

    @property
    def wanted(self) -> set[int]:
        return {*self.numbers, *self.texts, *self.tests}


@dataclass
class Records:
    name: str
    header: list[str]
    sample: list[list[str]]  # the first rows, each as long as the header
    blocks: Callable[[Columns], Iterator[Block]]
    notes: list[str] = field(default_factory=list)
    place: str = "line"  # what a message calls a row's number
    timings: bool = False  # they are a benchmark tool's, in seconds
    thousands: str = ""  # "likely" or "possible", where a point may separate them
    tips: dict[int, str] = field(default_factory=dict)  # for a message about one of these rows

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.place} {row}: {problem}{self.tips.get(row, '')}")

    def note(self, text: str) -> None:
        self.notes.append(f"{self.name}: {text}")


def check_rows(name: str, rows: int) -> None:
    if rows > limits.ROWS:
        raise InputError(f"{name} is over the limit of {limits.ROWS:,} rows or rewards. Use fewer.")
