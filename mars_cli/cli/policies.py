"""`mars policies`."""

from mars_cli.cli.flags.common import Output, Plugins


def command(output: Output, plugin: Plugins = None) -> None:
    from mars_cli.cli import steps
    from mars_cli.plugins import Plugin
    from mars_cli.racing.report.policies import policies_report

    steps.show(output, policies_report([Plugin.read(path) for path in plugin or []]))
