"""Other ways to compare the arms, which the data suggest and only their owner can choose."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from shlex import quote

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Ints
from mars_cli.deciding.checks.chances import UNLIKELY, chance_of_shares
from mars_cli.deciding.checks.columns import Column
from mars_cli.deciding.checks.running_totals import last_rows_of_totals
from mars_cli.deciding.evidence import dense, has_several, some_rows
from mars_cli.deciding.metric import MEAN
from mars_cli.deciding.parts import Part
from mars_cli.deciding.question import Question
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.standing import Comparison
from mars_cli.deciding.vocabulary import Verdict

_ONE_SIDED = Risk(2 * 0.05)


@dataclass(frozen=True)
class Challenge:
    part: Part | None  # the other way, or None if it has no sound interval
    cause: str  # each of these three is a part of a sentence
    setting: str
    advice: str
    always_widens: bool = False  # even where the winner wins both ways


def challenges_to(
    part: Part, columns: Sequence[Column], comparison: Comparison, question: Question
) -> Iterator[Challenge]:
    if part.raw.counts is not None and not question.ignores(part.metric.name):
        if last_rows := _last_of_running_totals(part):
            yield last_rows
            return
        if not any(column.is_label for column in columns) and (rows := _rows_of_counts(part)):
            yield rows
    for column in columns:
        if _is_uneven(part, column) and _could_explain(part, column, comparison, question.seed):
            yield _within_values(part, column, question)
    covariate = part.metric.covariate
    if covariate and not question.ignores(covariate[0]) and _arms_differ_in_covariate(part):
        yield Challenge(
            part.with_metric(covariate=()),
            f"the arms differ in the covariate '{'/'.join(covariate)}'",
            "Without it",
            f"If it was settled before the arm acted, give --ignore {quote(covariate[0])}. "
            "Otherwise leave it out.",
        )


def _is_uneven(part: Part, column: Column) -> bool:
    """A unit's rows got their arm together, and so count once in each value."""
    if column.is_nested or column.value_count < 2:
        return False
    raw, filled = part.raw, column.is_filled
    if raw.pairs is not None and not has_several(column.values, raw.pairs[filled]).any():
        return False  # pairs are already compared within its values
    if raw.strata is None:
        strata = np.zeros_like(column.values)
        cells = column.cell_arms, column.cell_values, strata[: len(column.cell_arms)]
        chance = chance_of_shares(*cells, column.cell_sizes)
    else:
        strata = raw.strata[filled]
        chance = chance_of_shares(column.arms, column.values, strata, raw.row_sizes[filled])
    if chance >= UNLIKELY or raw.units is None:
        return chance < UNLIKELY
    cells_in_strata = dense(strata * len(column.cell_sizes) + column.cells)
    rows = some_rows(dense(raw.units[filled] * (cells_in_strata.max() + 1) + cells_in_strata))
    once_each = column.arms[rows], column.values[rows], strata[rows], np.ones(len(rows))
    return chance_of_shares(*once_each) < UNLIKELY


def _could_explain(part: Part, column: Column, comparison: Comparison, seed: int) -> bool:
    """What may be another outcome counts only if a winner loses within its values."""
    if column.names_the_reward:
        return False
    if column.is_label:
        return True
    if not comparison.is_ranked:
        return False
    within = _stratified(part.with_metric(statistic=MEAN), column.labels.codes)
    contrasts = comparison.by(within.contrasts(_ONE_SIDED, seed)).between(comparison.wins)
    return any(one.verdict(comparison.minimize) is Verdict.WORSE for one in contrasts)


def _within_values(part: Part, column: Column, question: Question) -> Challenge:
    name = quote(column.name)
    is_sound = part.metric.statistic == MEAN and len(part.arms) <= limits.PAIRWISE_ARMS
    if not is_sound or question.has_pairs:
        remedy = f"--by {name}" if question.by is None else f"--where {name}=VALUE"
    elif question.strata is None:
        remedy = f"--strata {name}"
    else:
        remedy = f"--strata {quote(f'{question.strata},{column.name}')}"
    return Challenge(
        _stratified(part, column.labels.codes) if is_sound else None,
        f"the arms' shares differ between the values of '{column.name}'",
        "Within those values",
        f"If '{column.name}' was settled before the arm acted, give {remedy}. Otherwise give "
        f"--ignore {name}.",
    )


def _stratified(part: Part, values: Ints) -> Part:
    """Compare within these values too. Pairs give way to them."""
    strata = part.raw.strata
    joint = values if strata is None else strata * (values.max() + 1) + values
    return part.redesigned(strata=dense(joint), pairs=None)


def _rows_of_counts(part: Part) -> Challenge | None:
    """With no column to go by, take each arm's n-th row to be about the same day or site."""
    raw = part.raw
    if raw.pairs is not None or raw.units is not None or len(set(map(len, raw.rows_by_arm))) > 1:
        return None
    places = np.zeros(len(raw.arms), np.int64)
    for rows in raw.rows_by_arm:
        places[rows] = np.arange(len(rows))
    strata = np.zeros_like(places) if raw.strata is None else raw.strata
    if chance_of_shares(raw.arms, places, strata, raw.row_sizes) >= UNLIKELY:
        return None
    return Challenge(
        _stratified(part, places) if len(part.arms) <= limits.PAIRWISE_ARMS else None,
        "the arms' shares differ between the rows of counts",
        "Row by row",
        "Add a column that tells the rows apart and give it to --strata, or give "
        f"--ignore {quote(part.metric.name)} to pool them.",
    )


def _last_of_running_totals(part: Part) -> Challenge | None:
    raw = part.raw
    if raw.counts is None or raw.squares is not None:
        return None
    last = last_rows_of_totals(part.table, raw.rewards)
    if last is None:
        return None
    on_last_rows = replace(
        raw,
        arms=raw.arms[last],
        rewards=raw.rewards[last],
        counts=raw.counts[last],
        units=None,
        strata=None,
        pairs=None,
    )
    return Challenge(
        replace(part, raw=on_last_rows, table=part.table.take(last)),
        "each arm's counts only grow, as running totals do",
        "On the last rows",
        "If they are totals, keep only those rows. Otherwise give "
        f"--ignore {quote(part.metric.name)}.",
        always_widens=True,
    )


def _arms_differ_in_covariate(part: Part) -> bool:
    evidence = replace(part.raw, rewards=part.covariate, measured=True)
    method = MEAN.contrasts(evidence, Risk(UNLIKELY / math.comb(len(part.arms), 2)), seed=0)
    return bool(Comparison(part.arms, method, minimize=False, within=None).standing.beaten_by)
