"""Playing every policy of an experiment, from where its checkpoints left off."""

from collections.abc import Callable
from itertools import groupby

from mars_cli.core.simulation import Outcome
from mars_cli.errors import RunError
from mars_cli.experiment.model import Experiment
from mars_cli.stats.summaries import Result, merge
from mars_cli.storage.checkpoints import Checkpoints
from mars_cli.workers.pool import Pool
from mars_cli.workflows.batches import Batch, batch_sizes, batches


def race(
    experiment: Experiment,
    pool: Pool,
    store: Checkpoints | None = None,
    note: Callable[[str], None] = lambda _: None,
) -> dict[str, Result]:
    """Return each policy's result, by label."""
    every = batches(experiment, store.sizes if store else batch_sizes(experiment))
    todo = [
        batch for batch in every if store is None or store.load(batch.label, batch.runs) is None
    ]
    paths = [store.path(batch.label, batch.runs) for batch in todo] if store else []
    if damaged := [path.name for path in paths if path.exists()]:
        note(f"redoing damaged checkpoints: {', '.join(damaged)}.")
    if len(todo) < len(every):
        note(f"resuming: {len(every) - len(todo)} of {len(every)} batches are done already.")

    def save(number: int, arrays: Outcome) -> None:
        if store:
            store.save(todo[number].label, todo[number].runs, arrays)

    unsaved, fresh = set(map(id, todo)), pool.run(todo, len(todo), save)

    def outcome(batch: Batch) -> Outcome:
        stored = store and id(batch) not in unsaved
        if found := store.load(batch.label, batch.runs) if store and stored else next(fresh):
            return found
        raise RunError("a checkpoint changed during the race. Run the same command again.")

    shape = experiment.bandit, experiment.runs, experiment.horizon
    return {
        label: merge(label, experiment.policies[label], *shape, map(outcome, group))
        for label, group in groupby(every, lambda batch: batch.label)
    }
