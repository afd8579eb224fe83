"""A decision, as plain frozen records. It has a finding for each group and metric."""

import math
from dataclasses import dataclass, field

from mars_cli.deciding.contrasts.base import Contrast
from mars_cli.deciding.metric import Metric
from mars_cli.deciding.question import Question
from mars_cli.deciding.standing import Standing
from mars_cli.deciding.vocabulary import GateResult, Method, Outcome, Verdict


@dataclass(frozen=True)
class Row:
    """One arm in a decision. The attributes are the columns of `mars decide`."""

    arm: str
    count: int
    mean: float
    reference: str
    diff: float
    diff_low: float
    diff_high: float
    ratio: float  # NaN, like its bounds, unless both arms are shown to be above 0
    ratio_low: float
    ratio_high: float
    method: Method
    verdict: Verdict
    decision: Outcome
    chosen: bool
    metric: str
    statistic: str
    estimate: float
    units: int | None
    doubt: str
    rank_low: int | None
    rank_high: int | None
    good_enough: bool | None
    group: str | None

    @property
    def contrast(self) -> Contrast:
        return Contrast(
            self.diff, self.diff_low, self.diff_high, self.ratio, self.ratio_low, self.ratio_high
        )


@dataclass(frozen=True)
class Change:
    """One arm, in one group and metric, against the reference of the whole decision."""

    group: str | None
    metric: Metric
    place: str
    arm: str
    estimate: float
    reference_estimate: float
    contrast: Contrast | None  # None if one of the two is missing here
    verdict: Verdict


@dataclass(frozen=True)
class Gate:
    """What --expect-best finds, in one group and metric or over all of them."""

    result: GateResult
    reason: str = ""
    rival: str | None = None  # the arm that fails it

    @property
    def has_no_answer(self) -> bool:
        return self.result in (GateResult.UNDECIDABLE, GateResult.REFUSED)


@dataclass(frozen=True)
class Sizes:
    """How much data a comparison has, and how much it needs, for one arm."""

    noun: str  # what is counted: rewards, units, processes or pairs
    size: float  # of the leader's smallest comparison with an arm that is still in the running
    largest: float  # of any comparison
    too_few: tuple[str, ...] = ()  # the arms with which the leader has no interval
    fewest: int = 0  # the size that an interval with them takes
    growth: float = math.inf  # how many times the data would likely settle an unclear decision


@dataclass(frozen=True)
class Finding:
    """What the data show for one group and one metric."""

    metric: Metric
    place: str  # what tells it from the other findings: its group, its metric, or both
    rows: tuple[Row, ...]
    changes: tuple[Change, ...]
    standing: Standing
    gate: Gate | None
    sizes: Sizes
    method: str  # with how far it can be trusted
    contradiction: str  # why it claims less than the rewards alone would show
    remarks: tuple[str, ...]  # the sentences that follow its verdict

    @property
    def is_of_differences(self) -> bool:
        """Whether its differences are those of pairs, which the arms' own figures need not show."""
        return self.rows[0].method is Method.SIGN_TEST


@dataclass(frozen=True)
class Remark:
    """A note or a doubt, before those of one kind are merged."""

    kind: str
    text: str
    place: str = ""  # the group or metric that it is about


@dataclass(frozen=True)
class Decision:
    """What `decide` found."""

    decision: Outcome
    chosen: str | None
    conclusion: str
    rows: list[Row]
    notes: list[str]
    doubts: list[str]
    # The rest is for the reports, and is not public.
    question: Question = field(repr=False)
    findings: tuple[Finding, ...] = field(repr=False)
    reference: str = field(repr=False)
    gate: Gate | None = field(repr=False)

    @property
    def changes(self) -> list[Change]:
        return [change for finding in self.findings for change in finding.changes]

    @property
    def passed(self) -> bool | None:
        """Whether the gate passed, if one was asked for."""
        return None if self.gate is None else self.gate.result is GateResult.PASSED
