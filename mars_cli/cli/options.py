"""The flags that commands share. This is imported for --help, so it must not import numpy."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer


def flag(*names: str, panel: str | None = None, metavar: str = " ", help: str, **more: Any) -> Any:
    """Declare an option. Its help states its default in words."""
    return typer.Option(
        *names, help=help, metavar=metavar, rich_help_panel=panel, show_default=False, **more
    )


_experiment = functools.partial(flag, panel="Experiment")
_data = functools.partial(flag, panel="Reading data")
_output = functools.partial(flag, panel="Output")
_workers = functools.partial(flag, panel="Workers")

Source = Annotated[
    str | None,
    typer.Argument(
        metavar="EXPERIMENT",
        help="A preset's name or a TOML file. Default: uniform.",
        show_default=False,
    ),
]
Files = Annotated[
    list[str], typer.Argument(metavar="FILE", help="Observed rewards; - is standard input.")
]
Policy = Annotated[
    list[str] | None,
    _experiment("--policy", "-p", metavar="SPEC", help="The policy, such as phe:a=2.1."),
]
Policies = Annotated[
    list[str] | None,
    _experiment("--policy", "-p", metavar="SPEC", help="A policy, such as phe:a=2.1. Repeatable."),
]
Delta = Annotated[
    str | None,
    _experiment("--delta", metavar="X", help="Set delta on every MARS entry. Default: 0.001."),
]
Plugins = Annotated[
    list[Path] | None,
    _experiment("--plugin", metavar="FILE.py", help="Add the policies in this file. Repeatable."),
]
Horizon = Annotated[
    str | None, _experiment("--horizon", "-n", metavar="N", help="Rounds in a run.")
]
Runs = Annotated[str | None, _experiment("--runs", "-r", metavar="N", help="Replications.")]
Scale = Annotated[
    str | None, _experiment("--scale", metavar="A", help="Multiply every reward by A > 0.")
]
Shift = Annotated[
    str | None, _experiment("--shift", metavar="B", help="Then add B to every reward.")
]
Minimize = Annotated[bool, _experiment("--minimize", help="Lower rewards are better.")]
Seed = Annotated[
    int | None, _experiment("--seed", metavar="N", min=0, help="Seeds all randomness. Default: 0.")
]
Form = Literal["table", "csv", "json", "markdown"]
Format = Annotated[
    Form | None,
    _output(
        "--format",
        "-f",
        metavar="FORMAT",
        case_sensitive=False,
        help="table (the default), csv, json or markdown.",
    ),
]
Plot = Annotated[
    Path | None, _output("--plot", metavar="FILE", help="Draw a plot: .png, .svg or .pdf.")
]
Quiet = Annotated[bool, _output("--quiet", "-q", help="No progress and no notes.")]


@dataclasses.dataclass(frozen=True)
class Arms:
    source: Source = None
    arm: Annotated[
        list[str] | None,
        _experiment("--arm", metavar="SPEC", help="An arm, such as gaussian:mean=1. Repeatable."),
    ] = None
    data: Annotated[
        list[str] | None,
        _experiment(
            "--data",
            metavar="FILE",
            help="Resample the arms from observed rewards; - is standard input. Repeatable.",
        ),
    ] = None
    minimize: Minimize = False
    seed: Seed = None


@dataclasses.dataclass(frozen=True)
class Data:
    arm_column: Annotated[
        str | None, _data("--arm-column", metavar="NAME", help="The column that names the arm.")
    ] = None
    reward_column: Annotated[
        str | None, _data("--reward-column", metavar="NAME", help="The column of rewards.")
    ] = None
    wide: Annotated[bool, _data("--wide", help="Each numeric column is an arm.")] = False
    columns: Annotated[
        str | None, _data("--columns", metavar="A,B", help="These columns are the arms.")
    ] = None
    where: Annotated[
        list[str] | None,
        _data("--where", metavar="COLUMN=VALUE", help="Keep only these rows. Repeatable."),
    ] = None
    delimiter: Annotated[
        str | None, _data("--delimiter", metavar="CHAR", help="A character, tab or space.")
    ] = None
    decimal: Annotated[
        str | None, _data("--decimal", metavar="CHAR", help="The decimal mark: . or ,")
    ] = None
    encoding: Annotated[
        str | None, _data("--encoding", metavar="NAME", help="Such as cp1252. Default: UTF-8.")
    ] = None
    header_line: Annotated[
        int | None, _data("--header-line", metavar="N", help="The line that names the columns.")
    ] = None
    totals: Annotated[
        str | None, _data("--totals", metavar="skip|keep", help="For rows that look like totals.")
    ] = None
    arm_case: Annotated[
        str | None,
        _data("--arm-case", metavar="merge|keep", help="For arms that differ only in case."),
    ] = None

    def given(self) -> dict[str, Any]:
        values = dataclasses.asdict(self).items()
        return {key: value for key, value in values if value is not None and value is not False}


@dataclasses.dataclass(frozen=True)
class Output:
    form: Format = None
    quiet: Quiet = False


@dataclasses.dataclass(frozen=True)
class Saving:
    out: Annotated[
        Path | None, _output("--out", "-o", metavar="DIR", help="Save everything here, and resume.")
    ] = None
    overwrite: Annotated[
        bool, _output("--overwrite", help="Start afresh, replacing the results in --out.")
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


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass parameter as its fields, and hand the command the dataclass."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += inspect.signature(groups[name]).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def flat(**values: Any) -> None:
        built = {
            name: group(
                **{field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            )
            for name, group in groups.items()
        }
        command(**built, **values)

    named = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    flat.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in named}
    return flat
