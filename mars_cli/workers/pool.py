"""Running jobs here, in processes or on a cluster, with the results in order."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from mars_cli.workers.cluster import connect
from mars_cli.workers.job import Done, Finished, Job, Numbered, Progress, unwatched
from mars_cli.workers.processes import Processes

Watch = Callable[[int], Progress]  # is told the number of jobs before they start


@dataclass(frozen=True)
class Pool:
    """Workers that serve any number of calls, and so are started once."""

    finish: Callable[[Numbered, int, Progress], Finished]
    watch: Watch

    def run(
        self, jobs: Iterable[Job[Done]], count: int, save: Callable[[int, Done], None] | None = None
    ) -> Iterator[Done]:
        """Yield the results of `count` jobs in order. Each is saved as soon as it is finished."""
        early, due = {}, 0
        for number, result in self.finish(enumerate(jobs), count, self.watch(count)):
            if save:
                save(number, result)
            early[number] = result
            while due in early:
                yield early.pop(due)
                due += 1


@contextmanager
def hire(
    processes: int, scheduler: str | None = None, watch: Watch = lambda _: unwatched
) -> Iterator[Pool]:
    """Yield a Dask cluster's workers, or up to that many processes, and then let them go."""
    with closing(Processes(processes)) if scheduler is None else connect(scheduler) as workers:
        yield Pool(workers.finish, watch)
