"""`mars next`."""

from typing import Annotated

from mars_cli.cli.flags.common import (
    Delta,
    Form,
    Maximize,
    Minimize,
    Output,
    Plugins,
    Quiet,
    Seed,
    direction,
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
            help="Default: jump-ucb, or stratified-thompson for a split and for counts.",
        ),
    ] = None,
    delta: Delta = None,
    plugin: Plugins = None,
    minimize: Minimize = False,
    maximize: Maximize = False,
    seed: Seed = None,
    arms: Annotated[
        str | None,
        flag("--arms", metavar="A,B,C", help="The arms, with new ones. A split drops any other."),
    ] = None,
    count: Annotated[
        int | None,
        flag("--count", metavar="N", min=1, help="Split traffic: print N choices."),
    ] = None,
    shares: Annotated[
        bool, flag("--shares", help="Split traffic: show each arm's share of the next period.")
    ] = False,
    floor: Annotated[
        str | None,
        flag(
            "--floor",
            metavar="SHARE",
            help="Each arm's least share of a split, such as 5%. Default: a fifth of an even one.",
        ),
    ] = None,
    strata: Annotated[
        str | None,
        flag(
            "--strata",
            metavar="COLUMN",
            help="The periods within which a split compares the arms. Default: the log's days.",
        ),
    ] = None,
) -> None:
    from mars_cli import limits
    from mars_cli.choosing import next as choosing
    from mars_cli.choosing.advice import Wish
    from mars_cli.choosing.learner import adviser
    from mars_cli.choosing.log import Log
    from mars_cli.choosing.report import next_report
    from mars_cli.cli import steps
    from mars_cli.data.direction import lower_is_better
    from mars_cli.data.options import Reading
    from mars_cli.data.reader import read_table
    from mars_cli.errors import InputError
    from mars_cli.output.console import say, write
    from mars_cli.plugins import Plugin, name_notes
    from mars_cli.specs import validate

    steps.one_policy(policy)
    validate(count, int | None, "--count", le=limits.CHOICES)
    splits = shares or count is not None
    if shares and count is not None:
        raise InputError("--shares and --count are two forms of one split. Give one of them.")
    if floor is not None and not splits:
        raise InputError("--floor is a share of a split. Give --shares, or --count 1000.")
    lower = direction(minimize, maximize)
    output = Output(form, quiet)
    plugins = [Plugin.read(path) for path in plugin or []]
    by_periods = splits or strata is not None or reading.count_column is not None
    usual = choosing.FOR_A_SPLIT if by_periods else choosing.FOR_ONE_CHOICE
    [spec] = policy or [usual if delta is None else "mars"]
    label, chosen = adviser(spec, delta, plugins)

    how = Reading.of(reading.given(), "data")
    known = choosing.known_arms(arms)
    request = choosing.columns_for(chosen, strata)
    table = read_table(files, how, request, known=known, only_known=not splits, live=True)
    lower = bool(lower_is_better(table, table.metrics[0], lower))
    log = Log.of(table, known, splits)
    wish = Wish(seed or 0, lower, count, shares, floor, strata)
    advice = choosing.advise(label, chosen, log, wish)

    left_out = choosing.left_out_notes(table, log)
    steps.note(output, [*name_notes(plugins), *table.notes, *left_out, *advice.notes])
    for doubt in choosing.doubts_about_order(log, advice):
        say("warning", doubt)
    if form is None and not shares:
        choices = [advice.choice] if advice.choices is None else advice.choices.tolist()
        write("".join(f"{log.names[arm]}\n" for arm in choices))
        return
    asked = {"data": files, **reading.given(), "minimize": lower, "seed": wish.seed}
    given = {"floor": floor, "strata": strata}
    asked |= {name: value for name, value in given.items() if value is not None}
    steps.show(output, next_report(advice, asked))
