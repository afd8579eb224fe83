"""Rewards that are given as Python objects, those of pandas among them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Floats
from mars_cli.data.frame import Codes
from mars_cli.data.guesses import index_kind
from mars_cli.data.observations import Observations
from mars_cli.data.options import fold
from mars_cli.data.records import SAMPLE, Records
from mars_cli.errors import InputError, counted

_FLAT = "observations should be a flat list of one or more finite numbers."


def as_rewards(values: Any) -> Floats:
    """Return a sample as an array. Masked values are left out."""
    rewards: Floats = _masked(values).compressed().copy()
    if not rewards.size or not (np.abs(rewards) <= limits.LARGEST).all():
        raise InputError(_FLAT)
    return rewards


def _masked(values: Any) -> Any:
    try:
        if (
            hasattr(values, "iloc")
            and getattr(values, "ndim", 0) == 1
            and values.dtype.kind in "biu"
        ):
            values = values.astype("Float64").to_numpy(np.float64, na_value=np.nan)
        given = np.asanyarray(values)
        if given.dtype.kind in "mMc":  # numpy would count a time's ticks, and NaT as −9e18
            raise TypeError
        rewards = np.ma.asarray(given, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError("observations should be real numbers. Give times in one unit.") from None
    if rewards.ndim != 1:
        raise InputError(_FLAT)
    return rewards


def as_observations(data: Any, gaps: bool = False, pair_flag: str = "") -> Observations:
    """Return the observations in a mapping from arms to rewards, or a pandas equivalent.

    With `gaps`, NaN is a missing reward. With `pair_flag`, each reward gets its key under that.
    """
    if not hasattr(data, "items") and not hasattr(data, "ngroups"):
        raise InputError('data should map each arm to its rewards, as in {"a": [1, 2]}.')
    given: dict[str, Any] = {}
    for name, values in data.items() if hasattr(data, "items") else data:
        name = name[0] if isinstance(name, tuple) and len(name) == 1 else name
        if gaps and hasattr(data, "iloc") and _is_label(str(name), values):
            raise InputError(
                f"the column '{name}' seems to label the rows, and not to be an arm. Leave it out, "
                "or group by it, or give a dict of the columns."
            )
        if str(name) in given:
            raise InputError(f"two arms are named '{name}'. Rename one.")
        given[str(name)] = values
    if not 0 < len(given) <= limits.ARMS:
        raise InputError(f"data should have from 1 to {limits.ARMS:,} arms.")
    columns = [_masked(values) for values in given.values()]
    if gaps:
        columns = [np.ma.masked_where(np.isnan(column.data), column) for column in columns]
    groups = [as_rewards(column) for column in columns]
    arms = np.arange(len(groups)).repeat([len(group) for group in groups])
    missing = sum(map(len, columns)) - len(arms)
    notes = (f"skipped {counted(missing, 'missing reward')}.",) if missing else ()
    labels = {}
    if pair_flag:
        codes = Codes()
        keys = np.concatenate([codes.of(map(str, keys)) for keys in _keys(list(given.values()))])
        labels[pair_flag] = (
            list(codes),
            keys[~np.concatenate(list(map(np.ma.getmaskarray, columns)))],
        )
    return Observations(tuple(given), arms, np.concatenate(groups), (), notes, labels=labels)


def _is_label(name: str, column: Any) -> bool:
    if getattr(column, "ndim", 0) != 1 or column.dtype.kind not in "iu":
        return False
    records = Records("", [name], [[str(x)] for x in column.iloc[:SAMPLE]], lambda _: iter(()))
    return fold(name) in ("arm", "group", "variant") or bool(index_kind(records, 0))


def _keys(columns: list[Any]) -> list[Iterable[Any]]:
    """Pair pandas Series by their indexes, unless those are the same, and all else by position."""
    if all(hasattr(column, "iloc") for column in columns):
        if not all(column.index.equals(columns[0].index) for column in columns):
            return [column.index for column in columns]
    elif len(set(map(len, columns))) > 1:
        raise InputError("paired arms need lists of one length. Put NaN where a reward is missing.")
    return [range(len(column)) for column in columns]
