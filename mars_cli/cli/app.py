"""The Typer app. A command imports what it needs when it runs, to keep --help quick."""

from collections.abc import Callable
from typing import Annotated

import typer

from mars_cli.cli.bench import bench
from mars_cli.cli.bounds import bounds
from mars_cli.cli.compare import compare
from mars_cli.cli.confidence import confidence
from mars_cli.cli.decide import decide
from mars_cli.cli.flags.common import Help, flag, with_groups
from mars_cli.cli.measure import measure
from mars_cli.cli.next import next_arm
from mars_cli.cli.policies import policies
from mars_cli.cli.presets import presets
from mars_cli.cli.run import run
from mars_cli.cli.sweep import sweep
from mars_cli.version import __version__

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Simulated": [run, compare, sweep],
    "Observed": [bounds, decide, next_arm, measure],
    "Checks and lists": [confidence, bench, presets, policies],
}
for panel, commands in _COMMANDS.items():
    for command in commands:
        name = command.__module__.rpartition(".")[2]
        app.command(name, rich_help_panel=panel)(with_groups(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"mars {__version__}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, flag("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
    _: Help = False,
) -> None:
    """Multi-armed bandits with MARS, which needs no variance or reward range. Try: mars run"""
