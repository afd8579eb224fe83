"""Rewards that are given as Python objects, those of pandas among them."""

from dataclasses import replace
from typing import Any

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Floats, Ints
from mars_cli.data import indexes, labels
from mars_cli.data.long_objects import as_numbers, long_table
from mars_cli.data.observations import Observations
from mars_cli.data.options import fold
from mars_cli.data.preview import Preview
from mars_cli.data.records import SAMPLE
from mars_cli.data.table import NOTHING_MORE, REWARD, Labels, Numbers, Request, Table
from mars_cli.errors import InputError, counted

_FLAT = "observations should be a flat list of one or more finite numbers."


def as_rewards(values: Any) -> Floats:
    """Return a sample as an array. Masked values are left out."""
    rewards = as_numbers(values, "observations")
    _refuse_nan(rewards, values)
    present: Floats = rewards[~np.isnan(rewards)]
    if not present.size:
        raise InputError(_FLAT)
    return present


def as_table(
    data: Any,
    *,
    arm: str | None = None,
    count: str | None = None,
    paired: bool = False,
    request: Request = NOTHING_MORE,
) -> Table:
    """Return the table in some Python data. NaN and masked values are missing rewards.

    If `arm` names a column, `data` is a long DataFrame or a mapping of columns. Otherwise it maps
    arms to rewards, or is a wide DataFrame or a grouped Series.
    """
    if arm is not None:
        if paired:
            raise InputError("with arm=, name the column that pairs the rows: pair_by=.")
        return long_table(data, arm, count, request)
    if count is not None or request.keys or list(request.rewards) not in ([], [REWARD]):
        raise InputError(
            "columns can be named only in data with a row for each pull. Give a long DataFrame "
            "or a dict of columns, and name the arms' column with arm=."
        )
    given = _by_arm(data)
    if hasattr(data, "iloc"):
        _refuse_row_labels(given)
    if {"arm", REWARD} <= set(map(fold, given)):
        raise InputError("these data have a row for each pull. Name the arms' column with arm=.")
    table = _stacked({name: _arm_rewards(name, values) for name, values in given.items()})
    return replace(table, items=_items(list(given.values()))) if paired else table


def as_observations(data: Any) -> Observations:
    """Return the observations in a mapping from arms to rewards, of which none may be NaN."""
    given = _by_arm(data)
    rewards = {name: _arm_rewards(name, values) for name, values in given.items()}
    for name, values in given.items():
        _refuse_nan(rewards[name], values)
    return Observations.of(_stacked(rewards))


def _refuse_nan(rewards: Floats, given: Any) -> None:
    """See that the only rewards that are missing are those that were masked."""
    if (np.isnan(rewards) & ~np.ma.getmask(given)).any():
        raise InputError(_FLAT)


def _by_arm(data: Any) -> dict[str, Any]:
    if hasattr(data, "ngroups"):
        groups = data
    elif hasattr(data, "items"):
        groups = data.items()
    else:
        raise InputError('data should map each arm to its rewards, as in {"a": [1, 2]}.')
    given: dict[str, Any] = {}
    for key, values in groups:
        name = str(key[0] if isinstance(key, tuple) and len(key) == 1 else key)
        if name in given:
            raise InputError(f"two arms are named '{name}'. Rename one.")
        given[name] = values
    if not 0 < len(given) <= limits.ARMS:
        raise InputError(f"data should have from 1 to {limits.ARMS:,} arms.")
    return given


def _arm_rewards(name: str, values: Any) -> Floats:
    rewards = as_numbers(values, f"the observations of '{name}'")
    if np.isnan(rewards).all():
        raise InputError(
            f"the arm '{name}' has no rewards. Give it one or more finite numbers, or leave it "
            "out. For a category that never comes, group with observed=True."
        )
    return rewards


def _stacked(rewards: dict[str, Floats]) -> Table:
    codes = np.arange(len(rewards)).repeat([len(values) for values in rewards.values()])
    values = np.concatenate(list(rewards.values()))
    missing = int(np.isnan(values).sum())
    notes = (f"skipped {counted(missing, 'missing reward')}.",) if missing else ()
    return Table(Labels(list(rewards), codes), {REWARD: Numbers(values)}, (REWARD,), notes=notes)


def _refuse_row_labels(frame: dict[str, Any]) -> None:
    """Refuse a column of a wide DataFrame that would pass for an arm."""
    if not all(hasattr(column, "iloc") for column in frame.values()):
        return
    previews = [
        Preview(at, name, [str(value) for value in column.iloc[:SAMPLE].tolist()])
        for at, (name, column) in enumerate(frame.items())
    ]
    for preview, column in zip(previews, frame.values(), strict=True):
        are_dates = indexes.may_be_dates(preview, previews) and indexes.are_plain_dates(preview)
        names_arms = fold(preview.name) in ("arm", "group", "variant") and preview.whole_numbers
        # Rewards of 1.0 to 5.0 are more likely made up for a trial than a count of the rows.
        counts_rows = column.dtype.kind != "f" and indexes.counts_the_rows(preview)
        if indexes.is_named_as_index(preview) or are_dates or names_arms or counts_rows:
            raise InputError(
                f"the column '{preview.name}' seems to label the rows, and not to be an arm. Leave "
                "it out, or give a dict of the columns, or name the arms' column with arm=."
            )


def _items(columns: list[Any]) -> Ints:
    """Pair pandas Series by their indexes, and lists by position."""
    series = [column for column in columns if hasattr(column, "iloc")]
    if len(series) == len(columns):
        if not all(column.index.equals(series[0].index) for column in series):
            return labels.as_labels(str(key) for column in series for key in column.index).ranks()
    elif not all(list(column.index) == list(range(len(column))) for column in series):
        raise InputError(
            "a Series is paired by its index and a list by position, so they cannot be paired "
            "with each other. Give every arm as a Series, or every arm as a list."
        )
    if len(set(map(len, columns))) > 1:
        raise InputError("paired arms need lists of one length. Put NaN where a reward is missing.")
    return np.tile(np.arange(len(columns[0])), len(columns))
