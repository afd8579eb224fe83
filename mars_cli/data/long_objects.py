"""A long DataFrame, or a mapping of columns: a row for each pull. pandas is never imported."""

from dataclasses import replace
from typing import Any

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.data import counts, labels
from mars_cli.data.pruning import pruned
from mars_cli.data.table import REWARD, Labels, Numbers, Request, Table
from mars_cli.errors import InputError, counted, listing, unknown

_MISSING = {"None", "nan", "<NA>", "NaT"}  # how Python, numpy and pandas print a missing value


def long_table(data: Any, arm: str, count: str | None, request: Request) -> Table:
    columns = _columns(data)
    other_parts = [arm, *dict.fromkeys(request.keys)]
    if count is not None:
        other_parts.append(count)
    metrics = list(dict.fromkeys(request.rewards)) or [_only_reward(columns, other_parts)]
    _check_parts(columns, [*other_parts, *metrics])

    rewards = {name: as_numbers(columns[name], f"the column '{name}'") for name in metrics}
    arms = _as_labels(columns[arm])
    keys = {name: _as_labels(columns[name]) for name in request.keys}
    others = _watched(columns, [*other_parts, *metrics], request)
    table = Table(
        arms=arms,
        numbers={name: Numbers(values) for name, values in rewards.items()},
        metrics=tuple(rewards),
        labels=keys | others,
        others=tuple(others),
        counts=None if count is None else _counts(columns[count], count, rewards, arms),
    )
    _refuse_blanks({arm: arms, **keys}, table.has_reward())
    table = pruned(table)
    if not 0 < len(table.arms.texts) <= limits.ARMS:
        raise InputError(f"data should have rewards for 1 to {limits.ARMS:,} arms.")
    return replace(table, notes=_notes(rewards, arms, table.arms))


def as_numbers(values: Any, subject: str) -> Floats:
    """Return a new flat array, with NaN for what is missing or masked."""
    try:
        if hasattr(values, "iloc") and values.ndim == 1 and values.dtype.kind in "biu":
            values = values.astype("Float64").to_numpy(np.float64, na_value=np.nan)
        given = np.asanyarray(values)
        if given.dtype.kind in "mMc":  # numpy would count a time's ticks, and NaT as −9e18
            raise TypeError
        numbers: Floats = np.ma.filled(given.astype(np.float64), np.nan)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{subject} should be real numbers. Give times in one unit.") from None
    if numbers.ndim != 1 or (np.abs(numbers) > limits.LARGEST).any():
        raise InputError(f"{subject} should be a flat list of one or more finite numbers.")
    return np.asarray(numbers)


def _columns(data: Any) -> dict[str, Any]:
    if hasattr(data, "ngroups") or not hasattr(data, "items"):
        raise InputError("with arm=, data should be a DataFrame or a dict of columns.")
    columns = {}
    for name, values in data.items():
        if str(name) in columns:
            raise InputError(f"two columns are named '{name}'. Rename one.")
        is_flat = hasattr(values, "__len__") and getattr(values, "ndim", 1) == 1
        if isinstance(values, str | dict | set) or not is_flat:
            raise InputError(f"the column '{name}' should be a flat list.")
        columns[str(name)] = values
    if len(set(map(len, columns.values()))) > 1:
        raise InputError("the columns should all have one length.")
    series = [values for values in columns.values() if hasattr(values, "iloc")]
    if not all(values.index.equals(series[0].index) for values in series):
        raise InputError("the columns' indexes differ. Join them in a DataFrame first.")
    return columns


def _only_reward(columns: dict[str, Any], other_parts: list[str]) -> str:
    _check_parts(columns, other_parts)
    rest = [name for name in columns if name not in other_parts]
    if REWARD in rest:
        return REWARD
    if len(rest) != 1:
        raise InputError(f"name the rewards' column with reward=, among: {listing(columns)}.")
    return rest[0]


def _check_parts(columns: dict[str, Any], parts: list[str]) -> None:
    for name in parts:
        if str(name) != name or name not in columns:
            raise unknown("column", str(name), columns)
        if parts.count(name) > 1:
            raise InputError(f"'{name}' is given two parts. Each needs its own column.")


def _as_labels(values: Any) -> Labels:
    """Return a column as text. A missing value becomes empty."""
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "biufM" and not np.ma.isMaskedArray(values):
        distinct, codes = np.unique(np.asarray(values), return_inverse=True)
        if dtype.kind in "biu":
            return Labels(list(map(str, distinct.tolist())), codes)
        if dtype.kind == "M":
            distinct = np.datetime_as_string(distinct, unit="auto")
        texts = ["" if text in _MISSING else text for text in map(str, distinct)]
        return Labels(texts, codes)
    items = values.tolist() if hasattr(values, "tolist") else values
    if set(map(type, items)) == {str}:
        return labels.as_labels(items)
    return labels.as_labels(map(_as_text, items))


def _as_text(value: Any) -> str:
    text = str(value)
    return "" if text in _MISSING and not isinstance(value, str) else text


def _watched(columns: dict[str, Any], parts: list[str], request: Request) -> dict[str, Labels]:
    if not request.others:
        return {}
    return {name: _as_labels(values) for name, values in columns.items() if name not in parts}


def _counts(values: Any, count: str, rewards: dict[str, Floats], arms: Labels) -> Ints:
    trials = as_numbers(values, f"the column '{count}'")
    for name, ones in rewards.items():
        try:
            counts.check_counts(ones, trials, name, count)
        except counts.CountError as error:
            raise InputError(f"in the row at position {error.row}, {error}") from None
        if counts.are_outcomes(ones, trials, arms.codes):
            raise InputError(counts.about_outcomes(name, count))
    return np.nan_to_num(trials).astype(np.int64)


def _refuse_blanks(columns: dict[str, Labels], has_reward: Bools) -> None:
    for name, column in columns.items():
        blank = labels.is_blank(column) & has_reward
        if blank.any():
            raise InputError(
                f"in the row at position {blank.argmax()}, '{name}' is missing. Fill it, or drop "
                "the row."
            )


def _notes(rewards: dict[str, Floats], named: Labels, kept: Labels) -> tuple[str, ...]:
    notes = []
    for name, values in rewards.items():
        missing = int(np.isnan(values).sum())
        if missing:
            notes.append(f"skipped {counted(missing, 'missing reward')} in '{name}'.")
    empty = sorted(set(named.texts) - {"", *kept.texts})
    if empty:
        notes.append(f"left out {listing(map(repr, empty), 5)}, with no rewards.")
    return tuple(notes)
