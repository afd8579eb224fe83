"""What a user asks of some data, checked before any are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from mars_cli import limits
from mars_cli.core.intervals.method import exact
from mars_cli.data.names import find_arm
from mars_cli.data.table import Request, Table
from mars_cli.deciding.metric import Metric, MetricSpec
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.split import Split, read_split
from mars_cli.deciding.statistics import statistic_named
from mars_cli.errors import InputError
from mars_cli.specs import confidence_level, validate


@dataclass(frozen=True)
class Question:
    metrics: tuple[MetricSpec, ...] = (MetricSpec(),)
    minimize: bool = False
    level: float = 0.95
    sequential: bool = False
    planned: int | None = None
    baseline: str | None = None
    expect_best: str | None = None
    strict: bool = False
    seed: int = 0
    split: Split | None = None
    paired: bool = False  # by the rows of a wide table
    # The columns that tie rows together.
    by: str | None = None
    pair_by: str | None = None
    unit: str | None = None
    strata: str | None = None
    wants_winner: bool = True  # if not, arms are compared only with the baseline

    @property
    def has_pairs(self) -> bool:
        return self.paired or self.pair_by is not None

    @property
    def is_suite(self) -> bool:
        """Whether it may have several findings, which are then shown in one table."""
        return self.by is not None or len(self.metrics) > 1

    def request(self) -> Request:
        """Return the columns that the reader must give."""
        rewards = [spec.column for spec in self.metrics if spec.column is not None]
        keys = [key for key in (self.by, self.pair_by, self.unit, self.strata) if key is not None]
        return Request(
            rewards=list(dict.fromkeys(rewards)),
            keys=list(dict.fromkeys(keys)),
            others=True,
        )

    def metrics_of(self, table: Table) -> list[Metric]:
        metrics = []
        for spec in self.metrics:
            name = next(iter(table.rewards)) if spec.column is None else spec.column
            metrics.append(spec.applied_to(name, table.rewards[name], self.minimize))
        return metrics

    def about(self, arms: Sequence[str]) -> "Question":
        """Return it with its arms' names as the data spell them."""
        found = self
        if self.baseline is not None:
            found = replace(found, baseline=find_arm(arms, self.baseline, "--baseline"))
        if self.expect_best is not None:
            found = replace(found, expect_best=find_arm(arms, self.expect_best, "--expect-best"))
        if self.split is not None:
            found = replace(found, split=self.split.among(arms))
        return found

    def risk(self, pairs: int) -> Risk:
        """Share the error among that many pairs of arms, counted over all groups and metrics."""
        error = (1 - exact(self.level)) / max(pairs, 1)
        return Risk(float(error), self.sequential, self.planned)


def ask(
    *,
    level: float | str = 0.95,
    minimize: bool = False,
    within: float | str | None = None,
    statistic: str = "mean",
    metric: Sequence[str] | None = None,
    sequential: bool = False,
    planned: int | str | None = None,
    baseline: str | None = None,
    expect_best: str | None = None,
    strict: bool = False,
    seed: int = 0,
    split: str | Mapping[str, float] | None = None,
    paired: bool = False,
    by: str | None = None,
    pair_by: str | None = None,
    unit: str | None = None,
    strata: str | None = None,
) -> Question:
    """Build a question from the values of `mars decide`'s flags, or of its keywords in Python."""
    defaults = MetricSpec(statistic=statistic_named(str(statistic)), within=within)
    question = Question(
        metrics=tuple(defaults.overridden_by(str(spec)) for spec in metric or ()) or (defaults,),
        minimize=validate(minimize, bool, "minimize"),
        level=confidence_level(level),
        sequential=validate(sequential, bool, "sequential") or planned is not None,
        planned=None if planned is None else whole_number(planned, "--planned"),
        baseline=None if baseline is None else str(baseline),
        expect_best=None if expect_best is None else str(expect_best),
        strict=validate(strict, bool, "strict"),
        seed=validate(seed, int, "seed", ge=0),
        split=None if split is None else read_split(split),
        paired=validate(paired, bool, "paired") and pair_by is None,
        by=_column(by, "by"),
        pair_by=_column(pair_by, "pair_by"),
        unit=_column(unit, "unit"),
        strata=_column(strata, "strata"),
    )
    _refuse_contradictions(question)
    return question


def _column(name: object, keyword: str) -> str | None:
    if name is None or isinstance(name, str):
        return name
    raise InputError(f"{keyword}= takes the name of one column, as text.")


def whole_number(given: int | str, flag: str) -> int:
    """Read a count, which may be written as mars prints it: 24,190."""
    if isinstance(given, str):
        first, *thousands = given.strip().split(",")
        if all(len(digits) == 3 for digits in thousands):
            given = "".join([first, *thousands])
    count: int = validate(given, int, flag, ge=1, le=int(limits.COUNT))
    return count


def _refuse_contradictions(question: Question) -> None:
    if question.strict and question.expect_best is None:
        raise InputError("--strict tightens --expect-best. Name an arm with that.")
    if question.strata is not None and question.has_pairs:
        raise InputError(
            "--strata does not combine with --pair-by or --paired, as a pair already compares "
            "like with like. Leave one of them out."
        )
    if question.strata is not None and question.strata == question.unit:
        raise InputError(
            "--unit and --strata name one column. To compare the arms within each of its values, "
            "with those as the units, give --pair-by in place of both."
        )
    asked = [(spec.column, spec.statistic) for spec in question.metrics]
    if len(set(asked)) < len(asked):
        raise InputError("two --metric flags have the same column and statistic. Keep one.")
    if len(asked) > limits.METRICS:
        raise InputError(f"a decision takes at most {limits.METRICS} metrics.")
