"""What a command has to say, apart from the format in which it is said."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Grid:
    """A table for the terminal. A heading that starts with > is aligned right, and ~ may wrap."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


class Title(str):
    """A line that heads what follows it."""


class Aside(str):
    """A paragraph that explains a table, and is shown dimmed."""


class Picture(str):
    """Lines that must not be wrapped."""


@dataclass(frozen=True)
class Report:
    rows: list[Row]  # a row's lists appear in JSON alone
    experiment: dict[str, Any]
    view: list[str | Grid]  # for the terminal
    conclusion: str = ""
    notes: list[str] = field(default_factory=list)
