"""Rewards that are given as Python objects."""

from typing import Any

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Floats
from mars_cli.data.observations import Observations
from mars_cli.errors import InputError


def as_rewards(values: Any) -> Floats:
    """Return a sample as an array. Masked values are left out."""
    try:
        given = np.asanyarray(values)
        if given.dtype.kind in "mMc":  # numpy would count a time's ticks, and NaT as −9e18
            raise TypeError
        rewards = np.ma.asarray(given, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError("observations should be real numbers. Give times in one unit.") from None
    kept: Floats = rewards.compressed().copy()
    if rewards.ndim != 1 or not kept.size or not (np.abs(kept) <= limits.LARGEST).all():
        raise InputError("observations should be a flat list of one or more finite numbers.")
    return kept


def as_observations(data: Any) -> Observations:
    """Return the observations in a mapping from arms to rewards."""
    if not hasattr(data, "items"):
        raise InputError('data should map each arm to its rewards, as in {"a": [1, 2]}.')
    groups: dict[str, Floats] = {}
    for name, values in data.items():
        if str(name) in groups:
            raise InputError(f"two arms are named '{name}'. Rename one.")
        groups[str(name)] = as_rewards(values)
    if not 0 < len(groups) <= limits.ARMS:
        raise InputError(f"data should have from 1 to {limits.ARMS:,} arms.")
    numbers = np.arange(len(groups)).repeat([len(group) for group in groups.values()])
    return Observations(tuple(groups), numbers, np.concatenate(list(groups.values())))
