"""`mars confidence`."""

from typing import Annotated, Literal

from mars_cli.cli.flags.common import Output, Plot, flag
from mars_cli.cli.flags.racing import Arms, Machines, Scale, Shift
from mars_cli.cli.flags.reading import Data


def command(
    arms: Arms,
    reading: Data,
    output: Output,
    machines: Machines,
    scale: Scale = None,
    shift: Shift = None,
    plot: Plot = None,
    delta: Annotated[
        str, flag("--delta", metavar="X", help="The chance of a miss. Default: 0.05.")
    ] = "0.05",
    samples: Annotated[
        str | None,
        flag("--samples", metavar="1,5,20", help="Sample sizes. Default: a spread from 1 to 200."),
    ] = None,
    trials: Annotated[
        int | None,
        flag(
            "--trials",
            metavar="N",
            min=1,
            help="For each row. Default: enough to expect 100 misses, and at least 20,000.",
        ),
    ] = None,
    method: Annotated[
        list[str] | None,
        flag(
            "--method",
            metavar="SPEC",
            help="mars (the default), student-t, sub-gaussian:variance=1, bootstrap, "
            "typical-values, skew-t or binomial. Repeatable.",
        ),
    ] = None,
    side: Annotated[
        Literal["upper", "lower", "both"],
        flag(
            "--side",
            metavar="SIDE",
            case_sensitive=False,
            help="upper (the default), lower or both.",
        ),
    ] = "upper",
    each_arm: Annotated[bool, flag("--each-arm", help="Every arm, not just the best.")] = False,
    check: Annotated[
        bool, flag("--check", help="Exit 1 on under-coverage, or with --ranks on uneven ranks.")
    ] = False,
    ranks: Annotated[
        bool, flag("--ranks", help="Count how often the mean falls in each piece (Theorem 1).")
    ] = False,
) -> None:
    from mars_cli.cli import simulating, steps
    from mars_cli.racing.confidence import (
        AuditFlags,
        audited,
        count_misses,
        count_ranks,
        plan_audit,
    )
    from mars_cli.racing.coverage import Covers
    from mars_cli.racing.report import confidence as reports
    from mars_cli.racing.report.headings import heading

    settings = {"scale": scale, "shift": shift}
    experiment = audited(simulating.load_flags(arms, reading, settings, keep=0))
    steps.check_plots(plot, experiment.sources)
    asked = AuditFlags(
        methods=method or ["mars"],
        delta=delta,
        samples=samples,
        trials=trials,
        side=side,
        each_arm=each_arm,
        ranks=ranks,
        check=check,
    )
    audit = plan_audit(experiment, asked)
    steps.note(output, [*experiment.notes, *audit.notes])
    title = ". ".join(heading(experiment, f"Side: {side}", f"δ = {audit.delta:g}"))
    if plot:
        from mars_cli.racing.plots import confidence as plots

    if ranks:
        with simulating.hire(machines, output, audit.room) as pool:
            counts = count_ranks(audit.claims, experiment.arms, audit.trials, pool)
        steps.show(output, reports.ranks_report(experiment, counts, audit.asked()))
        if plot:
            steps.draw(output, plots.plot_ranks, plot, title, counts)
        if check and not all(row.uniform for row in counts):
            steps.fail("the ranks are not uniform.")
        return
    with simulating.hire(machines, output, audit.room) as pool:
        rows = count_misses(audit.claims, experiment.arms, audit.trials, pool)
    steps.show(output, reports.coverage_report(experiment, rows, audit.asked()))
    if plot:
        steps.draw(output, plots.plot_coverage, plot, title, rows, audit.delta)
    if check and (under := sum(row.verdict is Covers.UNDER for row in rows)):
        steps.fail(f"under-coverage in {under} of {len(rows)} rows.")
