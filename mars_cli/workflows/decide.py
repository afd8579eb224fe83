"""`mars decide`: from observations to a standing for each group, and the gate on them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Floats, Ints
from mars_cli.data.names import find_arm
from mars_cli.data.observations import ROW, Observations
from mars_cli.data.units import in_seconds, is_time, split_unit
from mars_cli.errors import InputError, clipped, counted, listing
from mars_cli.specs import validate
from mars_cli.stats.contrasts.base import Contrast, Risk
from mars_cli.stats.contrasts.paired import paired
from mars_cli.stats.contrasts.unpaired import unpaired
from mars_cli.stats.decision import Standing, Tolerance, verdict
from mars_cli.stats.intervals.method import exact
from mars_cli.stats.sample import sample_key

PAIR_BY, BY = "--pair-by", "--by"


@dataclass(frozen=True)
class Question:
    level: float = 0.95
    minimize: bool = False
    sequential: bool = False
    within: Tolerance | None = None
    baseline: str | None = None
    expect_best: str | None = None
    strict: bool = False
    seed: int = 0

    def about(self, arms: tuple[str, ...]) -> "Question":
        """Return it with its arms' names as the data spell them."""
        if self.strict and self.expect_best is None:
            raise InputError("--strict tightens --expect-best. Name an arm with that.")
        baseline, expected = (
            None if name is None else find_arm(arms, name, flag)
            for name, flag in ((self.baseline, "--baseline"), (self.expect_best, "--expect-best"))
        )
        return replace(self, baseline=baseline, expect_best=expected)

    def risk(self, pairs: int) -> Risk:
        return Risk(float((1 - exact(self.level)) / max(pairs, 1)), self.sequential)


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
    ratio: float  # NaN, like its bounds, unless both means are shown to be above 0
    ratio_low: float
    ratio_high: float
    method: str
    verdict: str
    decision: str
    chosen: bool


@dataclass(frozen=True)
class Case:
    """One group's observations, and what they show."""

    group: str | None
    log: Observations
    standing: Standing
    left_out: int  # rewards that have no partner

    def reference(self, baseline: str | None) -> int:
        names = self.standing.names
        return names.index(baseline) if baseline in names else self.standing.leader

    def rows(self, baseline: str | None) -> list[Row]:
        standing, names, tests = self.standing, self.standing.names, self.standing.contrasts
        standing.against(standing.order[0], standing.order)  # which also shows whom it beats
        reference = self.reference(baseline)
        others = [arm for arm in standing.order if arm != reference]
        found = dict(zip(others, tests.against(others, reference), strict=True))
        one = 1.0 if any(c.ratio > 0 for c in found.values()) else math.nan
        found[reference] = Contrast(0.0, 0.0, 0.0, one, one, one)
        return [
            Row(
                *(names[arm], int(tests.counts[arm]), float(tests.means[arm]), names[reference]),
                *found[arm],
                tests.method,
                "reference" if arm == reference else verdict(found[arm], standing.minimize),
                standing.decision,
                arm == standing.chosen,
            )
            for arm in standing.order
        ]


def tolerance(given: str | float | None, unit: str, converted: bool = False) -> Tolerance | None:
    """Read --within: a number, a percentage, or a time if the rewards are seconds."""
    if given is None:
        return None
    number, written = split_unit(given.strip()) if isinstance(given, str) else (given, "")
    size = validate(number, float, "--within (a number, or a percentage as in 3%)", ge=0)
    if is_time(written) and unit != "s":
        raise InputError(f"--within {given}: the rewards' unit is unknown. Give a bare number.")
    if converted and size and not written:
        raise InputError(f"the times were converted, so give --within a unit, as in {given}ms.")
    if is_time(written):
        return Tolerance(in_seconds(size, written), False)
    return Tolerance(size / 100, True) if written == "%" else Tolerance(size, False)


