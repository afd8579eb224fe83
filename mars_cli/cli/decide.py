"""`mars decide`."""

from dataclasses import asdict
from typing import Annotated

from mars_cli.cli.flags.common import Output, Plot
from mars_cli.cli.flags.deciding import Asking, decision_flag
from mars_cli.cli.flags.reading import Data, Files


def command(
    files: Files,
    asking: Asking,
    reading: Data,
    output: Output,
    pair_by: Annotated[
        str | None,
        decision_flag(
            "--pair-by", metavar="COLUMN", help="Rewards that share this column's value are a pair."
        ),
    ] = None,
    paired: Annotated[
        bool, decision_flag("--paired", help="In wide form, the rewards in a row are a pair.")
    ] = False,
    sequential: Annotated[
        bool, decision_flag("--sequential", help="Allow for looking again as data arrive.")
    ] = False,
    by: Annotated[
        str | None,
        decision_flag(
            "--by", metavar="COLUMN", help="Decide for each value, with the level holding over all."
        ),
    ] = None,
    plot: Plot = None,
) -> None:
    from mars_cli.cli import ruling, steps
    from mars_cli.data.observations import ROW
    from mars_cli.data.options import Reading
    from mars_cli.data.reader import read_observations
    from mars_cli.errors import DoubtError, InputError
    from mars_cli.report.decide import decide_report
    from mars_cli.workflows.decide import BY, PAIR_BY, weigh

    steps.check_plots(plot, files)
    options = Reading.of(reading.given(), "data")
    if paired and pair_by is None and not options.wide:
        raise InputError(
            "--paired pairs the rewards in a row, so it needs --wide or --columns. With a reward "
            "in each row, give --pair-by COLUMN."
        )
    labels = {ROW: "" if paired and pair_by is None else None, PAIR_BY: pair_by, BY: by}
    try:
        log = read_observations(
            files, options, labels={k: v for k, v in labels.items() if v is not None}
        )
    except DoubtError as doubt:
        if doubt.flags[:1] == ["--where"] and by is None:  # here every value can be kept
            doubt.flags = [BY, doubt.flags[1].partition("=")[0]]
        raise
    steps.note(output, log.notes)
    question = ruling.question(asking, log, sequential)
    cases = weigh(log, question)
    asked = {"data": files, **reading.given(), **asdict(question), "within": asking.within}
    report = decide_report(
        cases, question, asked | {"paired": paired, "pair_by": pair_by, "by": by}
    )
    ruling.rule(cases, question, report, output, plot)
