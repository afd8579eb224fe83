"""The last step in making a table, from files or from Python."""

from dataclasses import replace

import numpy as np

from mars_cli.data.labels import in_order, is_blank
from mars_cli.data.table import Table


def pruned(table: Table) -> Table:
    """Drop the rows that can play no part, and number arms and keys by their first rewards.

    A row whose rewards are missing stays, unless it lacks a key or its arm has no reward at all.
    """
    has_reward = table.has_reward()
    is_useful = np.ones(len(has_reward), bool) if table.counts is None else table.counts > 0
    rewarded_arms = table.arms.codes[has_reward & is_useful]
    arm_has_reward = np.bincount(rewarded_arms, minlength=len(table.arms.texts)) > 0
    is_useful &= arm_has_reward[table.arms.codes]
    for name, column in table.labels.items():
        if name not in table.others:
            is_useful &= ~is_blank(column)
    if not is_useful.all():
        table = table.take(np.flatnonzero(is_useful))
        has_reward = has_reward[is_useful]
    return replace(
        table,
        arms=in_order(table.arms, has_reward),
        labels={name: in_order(column, has_reward) for name, column in table.labels.items()},
    )
