"""How a flag is declared, and the flags of both halves of the product."""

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


experiment_flag = functools.partial(flag, panel="Experiment")
output_flag = functools.partial(flag, panel="Output")

Policy = Annotated[
    list[str] | None,
    experiment_flag("--policy", "-p", metavar="SPEC", help="The policy, such as phe:a=2.1."),
]
Delta = Annotated[
    str | None,
    experiment_flag("--delta", metavar="X", help="Set delta on every MARS entry. Default: 0.001."),
]
Plugins = Annotated[
    list[Path] | None,
    experiment_flag(
        "--plugin", metavar="FILE.py", help="Add the policies and arms in this file. Repeatable."
    ),
]
Minimize = Annotated[bool, experiment_flag("--minimize", help="Lower rewards are better.")]
Seed = Annotated[
    int | None,
    experiment_flag("--seed", metavar="N", min=0, help="Seeds all randomness. Default: 0."),
]
Form = Literal["table", "csv", "json", "markdown", "latex"]
Format = Annotated[
    Form | None,
    output_flag(
        "--format",
        "-f",
        metavar="FORMAT",
        case_sensitive=False,
        help="table (the default), csv, json, markdown or latex.",
    ),
]
Plot = Annotated[
    list[Path] | None,
    output_flag("--plot", metavar="FILE", help="Draw a plot: .png, .svg or .pdf. Repeatable."),
]


def _show_help(context: typer.Context, wanted: bool) -> None:
    if wanted:
        typer.echo(context.get_help())
        raise typer.Exit


Help = Annotated[  # Typer's own shows a type beside it
    bool, flag("--help", "-h", help="Show this help.", callback=_show_help, is_eager=True)
]
Quiet = Annotated[bool, output_flag("--quiet", "-q", help="No progress and no notes.")]


@dataclasses.dataclass(frozen=True)
class Output:
    form: Format = None
    quiet: Quiet = False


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
        del values["_"]
        built = {
            name: group(
                **{field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            )
            for name, group in groups.items()
        }
        command(**built, **values)

    parameters.append(
        inspect.Parameter("_", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Help)
    )
    named = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    flat.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in named}
    return flat
