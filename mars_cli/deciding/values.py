"""--per, --over and --covariate. Each gives the methods plain values, whose mean is the metric."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.data.table import Kind, Labels, Table
from mars_cli.deciding.evidence import Evidence, dense, has_several, some_rows, totals
from mars_cli.errors import InputError, clipped


def summed_per(table: Table, per: str, covariates: Sequence[str]) -> Table:
    """Return a row for each arm and value of a column, with the rows' numbers added up.

    A label that changes within a unit keeps its earliest value, as a user keeps their first day.
    """
    units = dense(table.labels[per].codes * len(table.arms.texts) + table.arms.codes)
    rows = some_rows(units)
    labels = {}
    for name, column in table.labels.items():
        if name == per or not has_several(column.codes, units).any():
            labels[name] = replace(column, codes=column.codes[rows])
        elif column.kind is not Kind.TEXT or name in table.others:
            labels[name] = _earliest(column, units)
        else:
            raise InputError(
                f"'{name}' changes within one '{per}', so --per has no sound way to use it. Give "
                "a column that is the same in all of a unit's rows, or one of days."
            )
    numbers = {}
    for name, figures in table.numbers.items():
        combine = _own_or_sum if name in covariates else totals
        numbers[name] = replace(figures, values=combine(units, figures.values))
    return replace(
        table,
        arms=replace(table.arms, codes=table.arms.codes[rows]),
        numbers=numbers,
        labels=labels,
        failed=None,
        items=None,
        processes=None,
    )


def _earliest(column: Labels, units: Ints) -> Labels:
    ranks = column.ranks()
    least = np.full(units.max() + 1, len(column.texts))
    np.minimum.at(least, units, ranks)
    code_of_rank = np.zeros(len(column.texts), np.int64)
    code_of_rank[ranks] = column.codes
    return replace(column, codes=code_of_rank[least])


def _own_or_sum(units: Ints, values: Floats) -> Floats:
    """A figure that each unit only repeats in its rows is the unit's own. Others are added up."""
    known = ~np.isnan(values)
    own = np.full(units.max() + 1, np.nan)
    own[units[known]] = values[known]
    if (own[units[known]] == values[known]).all():
        return own
    return np.where(np.isnan(own), np.nan, totals(units, np.nan_to_num(values)))


def as_ratio(evidence: Evidence, table: Table, over: str) -> Evidence:
    """Return R + (Y − R·D)/mean(D) for each row, where R is its arm's ΣY/ΣD: the delta method."""
    denominators = table.numbers[over].values
    if not (denominators >= 0).all():
        raise InputError(
            f"'{over}' is missing or below 0 in a row that has a reward, so nothing can be "
            "divided by its sum. Fill it in, or leave such rows out with --where."
        )
    weights = _row_weights(evidence)
    tops = totals(evidence.arms, weights * evidence.rewards)
    bottoms = totals(evidence.arms, weights * denominators)
    if not bottoms.all():
        arm = clipped(table.arms.texts[int(bottoms.argmin())])
        raise InputError(f"'{over}' sums to 0 for {arm}, so that arm has no ratio.")
    ratios = (tops / bottoms)[evidence.arms]
    usual = (bottoms / totals(evidence.arms, weights))[evidence.arms]
    values = ratios + (evidence.rewards - ratios * denominators) / usual
    return replace(evidence, rewards=values, measured=True)


def _row_weights(evidence: Evidence) -> Floats:
    """Return each row's weight in its arm's estimate, which is 1 unless there are strata."""
    ones = np.ones(len(evidence.arms))
    if evidence.strata is None:
        return ones
    shape = evidence.grid_shape(evidence.strata, "strata")
    counts = totals(evidence.arms * shape[1] + evidence.strata, ones, math.prod(shape))
    counts = counts.reshape(shape)
    common = counts.all(axis=0)
    if not common.any():
        return ones
    of_stratum = common / (1 / np.maximum(counts, 1)).sum(axis=0)
    weights: Floats = of_stratum[evidence.strata] / counts[evidence.arms, evidence.strata]
    return weights


def covariate_of(evidence: Evidence, table: Table, names: Sequence[str]) -> Floats:
    """Return each row's covariate, less its mean over all the arms. A missing one is that mean."""
    top = table.numbers[names[0]].values
    bottom = table.numbers[names[1]].values if len(names) > 1 else np.ones(len(top))
    known = ~np.isnan(top + bottom)
    if not bottom[known].sum() > 0:
        raise InputError(f"the covariate '{'/'.join(names)}' is missing, or is divided by 0.")
    overall = top[known].sum() / bottom[known].sum()
    deviations = np.where(known, top - overall * bottom, 0)
    if np.abs(deviations).max() <= 1e-12 * np.abs(top[known]).max():
        raise InputError(f"the covariate '{'/'.join(names)}' is constant, and so explains nothing.")
    return deviations / float(np.abs(deviations).max())


def without_covariate(evidence: Evidence, covariate: Floats, name: str) -> Evidence:
    """Return Y − θ·X, where θ is the slope within the arms (CUPED; Deng and others 2013)."""
    cells = evidence.cells
    units = evidence.units_within_arms
    x = totals(units, evidence.deviations(covariate))
    y = totals(units, evidence.deviations(evidence.rewards))
    freedom = len(x) - (cells.max() + 1)
    if freedom <= 2 or not y.any():
        return evidence
    if x @ x <= 1e-24:
        raise InputError(f"the covariate '{name}' is constant within each arm.")
    slope = float(x @ y / (x @ x))
    if np.abs(y - slope * x).max() <= 1e-9 * np.abs(y).max():
        raise InputError(
            f"the covariate '{name}' is the reward itself. Give a figure from before the test."
        )
    values = evidence.rewards - slope * covariate
    # A slope that is fitted to the same rows leaves too little spread, and has an error of its own.
    widening = math.sqrt(freedom / (freedom - 2))
    values += (widening - 1) * evidence.deviations(values)
    return replace(evidence, rewards=values, measured=True)
