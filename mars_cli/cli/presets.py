"""`mars presets`."""

from typing import Annotated

import typer

from mars_cli.cli.flags.common import Output


def command(
    output: Output,
    name: Annotated[
        str | None,
        typer.Argument(metavar="NAME", help="Print this one as TOML.", show_default=False),
    ] = None,
) -> None:
    from mars_cli.cli import steps
    from mars_cli.errors import InputError
    from mars_cli.output.console import write
    from mars_cli.racing.experiment.presets import preset_path
    from mars_cli.racing.report.presets import presets_report

    if name is None:
        steps.show(output, presets_report())
    elif output.form:
        raise InputError("a preset is printed as TOML. Leave out --format.")
    else:
        write(preset_path(name).read_text(encoding="utf-8"))
