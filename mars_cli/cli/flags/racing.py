"""The flags of the commands that simulate."""

import dataclasses
import functools
from pathlib import Path
from typing import Annotated

import typer

from mars_cli.cli.flags.common import Minimize, Plot, Seed, experiment_flag, flag, output_flag

_workers = functools.partial(flag, panel="Workers")

Source = Annotated[
    str | None,
    typer.Argument(
        metavar="EXPERIMENT",
        help="A preset's name or a TOML file. Default: uniform.",
        show_default=False,
    ),
]
Policies = Annotated[
    list[str] | None,
    experiment_flag(
        "--policy", "-p", metavar="SPEC", help="A policy, such as phe:a=2.1. Repeatable."
    ),
]
Horizon = Annotated[
    str | None, experiment_flag("--horizon", "-n", metavar="N", help="Rounds in a run.")
]
Runs = Annotated[str | None, experiment_flag("--runs", "-r", metavar="N", help="Replications.")]
Scale = Annotated[
    str | None, experiment_flag("--scale", metavar="A", help="Multiply every reward by A > 0.")
]
Shift = Annotated[
    str | None, experiment_flag("--shift", metavar="B", help="Then add B to every reward.")
]
Shuffle = Annotated[
    bool, experiment_flag("--shuffle", help="Show policies the arms in a new order in each run.")
]


@dataclasses.dataclass(frozen=True)
class Arms:
    source: Source = None
    arm: Annotated[
        list[str] | None,
        experiment_flag(
            "--arm", metavar="SPEC", help="An arm, such as gaussian:mean=1. Repeatable."
        ),
    ] = None
    data: Annotated[
        list[str] | None,
        experiment_flag(
            "--data",
            metavar="FILE",
            help="Resample the arms from observed rewards; - is standard input. Repeatable.",
        ),
    ] = None
    minimize: Minimize = False
    seed: Seed = None


@dataclasses.dataclass(frozen=True)
class Saving:
    out: Annotated[
        Path | None,
        output_flag("--out", "-o", metavar="DIR", help="Save everything here, and resume."),
    ] = None
    overwrite: Annotated[
        bool, output_flag("--overwrite", help="Start afresh, replacing the results in --out.")
    ] = False
    plot: Plot = None


@dataclasses.dataclass(frozen=True)
class Machines:
    jobs: Annotated[
        int | None,
        _workers("--jobs", "-j", metavar="N", min=1, help="Processes. Default: one for each core."),
    ] = None
    scheduler: Annotated[
        str | None,
        _workers("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead."),
    ] = None
