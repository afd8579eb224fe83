"""Signs that the arms' shares of the traffic changed, or are not what was intended."""

from shlex import quote

import numpy as np

from mars_cli.core.arrays import Ints
from mars_cli.core.streams import generator
from mars_cli.data.roles import Role
from mars_cli.deciding.balance import chance_of_shares, chance_of_split
from mars_cli.deciding.evidence import first_rows
from mars_cli.deciding.record import Remark
from mars_cli.deciding.signs.group import Group, filled_rows
from mars_cli.errors import listing

_MOST_PERIODS = 400  # into which neighbouring dates are merged
_FEWEST_EXPECTED = 5  # of the rarest arm's rewards in a period, for Pearson's test to hold
_MOST_TIMED_ROWS = 50_000  # that are looked at, where nearly each has a time of its own
_FEWEST_USERS = 30  # in an unused column, for the arms to have been dealt out by it
_NEARLY_EVEN = 1.2  # the largest count over the smallest
_DANGER = "so whatever else changed between them can pass for a difference"


def denial_of_split(group: Group) -> Remark | None:
    split = group.question.split
    if split is None:
        return None
    sizes = dict(zip(group.table.arms.texts, group.arm_sizes.tolist(), strict=True))
    counts = np.array([sizes.get(arm, 0) for arm in split.shares])
    if chance_of_split(counts, np.array(list(split.shares.values()))) >= group.unlikely:
        return None
    got = [
        f"{arm} has {sizes.get(arm, 0) / counts.sum():.1%} in place of {share:.1%}"
        for arm, share in split.shares.items()
    ]
    return Remark(
        "denied",
        f"The counts deny --split: {listing(got, 4)}. Look for rows that were lost, or a fault in "
        "how arms were assigned.",
    )


def nearly_even(group: Group) -> Remark | None:
    if group.question.split is not None or group.question.has_pairs or group.table.from_tool:
        return None
    counts = group.arm_sizes
    if counts.max() > _NEARLY_EVEN * counts.min():
        return None
    if chance_of_split(counts, np.ones(len(counts))) >= group.unlikely:
        return None
    return Remark(
        "uneven",
        f"The arms' counts ({counts.min():,.0f} to {counts.max():,.0f}) are close, but too unequal "
        "for an even split, so rows may have been lost. Give --split the intended shares.",
    )


def shifting_by_date(group: Group) -> Remark | None:
    if group.question.has_pairs:
        return None
    for name, column in group.unused(Role.TIME).items():
        rows = filled_rows(column)
        remedy = f"Give --strata {quote(name)}."
        if len(column.texts) > max(len(rows) / 2, _MOST_PERIODS):
            remedy = "Add a column with the day alone, and give it to --strata."
            if len(rows) > _MOST_TIMED_ROWS:
                rows = generator(0, "timed rows").choice(rows, _MOST_TIMED_ROWS, replace=False)
        if _shares_differ(group, rows, periods=column.take(rows).ranks()):
            text = f"The arms' shares differ between the values of '{name}', {_DANGER}."
            return Remark("shares", f"{text} {remedy}")
    return None


def shifting_by_row(group: Group) -> Remark | None:
    """With counts, take each arm's n-th row to be about the same day, site or the like."""
    if group.table.counts is None or group.question.has_pairs or group.units is not None:
        return None
    rows_by_arm = group.rows_in_time()
    if len(set(map(len, rows_by_arm))) > 1:
        return None
    periods = np.zeros(len(group.arms), np.int64)
    for rows in rows_by_arm:
        periods[rows] = np.arange(len(rows))
    if not _shares_differ(group, np.arange(len(periods)), periods):
        return None
    text = f"The arms' shares differ between the rows of counts, {_DANGER}."
    return Remark("shares", f"{text} Give --strata the column that tells them apart.")


def _shares_differ(group: Group, rows: Ints, periods: Ints) -> bool:
    """Test these rows, whose periods are numbered in order. Sparse periods are merged."""
    rarest = group.arm_sizes.min() * len(rows) / len(group.arms)
    count = int(min(periods.max(initial=0) + 1, rarest // _FEWEST_EXPECTED, _MOST_PERIODS))
    if count < 2:
        return False
    periods = periods * count // (periods.max() + 1)
    sizes = group.row_sizes[rows]
    users = _users(group)
    if users is not None:  # a user's rows got their arm together, and so count once
        first = first_rows(users[rows] * count + periods)
        rows, periods, sizes = rows[first], periods[first], np.ones(len(first))
    chance = chance_of_shares(group.arms[rows], periods, group.strata[rows], sizes)
    return chance < group.unlikely


def _users(group: Group) -> Ints | None:
    """Return each row's unit, or else its value in the coarsest unused column of users."""
    if group.units is not None or group.table.counts is not None:
        return group.units
    columns = [c for c in group.unused(Role.UNIT).values() if len(c.texts) >= _FEWEST_USERS]
    return min(columns, key=lambda column: len(column.texts)).codes if columns else None
