"""The steps of the commands that simulate: load, find workers, and play."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from mars_cli.cli.flags.common import Output
from mars_cli.cli.flags.racing import Arms, Machines, Saving
from mars_cli.cli.flags.reading import Data
from mars_cli.cli.steps import check_plots, draw, note, show
from mars_cli.errors import InputError
from mars_cli.experiment.draft import Overrides
from mars_cli.experiment.lineup import cautions
from mars_cli.experiment.load import load
from mars_cli.experiment.model import Experiment
from mars_cli.report import console, saved
from mars_cli.report.page import Report
from mars_cli.report.run import extent, heading
from mars_cli.stats.summaries import Result
from mars_cli.storage.folder import claim
from mars_cli.workers import pool
from mars_cli.workers.machine import cores
from mars_cli.workflows.batches import batch_sizes, processes_that_fit
from mars_cli.workflows.positions import position_notes
from mars_cli.workflows.race import race


def load_flags(
    arms: Arms, reading: Data, settings: dict[str, Any], keep: int | None = None, **rest: Any
) -> Experiment:
    settings = {"seed": arms.seed, "minimize": arms.minimize or None} | settings
    given = {key: value for key, value in rest.items() if value is not None}
    flags = Overrides(settings, arms.arm or (), arms.data or (), reading.given(), **given)
    return load(arms.source, flags, keep)


@contextmanager
def hire(machines: Machines, output: Output, room: Callable[[], int]) -> Iterator[pool.Pool]:
    """Yield the workers that the flags ask for. `room` says how many processes fit in memory."""
    processes = min(machines.jobs or cores(), room()) if machines.scheduler is None else 0
    with (
        console.progress_bar(output.quiet) as watch,
        pool.hire(processes, machines.scheduler, watch) as workers,
    ):
        yield workers


def play(
    command: str,
    experiment: Experiment,
    describe: Callable[[dict[str, Result]], Report],
    flags: tuple[Machines, Saving, Output],
) -> dict[str, Result]:
    """Play an experiment, then save, show and plot its results."""
    machines, saving, output = flags
    if saving.overwrite and not saving.out:
        raise InputError("--overwrite replaces the results in a folder. Name it with --out.")
    check_plots(saving.plot, experiment.sources, saving.out)
    notes = [*experiment.notes, *cautions(experiment.policies, experiment.bandit)]
    with ExitStack() as stack:
        with hire(machines, output, lambda: processes_that_fit(experiment)) as workers:
            store = None
            if saving.out:
                job = experiment, command, batch_sizes(experiment), saved.copies(experiment)
                store = stack.enter_context(claim(saving.out, *job, saving.overwrite, notes))
            note(output, notes if output.quiet else [*notes, *position_notes(experiment)])
            results = race(experiment, workers, store, lambda text: note(output, [text]))
        report = describe(results)
        if saving.out:
            saved.save_results(saving.out, results, report)
    show(output, report)
    if saving.plot:
        from mars_cli.report.plots.race import plot_regret

        title = ". ".join(heading(experiment, extent(experiment)))
        draw(output, plot_regret, saving.plot, title, results)
    return results
