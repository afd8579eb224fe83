"""What every format gives: named columns of text, some rows at a time."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from mars_cli import limits
from mars_cli.core.arrays import Ints
from mars_cli.data.preview import Preview
from mars_cli.errors import InputError

SAMPLE = 1000  # the rows from which the layout is worked out
BLOCK = 2**10  # the rows that are worked on at once
BENCHMARK, PROCESS = "benchmark", "process"  # columns of a benchmark tool's file


@dataclass(frozen=True)
class Block:
    """Some rows of a file."""

    places: Ints  # the line or row on which each starts
    cells: dict[int, list[str]]  # by column, without the spaces around them


@dataclass(frozen=True)
class Figure:
    """What a benchmark tool means by one of its columns of numbers."""

    measured_in: str = ""
    minimize: bool = True
    gap_problem: str = field(default="", compare=False)  # if a sample that lacks it is an error


@dataclass
class Columns:
    """The part that each column plays. A column goes by its position in the header."""

    rewards: list[int] = field(default_factory=list)  # one an arm in wide form, or one a metric
    arm: int | None = None
    count: int | None = None
    process: int | None = None
    units: dict[int, int] = field(default_factory=dict)  # the column of each reward's units
    keys: dict[str, int] = field(default_factory=dict)  # by the name that was typed
    watched: dict[str, int] = field(default_factory=dict)
    tests: dict[int, set[str]] = field(default_factory=dict)  # the values that --where allows

    @property
    def numbers(self) -> list[int]:
        """The columns to read as numbers."""
        return self.rewards if self.count is None else [*self.rewards, self.count]

    @property
    def texts(self) -> set[int]:
        """The columns to read as text."""
        texts = {*self.units.values(), *self.keys.values(), *self.watched.values()}
        texts.update(at for at in (self.arm, self.process) if at is not None)
        if 0 not in self.numbers:
            texts.add(0)  # which may label a row as a total
        return texts

    @property
    def wanted(self) -> set[int]:
        return {*self.numbers, *self.texts, *self.tests}


@dataclass
class Records:
    """An open file. `blocks` reads its rows, once."""

    name: str
    header: list[str]
    sample: list[list[str]]  # the first rows, each as long as the header
    blocks: Callable[[Columns], Iterator[Block]]
    notes: list[str] = field(default_factory=list)
    place: str = "line"  # what a message calls a row's number
    delimiter: str = ""
    # If a benchmark tool wrote the file, its columns of numbers. The first is the default.
    figures: Mapping[str, Figure] = field(default_factory=dict)
    tips: dict[int, str] = field(default_factory=dict)  # for a message about one of these rows

    @property
    def from_tool(self) -> bool:
        return bool(self.figures)

    @cached_property
    def previews(self) -> list[Preview]:
        return [
            Preview(at, name, [row[at] for row in self.sample])
            for at, name in enumerate(self.header)
        ]

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.name}, {self.place} {row}: {problem}{self.tips.get(row, '')}")

    def note(self, text: str) -> None:
        self.notes.append(f"{self.name}: {text}")


def check_rows(name: str, rows: int) -> None:
    if rows > limits.ROWS:
        raise InputError(f"{name} is over the limit of {limits.ROWS:,} rows or rewards. Use fewer.")
