"""The rows of a log that hold a reward."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.data.table import Labels, Table


@dataclass(frozen=True)
class Log:
    names: list[str]  # of all the arms, with those that have no reward last
    arms: Ints
    rewards: Floats
    counts: Ints | None = None  # a row stands for that many 0/1 rewards, and counts the ones
    labels: Mapping[str, Labels] = field(default_factory=dict)  # the columns that may hold days

    @classmethod
    def of(cls, table: Table, known: Sequence[str], splits: bool) -> "Log":
        """Return the rows of the `known` arms. By default, a split is among all that are named."""
        wanted = known or [*table.arms.texts, *(table.empty_arms if splits else ())]
        kept = table.has_reward() & np.isin(list(table.arms.texts), wanted)[table.arms.codes]
        table = table.take(np.flatnonzero(kept))
        names = list(dict.fromkeys([*table.arms.texts, *wanted]))
        rewards = table.numbers[table.metrics[0]].values
        return cls(names, table.arms.codes, rewards, table.counts, table.labels)

    @property
    def size(self) -> int:
        return len(self.arms) if self.counts is None else int(self.counts.sum())

    def take(self, rows: Ints | slice) -> "Log":
        """Return these rows, without their labels."""
        counts = None if self.counts is None else self.counts[rows]
        return Log(self.names, self.arms[rows], self.rewards[rows], counts)

    def latest(self, size: int) -> "Log":
        """Return the last `size` rewards. Of counts, take the fewest rows that hold as many."""
        rows = size if self.counts is None else (self.counts[::-1].cumsum() < size).sum() + 1
        return self.take(slice(max(len(self.arms) - rows, 0), None))

    def pulls(self) -> tuple[Ints, Floats, Ints | None]:
        """Return arms, rewards and any weights. A row of counts gives its ones and its zeros."""
        if self.counts is None:
            return self.arms, self.rewards, None
        ones = self.rewards.astype(np.int64)
        weights = np.column_stack([ones, self.counts - ones]).ravel()
        present = weights > 0
        rewards = np.tile([1.0, 0.0], len(ones))
        return self.arms.repeat(2)[present], rewards[present], weights[present]
