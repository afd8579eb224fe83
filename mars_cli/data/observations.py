"""A table's pulls with one reward each, as `next`, `bounds` and `--data` take them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.sample import Sample
from mars_cli.data.table import Labels, Table


@dataclass(frozen=True)
class Observations:
    """Pulls in the order of the files. Arms are numbered in the order of their first rewards."""

    names: tuple[str, ...]
    arms: Ints
    rewards: Floats
    sources: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    weights: Ints | None = None  # how many 0/1 rewards each pull stands for, if not one
    minimize: bool = False  # the format says that lower is better
    # The row of the table that each pull came from. Empty if they came from no table.
    rows: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    @classmethod
    def of(cls, table: Table, known: Sequence[str] = ()) -> "Observations":
        """Return the pulls of the table's first metric. `known` arms may have none."""
        column = next(iter(table.rewards.values()))
        rows = np.flatnonzero(~np.isnan(column.values))
        rewards = column.values[rows]
        weights = None
        if table.counts is not None:  # a row becomes a pull for its ones and a pull for its zeros
            ones = rewards.astype(np.int64)
            weights = np.column_stack([ones, table.counts[rows] - ones]).ravel()
            is_present = weights > 0
            rewards = np.tile([1.0, 0.0], len(rows))[is_present]
            rows = rows.repeat(2)[is_present]
            weights = weights[is_present]
        return cls(
            names=tuple(dict.fromkeys([*table.arms.texts, *known])),
            arms=table.arms.codes[rows],
            rewards=rewards,
            sources=table.sources,
            notes=table.notes,
            weights=weights,
            minimize=bool(column.minimize),
            rows=rows,
        )

    def rates(self) -> dict[str, float]:
        return {name: sample.mean for name, sample in self.samples().items()}

    def samples(self) -> dict[str, Sample]:
        return {
            name: Sample(self.rewards[at], None if self.weights is None else self.weights[at])
            for name, at in self.places().items()
        }

    def places(self) -> dict[str, Ints]:
        """Return where each arm's pulls are."""
        return Labels(self.names, self.arms).rows()

    def by_arm(self) -> dict[str, Floats]:
        return {name: self.rewards[places] for name, places in self.places().items()}
