"""`mars compare`."""

from functools import partial
from typing import Annotated

from mars_cli.cli.flags.common import Delta, Output, Plugins, flag
from mars_cli.cli.flags.racing import (
    Arms,
    Horizon,
    Machines,
    Policies,
    Runs,
    Saving,
    Scale,
    Shift,
    Shuffle,
)
from mars_cli.cli.flags.reading import Data


def compare(
    arms: Arms,
    reading: Data,
    output: Output,
    saving: Saving,
    machines: Machines,
    policy: Policies = None,
    delta: Delta = None,
    plugin: Plugins = None,
    horizon: Horizon = None,
    runs: Runs = None,
    scale: Scale = None,
    shift: Shift = None,
    shuffle: Shuffle = False,
    every: Annotated[
        bool, flag("--all", help="Add every built-in policy that suits the arms.")
    ] = False,
    baseline: Annotated[
        str | None,
        flag("--baseline", metavar="LABEL", help="What to compare with. Default: the first."),
    ] = None,
    expect_best: Annotated[
        str | None,
        flag(
            "--expect-best",
            metavar="LABEL",
            help="Test every policy against this one, and exit 1 if any is significantly better.",
        ),
    ] = None,
) -> None:
    """Race policies on the same rewards, and say which is best."""
    from mars_cli.cli import play, steps
    from mars_cli.experiment.load import with_every_policy
    from mars_cli.experiment.model import find_policy
    from mars_cli.report.compare import compare_report
    from mars_cli.report.text import series
    from mars_cli.stats.ranking import against

    settings = {"horizon": horizon, "runs": runs, "scale": scale, "shift": shift}
    settings["shuffle"] = "true" if shuffle else None
    experiment = play.load_flags(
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
    results = play.play("compare", experiment, describe, (machines, saving, output))
    if expect_best:
        tests = against(results, expect_best)
        if better := [label for label, test in tests.items() if test.verdict == "better"]:
            steps.fail(f"{series(better)} had significantly less regret than {expect_best}.")
