"""A piece of work whose result is the same wherever it runs."""

from collections.abc import Callable, Generator, Iterator
from typing import Protocol

from mars_cli.core.simulation import Arrays

Progress = Callable[[float], None]  # is told of each further fraction of a job that is done


class Job(Protocol):
    def __call__(self, progress: Progress, /) -> Arrays: ...


Numbered = Iterator[tuple[int, Job]]
Finished = Generator[tuple[int, Arrays], None, None]


def unwatched(_: float) -> None:
    """Take no notice of progress."""
