"""A decision, as plain frozen records."""

from dataclasses import dataclass, field

from mars_cli.deciding.contrasts.base import Contrast
from mars_cli.deciding.metric import Metric
from mars_cli.deciding.question import Question
from mars_cli.deciding.standing import Standing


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
    method: str
    verdict: str
    decision: str
    chosen: bool
    metric: str
    statistic: str
    estimate: float
    units: int | None
    doubt: str
    group: str | None

    @property
    def contrast(self) -> Contrast:
        return Contrast(
            self.diff, self.diff_low, self.diff_high, self.ratio, self.ratio_low, self.ratio_high
        )


@dataclass(frozen=True)
class Gate:
    """What --expect-best finds in one group and metric."""

    # passed, failed, open if the data cannot say, or undefined if no data could settle a percentage
    outcome: str
    rival: str | None = None  # the arm that fails it, or that has no percentage
    least_loss: float = 0  # where it failed, in the tolerance's terms
    needed: float | None = None  # where it is open, the size that would likely settle it


@dataclass(frozen=True)
class Outlook:
    """How much data a comparison has, and how much it needs. Sizes are for one arm."""

    noun: str  # what is counted: rewards, units, processes or pairs
    size: float  # of the leader's smallest comparison with an arm that is still in the running
    largest: float  # of any comparison
    too_few: tuple[str, ...] = ()  # the arms with which the leader has no interval
    fewest: int = 0  # the size that an interval with them takes
    needed: float | None = None  # the size that would likely settle an unclear decision


@dataclass(frozen=True)
class Versus:
    """One arm against the reference that a whole suite shares."""

    arm: str
    estimate: float
    reference_estimate: float
    contrast: Contrast | None  # None if one of the two is missing here
    status: str  # one of STATUSES


STATUSES = ("worse", "better", "unclear", "too few", "unmatched", "within", "same")


@dataclass(frozen=True)
class Finding:
    """What the data show for one group and one metric."""

    group: str | None
    metric: Metric
    place: str  # what tells it from a suite's other findings: its group, its metric, or both
    rows: tuple[Row, ...]
    standing: Standing
    gate: Gate | None
    outlook: Outlook
    changes: tuple[Versus, ...]  # only in a suite
    method: str  # with how far it can be trusted
    split_denied: bool


@dataclass(frozen=True)
class Remark:
    """A note or a doubt, before those of one kind are merged."""

    kind: str
    text: str
    place: str = ""  # the group or metric that it is about


@dataclass(frozen=True)
class Check:
    """What --expect-best finds over all the groups and metrics."""

    outcome: str  # passed, failed or refused
    message: str


@dataclass(frozen=True)
class Decision:
    """What `decide` found."""

    decision: str  # best, good-enough or unclear
    chosen: str | None
    conclusion: str
    rows: list[Row]
    notes: list[str]
    doubts: list[str] = field(default_factory=list)
    # The rest is for the reports, and is not public.
    question: Question = field(default=Question(), repr=False)
    findings: tuple[Finding, ...] = field(default=(), repr=False)
    # The arm that a suite, which has several groups or metrics, shows all the others against.
    suite_reference: str | None = field(default=None, repr=False)
    check: Check | None = field(default=None, repr=False)

    @property
    def passed(self) -> bool | None:
        """Whether the gate passed, if one was asked for."""
        return None if self.check is None else self.check.outcome == "passed"
