"""Playing every policy of some experiments, from where their checkpoints left off."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from mars_cli.core.outcome import Outcome
from mars_cli.core.parameters import parameters
from mars_cli.errors import RunError, listing
from mars_cli.experiment.model import Experiment
from mars_cli.stats.summaries import Result, merge
from mars_cli.storage.checkpoints import Checkpoints, keys
from mars_cli.workers.pool import Pool
from mars_cli.workflows.batches import Batch, batch_sizes, batches


def race(experiment: Experiment, pool: Pool) -> dict[str, Result]:
    """Return each policy's result, by label."""
    return races([experiment], pool)[0]


def races(
    experiments: Sequence[Experiment],
    pool: Pool,
    store: Checkpoints | None = None,
    note: Callable[[str], None] = lambda _: None,
    sketch: bool = False,
) -> list[dict[str, Result]]:
    """Return each experiment's results. What several have in common is played once."""
    keyed = [keys(experiment) for experiment in experiments]
    players: dict[str, tuple[Experiment, str]] = {}
    every: list[tuple[str, Batch]] = []
    for experiment, own in zip(experiments, keyed, strict=True):
        for label, size in batch_sizes(experiment).items():
            if (key := own[label]) not in players:
                players[key] = experiment, label
                sizes = {label: store.sizes[key] if store else size}
                every += [(key, batch) for batch in batches(experiment, sizes, sketch)]
    missing = [(key, batch) for key, batch in every if not (store and store.load(key, batch.runs))]
    paths = [store.path(key, batch.runs) for key, batch in missing] if store else []
    if damaged := [path.name for path in paths if path.exists()]:
        note(f"redoing damaged checkpoints: {listing(damaged)}.")
    if len(missing) < len(every):
        note(f"resuming: {len(every) - len(missing)} of {len(every)} batches are done already.")

    def save(number: int, arrays: Outcome) -> None:
        if store:
            store.save(missing[number][0], missing[number][1].runs, arrays)

    unsaved = {id(batch) for _, batch in missing}
    fresh = pool.run([batch for _, batch in missing], len(missing), save)

    def outcome(key: str, batch: Batch) -> Outcome:
        if store is None or id(batch) in unsaved:
            return next(fresh)
        if found := store.load(key, batch.runs):
            return found
        raise RunError("a checkpoint changed during the race. Run the same command again.")

    results = {}
    for key, group in groupby(every, lambda item: item[0]):
        experiment, label = players[key]
        shape = experiment.bandit, experiment.runs, experiment.horizon
        outcomes = (outcome(*item) for item in group)
        counts_ties = store is None or store.counts_ties
        results[key] = merge(label, experiment.policies[label], *shape, outcomes, counts_ties)
    return [
        {
            label: replace(results[own[label]], policy=label, parameters=parameters(policy))
            for label, policy in experiment.policies.items()
        }
        for experiment, own in zip(experiments, keyed, strict=True)
    ]
