"""Running jobs here, in processes or on a cluster, with the results in order."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from mars_cli.core.simulation import Arrays
from mars_cli.execution.cluster import on_cluster
from mars_cli.execution.job import Job, Progress, unwatched
from mars_cli.execution.local import in_processes


@dataclass(frozen=True)
class Workers:
    """Where jobs run, and who watches. `watch` is given their number before they start."""

    processes: int = 1
    client: Any = None  # of a Dask cluster, which then does all the work
    watch: Callable[[int], Progress] = lambda _: unwatched

    def run(
        self, jobs: Iterable[Job], count: int, save: Callable[[int, Arrays], None] | None = None
    ) -> Generator[Arrays, None, None]:
        """Yield the results of `count` jobs in order. Each is saved as soon as it is finished."""
        progress, numbered = self.watch(count), enumerate(jobs)
        if self.client is not None:
            finished = on_cluster(self.client, numbered, progress)
        elif min(self.processes, count) > 1:
            finished = in_processes(numbered, min(self.processes, count), progress)
        else:
            finished = ((number, job(progress)) for number, job in numbered)
        early, due = {}, 0
        with closing(finished):
            for number, result in finished:
                if save:
                    save(number, result)
                early[number] = result
                while due in early:
                    yield early.pop(due)
                    due += 1