def weigh(log: Observations, question: Question) -> list[Case]:
    """Return a case for each group, with the level holding over all their pairs of arms."""
    groups = dict(_groups(log))
    pairs = sum(math.comb(len(part.names), 2) for part in groups.values())
    if not pairs:
        only = (
            f"there is only '{clipped(log.names[0])}'"
            if len(log.names) == 1
            else f"no group has two, among: {listing(map(str, groups), 8)}"
        )
        raise InputError(f"a decision needs two arms, but {only}.")
    if len(log.names) > limits.DECIDED_ARMS:
        raise InputError(f"a decision takes at most {limits.DECIDED_ARMS:,} arms. Use --where.")
    cases = []
    for group, part in groups.items():
        left_out = 0
        if PAIR_BY in log.labels or ROW in log.labels:
            table, left_out = _table(part)
            tests = paired(table, question.risk(pairs), sample_key(question.seed))
        else:
            tests = unpaired(list(part.samples().values()), question.risk(pairs))
        standing = Standing(part.names, tests, question.minimize, question.within)
        cases.append(Case(group, part, standing, left_out))
    if all(case.left_out == len(case.log.arms) for case in cases):
        raise InputError(
            "no two arms share a key, so nothing is paired. Check what they are paired by."
        )
    return cases


def _groups(log: Observations) -> Iterator[tuple[str | None, Observations]]:
    if BY not in log.labels:
        yield None, log
        return
    names, codes = log.labels[BY]
    if len(names) > limits.GROUPS:
        raise InputError(f"--by makes {len(names):,} groups; the limit is {limits.GROUPS:,}.")
    parts = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
    for name, pulls in zip(names, parts, strict=True):
        yield name, log.select(pulls)


def _table(log: Observations) -> tuple[Floats, int]:
    """Return the rewards by arm and key, and how many are left out for lack of a partner."""
    if log.weights is not None:
        raise InputError("counts do not say which rewards belong together. Leave out --pair-by.")
    texts, codes = log.labels.get(PAIR_BY) or log.labels[ROW]
    used, keys = np.unique(codes, return_inverse=True)
    cells = np.sort(keys * len(log.names) + log.arms)
    if (twice := cells[1:][cells[1:] == cells[:-1]]).size:
        key, arm = divmod(int(twice[0]), len(log.names))
        raise InputError(
            f"'{clipped(log.names[arm])}' has the key '{clipped(texts[used[key]])}' "
            "more than once. Pair by a column that tells its rows apart, or use --by or --where."
        )
    shared: Ints = np.flatnonzero(np.bincount(keys) > 1)
    if texts:  # in an order of their own, so that the order of the rows plays no part
        spelled = [texts[code] for code in used.tolist()]
        shared = np.array(
            sorted(shared.tolist(), key=lambda k: (len(spelled[k]), spelled[k])), np.int64
        )
    if len(shared) * len(log.names) > 2 * limits.ROWS:
        raise InputError(f"{counted(len(shared), 'key')} are too many for {len(log.names)} arms.")
    column = np.full(len(used), -1)
    column[shared] = np.arange(len(shared))
    table, kept = np.full((len(log.names), len(shared)), np.nan), column[keys] >= 0
    table[log.arms[kept], column[keys[kept]]] = log.rewards[kept]
    return table, int((~kept).sum())


def gate(case: Case, question: Question) -> tuple[str, list[str]]:
    """Return "passed", "failed" or "open" for --expect-best, and any arms that fail it."""
    standing, names = case.standing, case.standing.names
    if question.expect_best not in names:
        return "open", []
    arm = names.index(question.expect_best)
    if better := standing.shown_better(arm):
        return "failed", [names[other] for other in better]
    contrasts = standing.against(arm, standing.lacks_ratio(arm))
    if ahead := [
        names[o] for o, c in contrasts.items() if verdict(c, standing.minimize) == "worse"
    ]:
        raise InputError(
            f"{question.expect_best} is worse than {listing(ahead)}, but by no percentage, as a "
            "mean could be 0 or below. Give --within in the rewards' units."
        )
    if contrasts and question.strict:
        raise InputError(
            f"--strict cannot settle a percentage, as the mean of {question.expect_best} or "
            f"{names[next(iter(contrasts))]} could be 0. Give --within in the rewards' units."
        )
    return "passed" if standing.is_fit(arm) else "open", []
