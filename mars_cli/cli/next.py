"""`mars next`."""

from typing import Annotated

from mars_cli.cli.flags.common import (
    Delta,
    Form,
    Minimize,
    Output,
    Plugins,
    Quiet,
    Seed,
    experiment_flag,
    flag,
)
from mars_cli.cli.flags.reading import Data, Files


def command(
    files: Files,
    reading: Data,
    form: Annotated[
        Form | None,
        flag(
            "--format",
            "-f",
            panel="Output",
            metavar="FORMAT",
            case_sensitive=False,
            help="Show every arm, as table, csv, json or markdown. Default: the name alone.",
        ),
    ] = None,
    quiet: Quiet = False,
    policy: Annotated[
        list[str] | None,
        experiment_flag(
            "--policy",
            "-p",
            metavar="SPEC",
            help="Default: mars, or beta-thompson for counts and for --count on 0/1 rewards.",
        ),
    ] = None,
    delta: Delta = None,
    plugin: Plugins = None,
    minimize: Minimize = False,
    seed: Seed = None,
    arms: Annotated[
        str | None,
        flag("--arms", metavar="A,B,C", help="All the arms, with those not yet observed."),
    ] = None,
    count: Annotated[
        int | None,
        flag("--count", metavar="N", min=1, help="Make N independent choices, to split traffic."),
    ] = None,
    floor: Annotated[
        str | None,
        flag("--floor", metavar="SHARE", help="With --count: each arm's least share, such as 10%."),
    ] = None,
) -> None:
    from mars_cli.choosing.learner import adviser
    from mars_cli.choosing.log import Log
    from mars_cli.choosing.next import (
        advise,
        beyond_mars,
        dates_for,
        doubts_about_order,
        known_arms,
    )
    from mars_cli.choosing.report import next_report
    from mars_cli.cli import steps
    from mars_cli.data.options import Reading
    from mars_cli.data.reader import read_table
    from mars_cli.errors import InputError
    from mars_cli.output.console import say, write
    from mars_cli.plugins import Plugin, name_notes

    steps.one_policy(policy)
    if floor is not None and count is None:
        raise InputError("--floor is a share of many choices. Say how many, as in --count 1000.")
    output = Output(form, quiet)
    plugins = [Plugin.read(path) for path in plugin or []]
    label, chosen = adviser(policy[0] if policy else "mars", delta, plugins)
    how = Reading.of(reading.given(), "data")
    known = known_arms(arms)
    table = read_table(files, how, dates_for(chosen), known=known, live=True)
    log = Log.of(table, known)
    if not policy and delta is None and beyond_mars(log, count):
        label, chosen = adviser("beta-thompson", None, plugins)
    minimize = minimize or bool(table.numbers[table.metrics[0]].minimize)
    advice = advise(label, chosen, log, seed or 0, minimize, count, floor)
    steps.note(output, [*name_notes(plugins), *table.notes, *advice.notes])
    for doubt in doubts_about_order(table, advice):
        say("warning", doubt)
    if form is None:
        choices = [advice.choice] if advice.choices is None else advice.choices.tolist()
        write("".join(f"{log.names[arm]}\n" for arm in choices))
        return
    asked = {"data": files, **reading.given(), "minimize": minimize, "seed": seed or 0}
    if floor is not None:
        asked["floor"] = floor
    steps.show(output, next_report(advice, asked))
