"""A piece of work whose result is the same wherever it runs."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

Done = TypeVar("Done")
Progress = Callable[[float], None]  # is told of each further fraction of a job that is done
Job = Callable[[Progress], Done]
Numbered = Iterator[tuple[int, Job[Any]]]
Finished = Iterator[tuple[int, Any]]


def unwatched(_: float) -> None:
    """Take no notice of progress."""
