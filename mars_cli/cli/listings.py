"""`mars presets` and `mars policies`."""

from typing import Annotated

import typer

from mars_cli.cli import options as o


def presets(
    output: o.Output,
    name: Annotated[
        str | None,
        typer.Argument(metavar="NAME", help="Print this one as TOML.", show_default=False),
    ] = None,
) -> None:
    """List the presets, or print one as TOML to start from."""
    from mars_cli.cli import steps
    from mars_cli.errors import InputError
    from mars_cli.experiment.presets import preset_path
    from mars_cli.report.console import write
    from mars_cli.report.listings import presets_report

    if name is None:
        steps.show(output, presets_report())
    elif output.form:
        raise InputError("a preset is printed as TOML. Leave out --format.")
    else:
        write(preset_path(name).read_text(encoding="utf-8"))


def policies(output: o.Output, plugin: o.Plugins = None) -> None:
    """List the policies and distributions, with their parameters."""
    from mars_cli.cli import steps
    from mars_cli.experiment.plugins import Plugin, registry
    from mars_cli.report.listings import policies_report

    steps.show(output, policies_report(registry([Plugin.read(path) for path in plugin or []])))
