"""The Typer app. A command imports what it needs when it runs, to keep --help quick."""

from collections.abc import Callable
from typing import Annotated

import typer

from mars_cli import __version__
from mars_cli.cli import bench, bounds, compare, confidence, listings, next_arm, run
from mars_cli.cli.options import flag, with_groups

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_COMMANDS: dict[str, Callable[..., None]] = {
    "run": run.run,
    "compare": compare.compare,
    "confidence": confidence.confidence,
    "bench": bench.bench,
    "bounds": bounds.bounds,
    "next": next_arm.next_arm,
    "presets": listings.presets,
    "policies": listings.policies,
}
for name, command in _COMMANDS.items():
    app.command(name)(with_groups(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"mars {__version__}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, flag("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Multi-armed bandits with MARS, which needs no variance or reward range. Try: mars run"""
