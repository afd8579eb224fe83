"""How a flag is declared, and the flags of both halves of the product."""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from mars_cli.errors import InputError, clipped

# A repeat overrides a setting, such as -n. But whoever repeats one of these flags means "both", so
# every command refuses a second value, and gives this advice.
_ONE_COLUMN = "Name one column, or join them into one in the file."
_ONE_LIST = "Give it once, with commas between the values."
_ONE_AT_A_TIME = "Run the command once for each."
_A_METRIC_EACH = "A metric takes one. Several metrics can each name theirs in --metric."
ONE_VALUE = {
    "--arm-column": _ONE_COLUMN,
    "--arms": _ONE_LIST,
    "--by": _ONE_COLUMN,
    "--columns": _ONE_LIST,
    "--count-column": "Name one column.",
    "--covariate": _A_METRIC_EACH,
    "--curve": _ONE_AT_A_TIME,
    "--expect-best": _ONE_AT_A_TIME,
    "--log": "Name one file.",
    "--over": _A_METRIC_EACH,
    "--pair-by": _ONE_LIST,
    "--per": _ONE_LIST,
    "--reward-column": "Name one column. To judge several, give `mars decide` a --metric for each.",
    "--scaling": _ONE_AT_A_TIME,
    "--sheet": _ONE_AT_A_TIME,
    "--side": "Give --side both.",
    "--split": _ONE_LIST,
    "--statistic": "Give a --metric for each, as in --metric time:statistic=p95.",
    "--strata": _ONE_LIST,
    "--unit": _ONE_LIST,
}


class RefusingRepeats(TyperCommand):
    """A command that refuses a second value for a flag in `ONE_VALUE`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for name, values in self._all_values(ctx, args).items():
            first, *others = dict.fromkeys(values)
            if others:
                both = f"'{clipped(first)}' and '{clipped(others[0])}'"
                raise InputError(f"{name} takes one value, but was given {both}. {ONE_VALUE[name]}")
        return super().parse_args(ctx, args)

    def _all_values(self, context: Any, words: list[str]) -> dict[str, list[str]]:
        """Parse the words as a twin of this command would, in which those flags are repeatable."""
        twin = copy.copy(self)
        twin.params = [copy.copy(option) for option in self.params]
        watched = [option for option in twin.params if option.opts[0] in ONE_VALUE]
        for option in watched:
            option.multiple = True
        given, _, _ = twin.make_parser(context).parse_args(list(words))
        return {option.opts[0]: given[option.name] for option in watched if option.name in given}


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
Maximize = Annotated[bool, experiment_flag("--maximize", help="Higher rewards are better.")]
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


def direction(minimize: bool, maximize: bool) -> bool | None:
    """Return whether lower is better, or None if neither flag says."""
    if minimize and maximize:
        raise InputError("--minimize and --maximize contradict each other. Give one of them.")
    return minimize if minimize or maximize else None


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
        built = {}
        for name, group in groups.items():
            fields = {field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            built[name] = group(**fields)
        command(**built, **values)

    parameters.append(
        inspect.Parameter("_", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Help)
    )
    named = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    flat.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in named}
    return flat
