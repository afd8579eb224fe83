"""`mars bounds`."""

from typing import Annotated

from mars_cli.cli.flags.common import Output, Plot
from mars_cli.cli.flags.deciding import Level, Minimize, Seed, decision_flag
from mars_cli.cli.flags.reading import Data, Files


def command(
    files: Files,
    reading: Data,
    output: Output,
    minimize: Minimize = False,
    level: Level = "0.95",
    method: Annotated[
        str,
        decision_flag(
            "--method",
            metavar="NAME",
            help="auto (the default: by the rewards' shape), typical-values, skew-t or binomial.",
        ),
    ] = "auto",
    baseline: Annotated[
        str | None,
        decision_flag(
            "--baseline", metavar="ARM", help="Also give each arm's difference from this one."
        ),
    ] = None,
    seed: Seed = 0,
    plot: Plot = None,
) -> None:
    from mars_cli.cli import steps
    from mars_cli.data.names import find_arm
    from mars_cli.data.options import Reading
    from mars_cli.data.reader import read_observations
    from mars_cli.report.bounds import bounds_report, cautions
    from mars_cli.specs import confidence_level
    from mars_cli.stats.intervals.method import exact
    from mars_cli.workflows.bounds import differences, estimates
    from mars_cli.workflows.doubts import doubts

    steps.check_plots(plot, files)
    share = confidence_level(level)
    log = read_observations(files, Reading.of(reading.given(), "data"))
    samples, error, minimize = log.samples(), 1 - exact(share), minimize or log.minimize
    baseline = None if baseline is None else find_arm(log.names, baseline, "--baseline")
    found = sorted(
        estimates(samples, method, error, seed), key=lambda e: e.mean, reverse=not minimize
    )
    diffs = {} if baseline is None else differences(samples, baseline, error)
    steps.note(output, log.notes)

    asked = {"data": files, **reading.given(), "level": share, "baseline": baseline}
    asked |= {"minimize": minimize, "seed": seed, "method": method}
    notes = cautions(found, samples, error) + doubts(log, [one.arm for one in found])
    steps.show(output, bounds_report(found, diffs, asked, notes))
    if plot:
        from mars_cli.report.plots.bounds import plot_estimates

        steps.draw(output, plot_estimates, plot, share, found, log.by_arm())
