"""The flags that say what is to be decided."""

import dataclasses
import functools
from typing import Annotated

from mars_cli.cli.flags.common import flag

decision_flag = functools.partial(flag, panel="Decision")
design_flag = functools.partial(flag, panel="How the rewards were collected")

Level = Annotated[
    str,
    decision_flag("--level", metavar="X", help="The two-sided confidence level. Default: 0.95."),
]
Minimize = Annotated[bool, decision_flag("--minimize", help="Lower rewards are better.")]
Seed = Annotated[
    int, decision_flag("--seed", metavar="N", min=0, help="Seeds all randomness. Default: 0.")
]
Unit = Annotated[
    str | None,
    design_flag(
        "--unit", metavar="COLUMN", help="Rows with one value, such as a user, are not independent."
    ),
]
PairBy = Annotated[
    str | None,
    design_flag(
        "--pair-by", metavar="COLUMN", help="Rewards that share this column's value are a pair."
    ),
]
Paired = Annotated[
    bool, design_flag("--paired", help="In wide form, the rewards in a row are a pair.")
]


@dataclasses.dataclass(frozen=True)
class Asking:
    """Each field is a keyword of `workflows.decision.question.ask`."""

    statistic: Annotated[
        str,
        decision_flag(
            "--statistic", metavar="NAME", help="mean (the default), median, or a percentile: p95."
        ),
    ] = "mean"
    metric: Annotated[
        list[str] | None,
        decision_flag(
            "--metric",
            metavar="SPEC",
            help="A column to compare, as in latency:statistic=p95,minimize=true,within=5%. "
            "Repeatable.",
        ),
    ] = None
    minimize: Minimize = False
    level: Level = "0.95"
    within: Annotated[
        str | None,
        decision_flag(
            "--within",
            metavar="X",
            help="A loss that does not matter: 0.5 in the rewards' units, or 3% of the other arm.",
        ),
    ] = None
    baseline: Annotated[
        str | None,
        decision_flag(
            "--baseline", metavar="ARM", help="The reference. Default: the best unbeaten arm."
        ),
    ] = None
    expect_best: Annotated[
        str | None,
        decision_flag(
            "--expect-best",
            metavar="ARM",
            help="Exit 1 if some arm is shown better than this one, by more than --within.",
        ),
    ] = None
    strict: Annotated[
        bool,
        decision_flag("--strict", help="Exit 1 unless that arm is shown best, or good enough."),
    ] = False
    seed: Seed = 0
