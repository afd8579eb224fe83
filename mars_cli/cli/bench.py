"""`mars bench`."""

from typing import Annotated, Literal

from mars_cli.cli import options as o


def bench(
    arms: o.Arms,
    reading: o.Data,
    output: o.Output,
    policy: o.Policies = None,
    delta: o.Delta = None,
    plugin: o.Plugins = None,
    horizon: o.Horizon = None,
    runs: Annotated[
        str,
        o.flag("--runs", "-r", panel="Experiment", metavar="N", help="Replications. Default: 32."),
    ] = "32",
    plot: o.Plot = None,
    scaling: Annotated[
        Literal["horizon", "delta", "arms", "runs"] | None,
        o.flag(
            "--scaling",
            metavar="WHAT",
            case_sensitive=False,
            help="Show how cost grows with horizon, delta, arms or runs.",
        ),
    ] = None,
    repeats: Annotated[
        int, o.flag("--repeats", metavar="N", min=1, help="Timings of each row. Default: 3.")
    ] = 3,
) -> None:
    """Measure each policy's time and memory on one core."""
    from mars_cli.cli import steps
    from mars_cli.execution import timing
    from mars_cli.report.console import progress_bar
    from mars_cli.report.costs import bench_report
    from mars_cli.report.plots import check_plot

    check_plot(plot)
    settings = {"horizon": horizon, "runs": runs}
    experiment = steps.load_flags(
        arms, reading, settings, policies=policy, delta=delta, plugins=plugin
    )
    sized = dict(timing.sizes(experiment, scaling))
    steps.note(output, experiment.notes)
    with progress_bar(output.quiet) as watch:
        timings = timing.measure(list(sized.values()), repeats, watch)
    report = bench_report(experiment, timings, scaling, repeats)
    steps.show(output, report)
    if plot:
        from mars_cli.report.plots.costs import plot_costs, plot_scaling

        title = f"{report.view[0]}. {report.view[1]}. {report.conclusion}"
        if scaling:
            plot_scaling(plot, title, timings, scaling, list(sized))
        else:
            plot_costs(plot, title, timings)
