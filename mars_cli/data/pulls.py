"""From one file's records to its pulls. What could be read in two ways is an error."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.data import counts, labels, unit_columns
from mars_cli.data.cells import UNSAVED, UNSAVED_PROBLEM, unescape
from mars_cli.data.columns import choose_columns
from mars_cli.data.frame import Frame, collect
from mars_cli.data.options import Reading, tidy
from mars_cli.data.records import Columns, Records
from mars_cli.data.table import REWARD, Labels, Request
from mars_cli.data.totals import drop_totals
from mars_cli.data.units import header_unit, time_unit
from mars_cli.errors import InputError, counted, listing


@dataclass(frozen=True)
class Written:
    """A column of rewards as one file has it, before any unit is converted."""

    name: str
    values: Floats
    units_in_cells: Labels
    units_declared: Labels  # by the header, the format, or a column of units
    has_unit_column: bool


@dataclass(frozen=True)
class Pulls:
    """A row for each pull in one file. A wide file gives one for each of its cells."""

    records: Records
    places: Ints
    arms: Labels  # as they are spelled
    rewards: list[Written]
    has_reward: Bools
    counts: Ints | None
    keys: dict[str, Labels]
    unused: dict[str, Labels]
    processes: Labels | None


def read_pulls(
    records: Records, reading: Reading, request: Request, known_arms: Collection[str], file_arm: str
) -> Pulls:
    """Read a file. `file_arm` names its arm under --arm-per-file."""
    columns = choose_columns(records, reading, request)
    frame = collect(records, columns, reading)
    drop_totals(records, columns, frame, reading, known_arms)
    _refuse_faults(records, columns, frame)

    if reading.wide:
        names = [records.header[at] for at in columns.rewards]
        rows = np.arange(len(frame.places)).repeat(len(names))
        arms = Labels(names, np.tile(np.arange(len(names)), len(frame.places)))
        rewards = [_wide_rewards(records, columns, frame, rows, arms.codes)]
    else:
        rows = np.arange(len(frame.places))
        arms = labels.repeated(file_arm, len(rows))
        if columns.arm is not None:
            arms = frame.texts[columns.arm]
        rewards = [_rewards(records, columns, frame, side) for side in range(len(columns.rewards))]

    def text_of(at: int) -> Labels:
        return _tidied(Labels(frame.texts[at].texts, frame.texts[at].codes[rows]))

    has_reward = np.any([~np.isnan(column.values) for column in rewards], axis=0)
    trials = _counts(records, columns, frame, arms)
    if trials is not None:
        has_reward &= trials > 0
    pulls = Pulls(
        records=records,
        places=frame.places[rows],
        arms=arms,
        rewards=rewards,
        has_reward=has_reward,
        counts=trials,
        keys={name: text_of(at) for name, at in columns.keys.items()},
        unused={name: text_of(at) for name, at in columns.watched.items()},
        processes=None if columns.process is None else text_of(columns.process),
    )
    _refuse_blank_keys(pulls)
    _note_missing(pulls, frame)
    return pulls


def _tidied(column: Labels) -> Labels:
    every = "".join(column.texts)
    if every.isascii() and "'" not in every:  # which spares a pass over many users
        return column
    return labels.respelled(column, (unescape(tidy(text)) for text in column.texts))


def _refuse_faults(records: Records, columns: Columns, frame: Frame) -> None:
    faulty = frame.places[np.isinf(frame.numbers).any(axis=1)]
    if len(faulty):
        raise records.error(faulty[0], frame.faults[faulty[0]])
    for at, column in frame.texts.items():
        if at in (columns.arm, *columns.keys.values()) and UNSAVED in column.texts:
            unsaved = frame.places[column.codes == column.texts.index(UNSAVED)]
            if len(unsaved):
                raise records.error(unsaved[0], UNSAVED_PROBLEM)


def _refuse_blank_keys(pulls: Pulls) -> None:
    for name, column in pulls.keys.items():
        blank = pulls.places[labels.is_blank(column) & pulls.has_reward]
        if len(blank):
            raise pulls.records.error(blank[0], f"'{name}' is empty. Fill it, or delete the row.")


def _note_missing(pulls: Pulls, frame: Frame) -> None:
    records = pulls.records
    for column in pulls.rewards:
        missing = np.isnan(column.values)
        if not missing.any():
            continue
        figure = records.figures.get(column.name)
        if figure and figure.gap_problem:
            raise records.error(pulls.places[missing][0], figure.gap_problem)
        if records.from_tool:  # whose first column names the benchmark
            names = frame.texts[0].take(np.flatnonzero(missing)).texts
            records.note(f"there is no {column.name} for {listing(names, 2)}.")
        else:
            skipped = counted(int(missing.sum()), "missing reward")
            if len(pulls.rewards) > 1:
                skipped += f" in '{column.name}'"
            records.note(f"skipped {skipped}, from {records.place} {pulls.places[missing][0]}.")


def _rewards(records: Records, columns: Columns, frame: Frame, side: int) -> Written:
    """Return one metric of a long file."""
    at = columns.rewards[side]
    name = records.header[at]
    values = frame.numbers[:, side]
    declared = _units_in_a_column(records, columns, frame, [at], ~np.isnan(values))
    if declared is None:
        figure = records.figures.get(name)
        unit = figure.measured_in if figure else header_unit(name, alone=True)
        declared = labels.repeated(unit, len(values))
    return Written(
        name=name,
        values=values,
        units_in_cells=Labels(frame.units.texts, frame.units.codes[:, side]),
        units_declared=declared,
        has_unit_column=at in columns.units,
    )


def _wide_rewards(
    records: Records, columns: Columns, frame: Frame, rows: Ints, sides: Ints
) -> Written:
    """Return the cells of a wide file, row after row."""
    has_reward = np.isfinite(frame.numbers).sum(axis=1) > 0
    by_row = _units_in_a_column(records, columns, frame, columns.rewards, has_reward)
    if by_row is None:
        alone = len(columns.rewards) == 1
        by_side = labels.as_labels(header_unit(records.header[at], alone) for at in columns.rewards)
        declared = Labels(by_side.texts, by_side.codes[sides])
    else:
        declared = Labels(by_row.texts, by_row.codes[rows])
    return Written(
        name=REWARD,
        values=frame.numbers.ravel(),
        units_in_cells=Labels(frame.units.texts, frame.units.codes.ravel()),
        units_declared=declared,
        has_unit_column=by_row is not None,
    )


def _units_in_a_column(
    records: Records, columns: Columns, frame: Frame, rewards: list[int], has_reward: Bools
) -> Labels | None:
    """Return each row's unit, if a column gives it for these columns of rewards."""
    at = columns.units.get(rewards[0])
    if at is None:
        return None
    cells = frame.texts[at]
    units = labels.respelled(cells, (time_unit(cell) or cell for cell in cells.texts))
    if not unit_columns.may_belong_elsewhere(records, at, rewards):
        return units
    if len(np.unique(units.codes[has_reward])) > 1:
        name = records.header[rewards[0]]
        raise InputError(
            f"{records.name}: '{records.header[at]}' varies, and may or may not be that of "
            f"'{name}'. Rename it: to {name}_unit if it is."
        )
    is_one_of_several_metrics = len(rewards) < len(columns.rewards)
    return None if is_one_of_several_metrics else units


def _counts(records: Records, columns: Columns, frame: Frame, arms: Labels) -> Ints | None:
    """Return the trials that each row stands for, under --count-column."""
    if columns.count is None:
        return None
    trials = frame.numbers[:, -1]
    count_name = records.header[columns.count]
    with_unit = frame.places[frame.units.codes.any(axis=1)]
    if len(with_unit):
        problem = f"'{count_name}' and its rewards should be counts, with no unit."
        raise records.error(with_unit[0], problem)
    for side, at in enumerate(columns.rewards):
        ones, name = frame.numbers[:, side], records.header[at]
        try:
            counts.check_counts(ones, trials, name, count_name)
        except counts.CountError as error:
            raise records.error(frame.places[error.row], str(error)) from None
        if counts.are_outcomes(ones, trials, arms.codes):
            raise InputError(f"{records.name}: {counts.about_outcomes(name, count_name)}")
        if counts.may_be_outcomes(ones, trials):
            records.note(f"{counts.about_outcomes(name, count_name)} If not, it was misread.")
    return np.nan_to_num(trials).astype(np.int64)
