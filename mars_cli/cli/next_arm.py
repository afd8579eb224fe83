"""`mars next`."""

from typing import Annotated

from mars_cli.cli import options as o


def next_arm(
    files: o.Files,
    reading: o.Data,
    form: Annotated[
        o.Form | None,
        o.flag(
            "--format",
            "-f",
            panel="Output",
            metavar="FORMAT",
            case_sensitive=False,
            help="Show every arm, as table, csv, json or markdown. Default: the name alone.",
        ),
    ] = None,
    quiet: o.Quiet = False,
    policy: o.Policy = None,
    delta: o.Delta = None,
    plugin: o.Plugins = None,
    minimize: o.Minimize = False,
    seed: o.Seed = None,
    arms: Annotated[
        str | None,
        o.flag("--arms", metavar="A,B,C", help="All the arms, with those not yet observed."),
    ] = None,
) -> None:
    """Print the arm to try next, given a log of rewards."""
    from mars_cli.analysis.advice import advise
    from mars_cli.cli import steps
    from mars_cli.experiment.live import load_live
    from mars_cli.experiment.plugins import blame
    from mars_cli.report.advice import next_report
    from mars_cli.report.console import write

    steps.one_policy(policy)
    live = load_live(
        files, reading.given(), arms, policy or ["mars"], delta, plugin or [], minimize
    )
    output, log, sign = o.Output(form, quiet), live.log, -1 if minimize else 1
    steps.note(output, live.notes)
    with blame(live.label, live.policy):
        choice, index = advise(live.policy, len(log.names), log.arms, log.rewards, seed or 0, sign)
    if form is None:
        write(log.names[choice] + "\n")
        return
    asked = {"data": files, **reading.given(), "minimize": minimize, "seed": seed or 0}
    steps.show(output, next_report(live, choice, index, asked))
