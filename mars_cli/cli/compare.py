"""`mars compare`."""

from mars_cli.cli.flags.common import Output
from mars_cli.cli.flags.racing import Arms, Judging, Machines, Playing, Policies, Saving
from mars_cli.cli.flags.reading import Data


def command(
    arms: Arms,
    reading: Data,
    output: Output,
    saving: Saving,
    machines: Machines,
    playing: Playing,
    judging: Judging,
    policy: Policies = None,
) -> None:
    from mars_cli.cli import simulating
    from mars_cli.racing.experiment.draft import draft
    from mars_cli.racing.experiment.lineup import with_every_policy
    from mars_cli.racing.experiment.load import build
    from mars_cli.racing.experiment.study import single
    from mars_cli.racing.report.compare import compare_report

    given = draft(arms.source, simulating.race_flags(arms, reading, playing, policy))
    experiment = with_every_policy(build(given)) if judging.every else build(given)
    study = single("compare", experiment, given.tune, judging.tune or ())
    simulating.compare(study, compare_report, judging, machines, saving, output)
