"""`mars run`."""

from functools import partial
from typing import Annotated

from mars_cli.cli.flags.common import Delta, Output, Plugins, Policy, flag
from mars_cli.cli.flags.racing import Arms, Horizon, Machines, Runs, Saving, Scale, Shift, Shuffle
from mars_cli.cli.flags.reading import Data


def run(
    arms: Arms,
    reading: Data,
    output: Output,
    saving: Saving,
    machines: Machines,
    policy: Policy = None,
    delta: Delta = None,
    plugin: Plugins = None,
    horizon: Horizon = None,
    runs: Runs = None,
    scale: Scale = None,
    shift: Shift = None,
    shuffle: Shuffle = False,
    max_regret: Annotated[
        str | None, flag("--max-regret", metavar="X", help="Exit 1 if mean regret is above X.")
    ] = None,
) -> None:
    """Play one policy, by default the experiment's first, and show its regret."""
    from mars_cli.cli import play, steps
    from mars_cli.report.run import run_report
    from mars_cli.specs import validate

    steps.one_policy(policy)
    most = None if max_regret is None else validate(max_regret, float, "--max-regret", ge=0)
    settings = {"horizon": horizon, "runs": runs, "scale": scale, "shift": shift}
    settings["shuffle"] = "true" if shuffle else None
    experiment = play.load_flags(
        arms, reading, settings, policies=policy, delta=delta, plugins=plugin, keep=1
    )
    describe = partial(run_report, experiment)
    [result] = play.play("run", experiment, describe, (machines, saving, output)).values()
    if most is not None and result.regret > most:
        steps.fail(f"the mean regret, {result.regret:.6g}, is above --max-regret {most:g}.")
