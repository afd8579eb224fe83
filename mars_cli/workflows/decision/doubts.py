"""Signs that the rows are not what the question takes them for. They change no decision."""

from collections.abc import Iterator

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.core.streams import generator
from mars_cli.data.cells import MISSING
from mars_cli.data.table import Labels, Table
from mars_cli.errors import listing
from mars_cli.stats.balance import UNLIKELY, chance_of_marks, chance_of_shares, chance_of_split
from mars_cli.stats.evidence import has_several, totals
from mars_cli.workflows.decision.notes import Remark
from mars_cli.workflows.decision.parts import pairs_of, units_of
from mars_cli.workflows.decision.question import Question
from mars_cli.workflows.decision.roles import Role, role_of

_MOST_PERIODS = 400  # into which neighbouring dates are merged
_MOST_DATED_ROWS = 50_000  # that are looked at, where nearly each has a time of its own
_FEWEST_ASSIGNED = 30  # values of a column of users, for it to be what the arms were dealt to
_NEARLY_EVEN = 1.2  # the largest count over the smallest


class Signs:
    """Looks through one group's rows. A clean group shows a sign with a chance of `unlikely`."""

    def __init__(self, table: Table, question: Question, groups: int) -> None:
        self._table = table
        self._question = question
        self._unlikely = UNLIKELY / groups
        self._arms = table.arms.codes
        self._names = table.arms.texts
        self._sizes: Floats = np.ones(len(self._arms))
        if table.counts is not None:
            self._sizes = table.counts.astype(np.float64)
        units = units_of(table, question)
        self._units = None if units is None else units.codes
        self._strata = np.zeros(len(self._arms), np.int64)
        if question.strata is not None:
            self._strata = table.keys[question.strata].codes

    def denial(self) -> Remark | None:
        """Return a remark if the counts deny --split."""
        split = self._question.split
        if split is None:
            return None
        found = dict(zip(self._names, self._counts().tolist(), strict=True))
        counts = np.array([found.get(arm, 0) for arm in split.shares])
        shares = np.array(list(split.shares.values()))
        if chance_of_split(counts, shares) >= self._unlikely:
            return None
        got = [
            f"{arm} has {count / counts.sum():.1%} in place of {share:.1%}"
            for (arm, share), count in zip(split.shares.items(), counts.tolist(), strict=True)
        ]
        return Remark(
            "denied",
            f"The counts deny --split: {listing(got, 4)}. Look for rows that were lost, or a "
            "fault in how arms were assigned.",
        )

    def doubts(self) -> list[Remark]:
        if len(self._names) < 2:
            return []
        if running_totals := list(self._running_totals()):
            return running_totals  # which would set off every other sign too
        dependence = [*self.repeated_ids(), *self._units_in_several_arms()]
        shifting = list(self._shifting_shares(by_rows=not dependence))
        doubts = [*dependence, *shifting, *self._unequal_statuses(), *self._unequal_gaps()]
        if not dependence and not shifting:
            doubts += self._uneven_counts()
        return doubts

    def _unused(self, *roles: Role) -> Iterator[tuple[str, Labels]]:
        for name, column in self._table.unused.items():
            if role_of(name, column.texts) in roles:
                yield name, column

    def _counts(self) -> Floats:
        """Return how many rewards, or units, each arm was given."""
        if self._units is None:
            return totals(self._arms, self._sizes, len(self._names))
        first = _first_rows(self._units * len(self._names) + self._arms)
        return totals(self._arms[first], np.ones(len(first)), len(self._names))

    def repeated_ids(self) -> Iterator[Remark]:
        for name, column in self._unused(Role.UNIT, Role.ID):
            rows = _filled_rows(column)
            ids, arms = column.codes[rows], self._arms[rows]
            if not self._ties_rewards_together(ids * len(self._names) + arms, rows):
                continue
            cells = self._strata[rows] * len(self._names) + arms
            names_the_cell = not has_several(ids, cells).any()  # as experiment_id or arm_id does
            if names_the_cell and role_of(name, column.texts) is Role.ID:
                continue
            crossed = has_several(arms, ids).mean() > 0.5 and not self._question.has_pairs
            remedy = f"--pair-by {name}, or --unit {name}" if crossed else f"--unit {name}"
            yield Remark(
                f"repeats of {name}",
                f"An arm has several rewards with the same '{name}'. If those tend to be alike, "
                f"the intervals are too narrow, and a winner may be false. Give {remedy}.",
            )

    def _ties_rewards_together(self, groups: Ints, rows: Ints) -> bool:
        """Say whether some group holds rewards that the question takes to be independent."""
        independent = self._units
        if independent is None:
            independent = pairs_of(self._table, self._question)
        if independent is None:
            return bool((totals(groups, self._sizes[rows]) > 1).any())
        return bool(has_several(independent[rows], groups).any())

    def _units_in_several_arms(self) -> Iterator[Remark]:
        name = self._question.unit
        if self._units is None or name is None or self._question.has_pairs:
            return
        if has_several(self._arms, self._units).any():
            yield Remark(
                "crossed units",
                f"Some values of '{name}' are in several arms, and were counted as a separate unit "
                f"in each. If each was meant to try every arm, give --pair-by {name}.",
            )

    def _shifting_shares(self, by_rows: bool) -> Iterator[Remark]:
        if self._question.has_pairs:
            return
        danger = "so whatever else changed between them can pass for a difference"
        dates = dict(self._unused(Role.TIME))
        for name, column in dates.items():
            rows = _filled_rows(column)
            remedy = f"Give --strata {name}."
            if len(column.texts) > max(len(rows) / 2, _MOST_PERIODS):
                remedy = "Add a column with the day alone, and give it to --strata."
                rows = _some_of(rows, _MOST_DATED_ROWS)
            if self._shares_differ(column.take(rows).ranks(), rows):
                text = f"The arms' shares differ between the values of '{name}', {danger}."
                yield Remark("shares", f"{text} {remedy}")
                return
        settled = dates or self._question.strata is not None or self._units is not None
        periods = self._rows_of_counts() if by_rows and not settled else None
        if periods is not None and self._shares_differ(periods, np.arange(len(periods))):
            text = f"The arms' shares differ between the rows of counts, {danger}."
            yield Remark("shares", f"{text} Give --strata the column that tells them apart.")

    def _rows_of_counts(self) -> Ints | None:
        """Number each arm's rows of counts, if all the arms have as many."""
        rows_by_arm = list(self._table.arms.rows().values())
        if self._table.counts is None or len(set(map(len, rows_by_arm))) > 1:
            return None
        periods = np.zeros(len(self._arms), np.int64)
        for rows in rows_by_arm:
            periods[rows] = np.arange(len(rows))
        return periods

    def _shares_differ(self, periods: Ints, rows: Ints) -> bool:
        """Test whether the arms' shares differ between periods by more than strata explain."""
        arm_count = len(self._names)
        arms, sizes, strata = self._arms[rows], self._sizes[rows], self._strata[rows]
        rarest = self._counts().min() * len(rows) / len(self._arms)
        count = int(min(periods.max(initial=0) + 1, rarest // 5, _MOST_PERIODS))
        if count < 2:
            return False
        periods = periods * count // (periods.max() + 1)
        if (assigned := self._assigned_together()) is not None:
            first = _first_rows(assigned[rows] * count + periods)
            periods, arms, strata = periods[first], arms[first], strata[first]
            sizes = np.ones(len(first))
        found = np.column_stack(
            [totals(periods, sizes * (arms == a), count) for a in range(arm_count)]
        )
        in_stratum = np.maximum(totals(strata, sizes), 1)
        expected = np.zeros(found.shape)
        for arm in range(arm_count):
            shares = totals(strata, sizes * (arms == arm)) / in_stratum
            expected[:, arm] = totals(periods, sizes * shares[strata], count)
        return chance_of_shares(found, expected) < self._unlikely

    def _assigned_together(self) -> Ints | None:
        """Return each row's unit, named or not. Its rows got their arm at once, and count once."""
        if self._units is not None or self._table.counts is not None:
            return self._units
        columns = [column for _, column in self._unused(Role.UNIT)]
        plenty = [column for column in columns if len(column.texts) >= _FEWEST_ASSIGNED]
        return min(plenty, key=lambda column: len(column.texts)).codes if plenty else None

    def _running_totals(self) -> Iterator[Remark]:
        counts = self._table.counts
        if counts is None or self._units is not None or self._question.has_pairs:
            return
        ones = next(iter(self._table.rewards.values())).values
        rows_by_arm = self._table.arms.rows().values()
        if all(_grow_as_totals(counts[rows], ones[rows]) for rows in rows_by_arm):
            yield Remark(
                "running totals",
                "Each arm's counts only grow, as running totals do. If they are, the same visitors "
                "were counted many times: keep the last row of each arm.",
            )

    def _unequal_statuses(self) -> Iterator[Remark]:
        for name, column in self._unused(Role.STATUS):
            usual = np.bincount(column.codes).argmax()
            if self._table.counts is None and self._arms_differ_in(column.codes != usual):
                yield Remark(
                    f"status in {name}",
                    f"The arms differ in '{name}', and a pull that fails can look fast or cheap. "
                    f"To compare like with like, give --where {name}=VALUE.",
                )

    def _unequal_gaps(self) -> Iterator[Remark]:
        for name, column in self._table.rewards.items():
            missing = np.isnan(column.values)
            if self._table.from_tool or not missing.any():
                continue
            if self._table.items is not None or not self._table.sources:
                for rows in self._table.arms.rows().values():  # a column may just be shorter
                    missing[rows] &= np.logical_or.accumulate(~missing[rows][::-1])[::-1]
            if self._arms_differ_in(missing):
                yield Remark(
                    f"gaps in {name}",
                    f"The arms differ in how often '{name}' is missing, and what is missing may be "
                    "what went badly. Fill it in, or keep comparable rows with --where.",
                )

    def _arms_differ_in(self, marked: Bools) -> bool:
        rows = np.bincount(self._arms).astype(np.float64)
        return chance_of_marks(totals(self._arms, marked.astype(np.float64)), rows) < self._unlikely

    def _uneven_counts(self) -> Iterator[Remark]:
        question = self._question
        if question.split is not None or question.has_pairs or self._table.from_tool:
            return
        counts = self._counts()
        if counts.max() > _NEARLY_EVEN * counts.min():
            return
        if chance_of_split(counts, np.ones(len(counts))) < self._unlikely:
            yield Remark(
                "uneven",
                f"The arms' counts ({counts.min():,.0f} to {counts.max():,.0f}) are close, but too "
                "unequal for an even split, so rows may have been lost. Give --split the shares "
                "that were intended.",
            )


def _grow_as_totals(counts: Ints, ones: Floats) -> bool:
    """Say whether, in one direction, neither ever falls and the counts pile up row by row."""
    if len(counts) < 4:
        return False
    if counts[0] > counts[-1]:
        counts, ones = counts[::-1], ones[::-1]
    never_fall = (np.diff(counts) >= 0).all() and (np.diff(ones) >= 0).all()
    return bool(never_fall and counts[-1] >= 2 * counts[0])


def _filled_rows(column: Labels) -> Ints:
    filled = np.array([len(text) > 4 or text.lower() not in MISSING for text in column.texts])
    return np.flatnonzero(filled[column.codes])


def _first_rows(codes: Ints) -> Ints:
    """Return a row for each distinct code."""
    return np.unique(codes, return_index=True)[1]


def _some_of(rows: Ints, most: int) -> Ints:
    if len(rows) <= most:
        return rows
    return generator(0, "dated rows").choice(rows, most, replace=False)
