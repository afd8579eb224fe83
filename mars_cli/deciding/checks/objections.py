"""Faults in a group's rows that leave it with no winner, whatever the rewards."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from shlex import quote

import numpy as np

from mars_cli.core.arrays import Bools
from mars_cli.data.table import Labels
from mars_cli.deciding.checks.chances import chance_of_marks, chance_of_split
from mars_cli.deciding.checks.group import Group
from mars_cli.deciding.evidence import totals
from mars_cli.errors import clipped, listing

_BY_CHANCE = 0.01  # of many random ids, the share that may differ only in their case
_MOST_SPELT = 100_000  # values, past which spelling each takes longer than the decision
_MOST_STATUSES = 20
_WENT_WELL = {"ok", "success", "succeeded", "pass", "passed", "200"}
_WENT_BADLY = re.compile(r"error|err|fail(ed|ure)?|time(d )?out|crash(ed)?|killed|[45]\d\d")
_STATUS_NAME = re.compile(
    r"(.*[\W_])?(status|success|succeeded|ok|error|failed|failure|exit)(.?code)?"
)


@dataclass(frozen=True)
class Objection:
    cause: str  # a part of a sentence
    advice: str


def objections_to(group: Group, metric: str, leader: str) -> Iterator[Objection]:
    yield from _denied_split(group)
    yield from _keys_spelt_in_two_ways(group)
    yield from _failed_runs(group, leader)
    yield from _unequal_statuses(group)
    yield from _unequal_gaps(group, metric)


def _denied_split(group: Group) -> Iterator[Objection]:
    split = group.question.split
    if split is None:
        return
    sizes = dict(zip(group.table.arms.texts, group.arm_sizes.tolist(), strict=True))
    counts = np.array([sizes.get(arm, 0) for arm in split.shares])
    if chance_of_split(counts, np.array(list(split.shares.values()))) < group.unlikely:
        got = [
            f"{arm} has {sizes.get(arm, 0) / counts.sum():.1%} in place of {share:.1%}"
            for arm, share in split.shares.items()
        ]
        yield Objection(
            f"the counts contradict --split, as {listing(got, 4)}",
            "Look for rows that were lost, or a fault in how arms were assigned.",
        )


def _keys_spelt_in_two_ways(group: Group) -> Iterator[Objection]:
    question = group.question
    keys = [question.unit, question.strata, question.pair_by]
    for name in dict.fromkeys([*keys, *(spec.per for spec in question.metrics)]):
        if name is None or question.ignores(name):
            continue
        texts = group.table.labels[name].texts
        if len(texts) > _MOST_SPELT:
            continue
        by_meaning = dict(zip(map(_meaning, texts), texts, strict=True))
        if len(texts) - len(by_meaning) > _BY_CHANCE * len(texts):
            one = next(text for text in texts if by_meaning[_meaning(text)] != text)
            other = by_meaning[_meaning(one)]
            yield Objection(
                f"'{clipped(one)}' and '{clipped(other)}' may be one value of '{name}'",
                f"If they are, write each value in one way. Otherwise give --ignore {quote(name)}.",
            )


def _meaning(text: str) -> str:
    """Undo what programs do to an id: 007 and 7.0 are 7."""
    return text.lower().removesuffix(".0").lstrip("0")


def _failed_runs(group: Group, leader: str) -> Iterator[Objection]:
    failed = group.table.failed
    if failed is None:
        return
    shares = totals(group.arms, failed.astype(np.float64)) / np.bincount(group.arms)
    if shares[group.table.arms.texts.index(leader)] > shares.min():
        yield Objection(
            f"{leader} failed more often than its rivals{_shares(group, failed)}",
            "Mend what fails, and measure again.",
        )


def _unequal_statuses(group: Group) -> Iterator[Objection]:
    if group.table.counts is not None:
        return
    for name in group.table.others:
        column = group.table.labels[name]
        if not _is_a_status(name, column):
            continue
        usual = int(np.bincount(column.codes).argmax())
        if _arms_differ_in(group, column.codes != usual):
            yield Objection(
                f"the arms differ in '{name}', and a pull that fails can look fast or cheap",
                f"To compare like with like, give --where {quote(name)}=VALUE. If it is no "
                f"status, give --ignore {quote(name)}.",
            )


def _is_a_status(name: str, column: Labels) -> bool:
    if len(column.texts) > _MOST_STATUSES:
        return False
    texts = [text.lower() for text in column.texts]
    holds_statuses = not _WENT_WELL.isdisjoint(texts) and any(map(_WENT_BADLY.fullmatch, texts))
    return holds_statuses or bool(_STATUS_NAME.fullmatch(name.lower()))


def _unequal_gaps(group: Group, metric: str) -> Iterator[Objection]:
    if group.table.from_tool or group.question.ignores(metric):  # a tool marks what failed
        return
    missing = np.isnan(group.table.numbers[metric].values)
    if missing.any() and _arms_differ_in(group, missing):
        yield Objection(
            f"the arms differ in how often '{metric}' is missing{_shares(group, missing)}",
            "What is missing may be what went badly. Fill it in, keep comparable rows with "
            f"--where, or give --ignore {quote(metric)}.",
        )


def _arms_differ_in(group: Group, marked: Bools) -> bool:
    marks = totals(group.arms, marked.astype(np.float64))
    return chance_of_marks(marks, totals(group.arms, np.ones(len(marked)))) < group.unlikely


def _shares(group: Group, marked: Bools) -> str:
    """Return " (80% of new, 0% of old)"."""
    shares = totals(group.arms, marked.astype(np.float64)) / np.bincount(group.arms)
    extremes = (int(shares.argmax()), int(shares.argmin()))
    return (
        f" ({', '.join(f'{shares[arm]:.0%} of {group.table.arms.texts[arm]}' for arm in extremes)})"
    )
