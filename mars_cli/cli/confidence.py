"""`mars confidence`."""

from typing import Annotated, Literal

from mars_cli.cli import options as o


def confidence(
    arms: o.Arms,
    reading: o.Data,
    output: o.Output,
    machines: o.Machines,
    scale: o.Scale = None,
    shift: o.Shift = None,
    plot: o.Plot = None,
    delta: Annotated[
        str, o.flag("--delta", metavar="X", help="The chance of a miss. Default: 0.05.")
    ] = "0.05",
    samples: Annotated[
        str | None,
        o.flag(
            "--samples", metavar="1,5,20", help="Sample sizes. Default: a spread from 1 to 200."
        ),
    ] = None,
    trials: Annotated[
        int | None,
        o.flag(
            "--trials",
            metavar="N",
            min=1,
            help="For each row. Default: enough to expect 100 misses, and at least 20,000.",
        ),
    ] = None,
    method: Annotated[
        list[str] | None,
        o.flag(
            "--method",
            metavar="SPEC",
            help="mars (the default), student-t, sub-gaussian:variance=1, bootstrap or "
            "typical-values. Repeatable.",
        ),
    ] = None,
    side: Annotated[
        Literal["upper", "lower", "both"],
        o.flag(
            "--side",
            metavar="SIDE",
            case_sensitive=False,
            help="upper (the default), lower or both.",
        ),
    ] = "upper",
    each_arm: Annotated[bool, o.flag("--each-arm", help="Every arm, not just the best.")] = False,
    check: Annotated[
        bool, o.flag("--check", help="Exit 1 on under-coverage, or with --ranks on uneven ranks.")
    ] = False,
    ranks: Annotated[
        bool, o.flag("--ranks", help="Count how often the mean falls in each piece (Theorem 1).")
    ] = False,
) -> None:
    """Check that a bound covers the mean as often as it claims."""
    from mars_cli.analysis import coverage
    from mars_cli.cli import steps
    from mars_cli.experiment.audit import plan_audit
    from mars_cli.report import audit as reports
    from mars_cli.report.plots import check_plot
    from mars_cli.report.regret import heading

    check_plot(plot)
    experiment = steps.load_flags(arms, reading, {"scale": scale, "shift": shift}, keep=0)
    audit = plan_audit(
        experiment, method or ["mars"], delta, samples, trials, side, each_arm, ranks
    )
    steps.note(output, [*experiment.notes, *audit.notes])
    title = ". ".join(heading(experiment, f"Side: {side}", f"δ = {audit.delta:g}"))
    if plot:
        from mars_cli.report.plots import audit as plots

    if ranks:
        with steps.hire(machines, output, audit.room) as workers:
            counts = coverage.ranks(audit.cases, experiment.arms, audit.trials, workers)
        steps.show(output, reports.ranks_report(experiment, counts, audit.asked()))
        if plot:
            plots.plot_ranks(plot, title, counts)
        if check and not all(row.uniform for row in counts):
            steps.fail("the ranks are not uniform.")
        return
    with steps.hire(machines, output, audit.room) as workers:
        rows = coverage.coverage(audit.cases, experiment.arms, audit.trials, workers)
    steps.show(output, reports.coverage_report(experiment, rows, audit.asked()))
    if plot:
        plots.plot_coverage(plot, title, rows, audit.delta)
    if check and (under := sum(row.verdict == "under" for row in rows)):
        steps.fail(f"under-coverage in {under} of {len(rows)} rows.")
