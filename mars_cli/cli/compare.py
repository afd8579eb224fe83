"""`mars compare`."""

from functools import partial
from typing import Annotated

from mars_cli.cli import options as o


def compare(
    arms: o.Arms,
    reading: o.Data,
    output: o.Output,
    saving: o.Saving,
    machines: o.Machines,
    policy: o.Policies = None,
    delta: o.Delta = None,
    plugin: o.Plugins = None,
    horizon: o.Horizon = None,
    runs: o.Runs = None,
    scale: o.Scale = None,
    shift: o.Shift = None,
    every: Annotated[
        bool, o.flag("--all", help="Add every built-in policy that suits the arms.")
    ] = False,
    baseline: Annotated[
        str | None,
        o.flag("--baseline", metavar="LABEL", help="What to compare with. Default: the first."),
    ] = None,
    expect_best: Annotated[
        str | None,
        o.flag(
            "--expect-best",
            metavar="LABEL",
            help="Test every policy against this one, and exit 1 if any is significantly better.",
        ),
    ] = None,
) -> None:
    """Race policies on the same rewards, and say which is best."""
    from mars_cli.analysis.paired import against
    from mars_cli.cli import steps
    from mars_cli.experiment.load import with_every_policy
    from mars_cli.experiment.model import find_policy
    from mars_cli.report.ranking import compare_report
    from mars_cli.report.text import series

    settings = {"horizon": horizon, "runs": runs, "scale": scale, "shift": shift}
    experiment = steps.load_flags(
        arms, reading, settings, policies=policy, delta=delta, plugins=plugin
    )
    if every:
        experiment = with_every_policy(experiment)
    if expect_best is not None:
        expect_best = find_policy(experiment, expect_best, "--expect-best")
    if baseline is not None:
        baseline = find_policy(experiment, baseline, "--baseline")
    baseline = baseline or expect_best or next(iter(experiment.policies))

    describe = partial(compare_report, experiment, baseline=baseline)
    results = steps.play("compare", experiment, describe, (machines, saving, output))
    if expect_best:
        tests = against(results, expect_best)
        if better := [label for label, test in tests.items() if test.verdict == "better"]:
            steps.fail(f"{series(better)} had significantly less regret than {expect_best}.")
