"""The steps that commands share: load, find workers, play, and show."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

import typer

from mars_cli.analysis.results import Result
from mars_cli.cli.options import Arms, Data, Machines, Output, Saving
from mars_cli.errors import InputError
from mars_cli.execution import cluster
from mars_cli.execution.batches import processes_that_fit
from mars_cli.execution.folder import claim
from mars_cli.execution.machine import cores
from mars_cli.execution.race import race
from mars_cli.execution.workers import Workers
from mars_cli.experiment.lineup import cautions
from mars_cli.experiment.load import load
from mars_cli.experiment.model import Experiment
from mars_cli.report import console, formats, saved
from mars_cli.report.model import Report
from mars_cli.report.plots import check_plot
from mars_cli.report.regret import extent, heading


def load_flags(arms: Arms, reading: Data, settings: dict[str, Any], **rest: Any) -> Experiment:
    return load(
        arms.source,
        {"seed": arms.seed, "minimize": arms.minimize or None} | settings,
        arms=arms.arm or (),
        data=arms.data or (),
        reading=reading.given(),
        **{key: value for key, value in rest.items() if value is not None},
    )


def one_policy(specs: list[str] | None) -> None:
    if specs and len(specs) > 1:
        raise InputError("this command takes one -p. To race several, use `mars compare`.")


def note(output: Output, notes: Iterable[str]) -> None:
    for text in () if output.quiet else notes:
        console.say("note", text)


def show(output: Output, report: Report) -> None:
    console.write(formats.as_text(report, output.form or "table"))
    if report.conclusion and output.form in ("csv", "json"):
        note(output, [report.conclusion])
    note(output, report.notes)


def fail(message: str) -> NoReturn:
    """End because a check that the user asked for has failed."""
    console.say("check failed", message)
    raise typer.Exit(1)


@contextmanager
def hire(machines: Machines, output: Output, room: Callable[[], int]) -> Iterator[Workers]:
    """Yield the workers that the flags ask for. `room` says how many processes fit in memory."""
    with console.progress_bar(output.quiet) as watch:
        if machines.scheduler is None:
            yield Workers(min(machines.jobs or cores(), room()), None, watch)
        else:
            with cluster.connect(machines.scheduler) as client:
                yield Workers(1, client, watch)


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
    plot_in_out = saving.plot and saving.plot.parent == saving.out and not saving.out.exists()
    check_plot(saving.plot, new_folder=bool(plot_in_out))
    notes = [*experiment.notes, *cautions(experiment.policies, experiment.bandit)]
    with ExitStack() as stack:
        with hire(machines, output, lambda: processes_that_fit(experiment)) as workers:
            store = None
            if saving.out:
                folder = claim(saving.out, experiment, command, saving.overwrite, notes)
                store = stack.enter_context(folder)
                saved.save_experiment(saving.out, experiment)
            note(output, notes)
            results = race(experiment, workers, store, lambda text: note(output, [text]))
        report = describe(results)
        if saving.out:
            saved.save_results(saving.out, results, report)
    show(output, report)
    if saving.plot:
        from mars_cli.report.plots.regret import plot_regret

        plot_regret(saving.plot, ". ".join(heading(experiment, extent(experiment))), results)
    return results
