"""`mars run`."""

from functools import partial
from typing import Annotated

from mars_cli.cli import options as o


def run(
    arms: o.Arms,
    reading: o.Data,
    output: o.Output,
    saving: o.Saving,
    machines: o.Machines,
    policy: o.Policy = None,
    delta: o.Delta = None,
    plugin: o.Plugins = None,
    horizon: o.Horizon = None,
    runs: o.Runs = None,
    scale: o.Scale = None,
    shift: o.Shift = None,
    max_regret: Annotated[
        str | None, o.flag("--max-regret", metavar="X", help="Exit 1 if mean regret is above X.")
    ] = None,
) -> None:
    """Play one policy, by default MARS, and show its regret."""
    from mars_cli.cli import steps
    from mars_cli.experiment.specs import validate
    from mars_cli.report.regret import run_report

    steps.one_policy(policy)
    most = None if max_regret is None else validate(max_regret, float, "--max-regret", ge=0)
    settings = {"horizon": horizon, "runs": runs, "scale": scale, "shift": shift}
    experiment = steps.load_flags(
        arms, reading, settings, policies=policy, delta=delta, plugins=plugin, keep=1
    )
    describe = partial(run_report, experiment)
    [result] = steps.play("run", experiment, describe, (machines, saving, output)).values()
    if most is not None and result.regret > most:
        steps.fail(f"the mean regret, {result.regret:.6g}, is above --max-regret {most:g}.")
