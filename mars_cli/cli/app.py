"""The Typer app. A command imports what it needs when it runs, to keep --help quick."""

from collections.abc import Collection
from importlib import import_module
from typing import Annotated

import typer

from mars_cli.cli.flags.common import Help, RefusingRepeats, flag, with_groups
from mars_cli.version import __version__

_COMMANDS = {  # each is the function `command`, in the file of its name
    "Racing policies in simulation": {
        "run": "Play one policy (the first, unless -p) and show its regret.",
        "compare": "Race policies on the same rewards, and say which is best.",
        "sweep": "Race policies over many experiments or a grid of values.",
    },
    "Deciding from your own data": {
        "decide": "Say which arm is best and by how much, from your own data.",
        "measure": "Run commands in shuffled rounds until the best is known.",
        "bounds": "Bound each arm's mean, from your own measurements.",
        "plan": "Say how much data a test will need.",
        "next": "Print the arm to try next, given a log of rewards.",
    },
    "Checks and lists": {
        "confidence": "Check that a bound covers the mean as often as it claims.",
        "bench": "Measure each policy's time and memory on one core.",
        "presets": "List the presets, or print one as TOML to start from.",
        "policies": "List the policies and distributions, with their parameters.",
    },
}


def make_app(wanted: Collection[str] | None = None) -> typer.Typer:
    """Build the app. Reading flags takes time, so a command that is not `wanted` is only listed."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_main)
    for panel, commands in _COMMANDS.items():
        for name, summary in commands.items():
            register = app.command(name, cls=RefusingRepeats, help=summary, rich_help_panel=panel)
            if wanted is None or name in wanted:
                register(with_groups(import_module(f"mars_cli.cli.{name}").command))
            else:
                register(lambda: None)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"mars {__version__}")
        raise typer.Exit


def _main(
    version: Annotated[
        bool, flag("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
    _: Help = False,
) -> None:
    """Find the best of several options, or race the policies that look for it.

    Each option is an arm, and each measurement of one is a reward. Start with:
    \b
      mars decide results.csv        Which option is best in your data?
      mars measure './old' './new'   Which command is faster?
      mars compare bernoulli         Which bandit policy loses least?

    Then `mars COMMAND --help` lists a command's flags.
    """
