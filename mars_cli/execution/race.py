"""Playing every policy of an experiment, from where its checkpoints left off."""

from collections.abc import Callable
from contextlib import closing
from itertools import groupby

from mars_cli.analysis.results import Result, merge
from mars_cli.core.simulation import Arrays
from mars_cli.errors import RunError
from mars_cli.execution.batches import Batch, batch_sizes, batches
from mars_cli.execution.checkpoints import Checkpoints
from mars_cli.execution.workers import Workers
from mars_cli.experiment.model import Experiment


def race(
    experiment: Experiment,
    workers: Workers,
    store: Checkpoints | None = None,
    note: Callable[[str], None] = lambda _: None,
) -> dict[str, Result]:
    """Return each policy's result, by label."""
    every = batches(experiment, store.sizes if store else batch_sizes(experiment))
    todo = [batch for batch in every if store is None or store.load(batch) is None]
    if store and (damaged := [store.path(b).name for b in todo if store.path(b).exists()]):
        note(f"redoing damaged checkpoints: {', '.join(damaged)}.")
    if len(todo) < len(every):
        note(f"resuming: {len(every) - len(todo)} of {len(every)} batches are done already.")

    def save(number: int, arrays: Arrays) -> None:
        if store:
            store.save(todo[number], arrays)

    unsaved = set(map(id, todo))
    with closing(workers.run(todo, len(todo), save)) as fresh:

        def arrays_of(batch: Batch) -> Arrays:
            arrays = store.load(batch) if store and id(batch) not in unsaved else next(fresh)
            if arrays is None:
                raise RunError("a checkpoint changed during the race. Run the same command again.")
            return arrays

        return {
            label: merge(experiment, label, map(arrays_of, group))
            for label, group in groupby(every, lambda batch: batch.label)
        }
