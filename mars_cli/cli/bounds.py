"""`mars bounds`."""

import shlex
from typing import Annotated

from mars_cli.cli.flags.common import Minimize, Output, Plot, Seed, flag
from mars_cli.cli.flags.reading import Data, Files


def bounds(
    files: Files,
    reading: Data,
    output: Output,
    minimize: Minimize = False,
    seed: Seed = None,
    plot: Plot = None,
    level: Annotated[
        str, flag("--level", metavar="X", help="The two-sided confidence level. Default: 0.95.")
    ] = "0.95",
    baseline: Annotated[
        str | None,
        flag("--baseline", metavar="ARM", help="Also give each arm's difference from this one."),
    ] = None,
) -> None:
    """Bound each arm's mean, from your own measurements."""
    from mars_cli import limits
    from mars_cli.cli import steps
    from mars_cli.data.names import find_arm
    from mars_cli.data.observations import read_observations
    from mars_cli.data.options import Reading
    from mars_cli.report.bounds import bounds_report, doubts
    from mars_cli.specs import validate
    from mars_cli.stats.intervals.method import exact
    from mars_cli.workflows import bounds as observed

    steps.check_plots(plot, files)
    share, seed = (
        validate(level, float, "--level (a fraction, as in 0.95)", gt=0, le=limits.LEVEL),
        seed or 0,
    )
    log = read_observations(files, Reading.of(reading.given(), "data"))
    groups, error = log.by_arm(), 1 - exact(share)
    baseline = None if baseline is None else find_arm(log.names, baseline, "--baseline")
    steps.note(output, log.notes)

    estimates = [observed.estimate(arm, rewards, error, seed) for arm, rewards in groups.items()]
    estimates.sort(key=lambda one: one.mean, reverse=not minimize)
    diffs = {} if baseline is None else observed.differences(groups, baseline, error, seed)
    asked = {"data": files, **reading.given(), "level": share, "baseline": baseline}
    asked |= {"minimize": minimize, "seed": seed}
    notes = doubts(groups, error, bool(diffs), _data_flags(files, reading))
    steps.show(output, bounds_report(estimates, diffs, asked, notes))
    if plot:
        from mars_cli.report.plots.bounds import plot_estimates

        steps.draw(output, plot_estimates, plot, share, estimates, groups)


def _data_flags(files: list[str], reading: Data) -> str:
    """Return the flags with which another command reads the same observations."""
    words = []
    for key, given in {"data": files, **reading.given()}.items():
        for value in given if isinstance(given, list) else [given]:
            words += [f"--{key.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join(words)
