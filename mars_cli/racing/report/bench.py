"""The report of `mars bench`."""

import platform
from dataclasses import asdict

import numpy as np

from mars_cli.output.page import Aside, Grid, Report
from mars_cli.racing.bench import Timing
from mars_cli.racing.experiment.model import Experiment, resolved
from mars_cli.racing.report.headings import extent, heading
from mars_cli.workers.machine import processor


def bench_report(
    experiment: Experiment, timings: list[Timing], scaling: str | None, repeats: int
) -> Report:
    hardware = (
        f"one core of {processor()}, {platform.system()}, Python {platform.python_version()}, "
        f"numpy {np.__version__}"
    )
    varied = [scaling] if scaling in ("horizon", "arms", "runs") else []
    headings = [">seconds", ">min to max", ">ns a pull", ">relative", ">peak MB"]
    grid = Grid(
        ["policy", *(f">{name}" for name in varied), *headings],
        [
            [
                *(t.policy, *(f"{getattr(t, name):,}" for name in varied), f"{t.seconds:.3f}"),
                f"{t.seconds_min:.2f} to {t.seconds_max:.2f}",
                *(f"{t.ns_per_pull:,.0f}", f"{t.relative:.1f}", f"{t.peak_mb:.1f}"),
            ]
            for t in timings
        ],
    )
    legend = Aside(
        f"Seconds are the median of {repeats}, after a warm-up. Relative is to the fastest pull in "
        "the table. Peak is what one batch allocates. A batch shares each round's overhead, so a "
        "pull costs less with more --runs."
    )
    facts = extent(experiment) + (f", but for the {scaling}" if scaling else "")
    settings = resolved(experiment) | {"scaling": scaling, "repeats": repeats, "hardware": hardware}
    view: list[str | Grid] = [*heading(experiment, facts), grid, legend]
    return Report([asdict(timing) for timing in timings], settings, view, f"Timed on {hardware}.")
