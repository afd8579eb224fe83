"""From one file's records to pulls. What could be read in two ways is an error."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Floats, Ints
from mars_cli.data.columns import choose_columns
from mars_cli.data.frame import Codes, Frame, collect
from mars_cli.data.guesses import measures
from mars_cli.data.observations import Texts
from mars_cli.data.options import Reading, fold
from mars_cli.data.records import Columns, Records
from mars_cli.data.totals import drop_totals
from mars_cli.data.units import header_unit, time_unit
from mars_cli.errors import InputError, counted


@dataclass(frozen=True)
class Pulls:
    records: Records
    places: Ints
    arms: Texts
    rewards: Floats
    counts: Floats | None  # of the 0/1 rewards that each stands for
    written: Texts  # units, in the cells
    declared: Texts  # units, in the header or a column of their own
    unit_column: bool
    labels: dict[str, Texts]
    named: list[str]  # every arm that is named, if only beside a missing reward


def read_pulls(
    records: Records, reading: Reading, labels: Mapping[str, str], arms: Collection[str], arm: str
) -> Pulls:
    """Return the pulls in order. `arms` are known to be arms, and `arm` may be the file's."""
    columns = choose_columns(records, reading, labels)
    frame = collect(records, columns, reading)
    drop_totals(records, columns, frame, reading, arms)
    if (faulty := np.isinf(frame.numbers).any(axis=1)).any():
        place = frame.places[faulty][0]
        raise records.error(place, dict(frame.faults[::-1]).get(place, "this is not a number."))

    rewards = frame.numbers[:, : len(columns.rewards)]
    counts = None if columns.count is None else _counts(records, columns, frame)
    rows, sides = np.nonzero(~np.isnan(rewards) & (True if counts is None else counts[:, None] > 0))
    absent = np.nonzero(np.isnan(rewards))
    if len(absent[0]):
        skipped = counted(len(absent[0]), "missing reward")
        records.note(f"skipped {skipped}, from {records.place} {frame.places[absent[0][0]]}.")
    if columns.arm is None:
        names = [records.header[at] for at in columns.rewards] if reading.wide else [arm]
        codes = sides
    else:
        names, codes = frame.texts[columns.arm][0], frame.texts[columns.arm][1][rows]
    idle = (
        range(len(names))
        if columns.arm is None
        else np.flatnonzero(np.bincount(frame.texts[columns.arm][1])).tolist()
    )
    return Pulls(
        records,
        frame.places[rows],
        (names, codes),
        rewards[rows, sides],
        None if counts is None else counts[rows],
        (frame.units[0], frame.units[1][rows, sides]),
        _declared(records, columns, frame, rows, sides),
        columns.unit is not None,
        {
            flag: (frame.texts[at][0], frame.texts[at][1][rows])
            for flag, at in columns.labels.items()
        },
        [names[code] for code in idle],
    )


def _counts(records: Records, columns: Columns, frame: Frame) -> Floats:
    ones, counts = frame.numbers.T
    hits, total = (f"'{records.header[at]}'" for at in columns.numbers)
    for wrong, problem in (
        (frame.units[1].any(axis=1), f"{hits} and {total} should be counts, with no unit."),
        (np.isnan(counts) & ~np.isnan(ones), f"{total} is missing. Give it, or delete the row."),
        ((counts < 0) | (counts % 1 > 0), f"{total} should be a whole number, 0 or more."),
        ((ones < 0) | (ones % 1 > 0), f"{hits} should be a whole number, 0 or more, not a rate."),
        (ones > counts, f"{hits} is more than {total}. Check --count-column."),
        (np.nancumsum(counts) > limits.COUNT, f"the counts pass the limit of {limits.COUNT:g}."),
    ):
        if wrong.any():
            raise records.error(frame.places[wrong][0], problem)
    if np.isin(ones, (0, 1)).all() and (counts > 1).any():
        doubt = f"{hits} is only ever 0 or 1, as if {total} said how often each outcome came."
        remedy = "Give each row all its trials, and how many of them were 1."
        arms = frame.texts[columns.arm][1] if columns.arm is not None else np.zeros(len(ones), int)
        if not np.bincount(arms, 2 * ones - 1).any():  # each arm has a row for each outcome
            raise InputError(f"{records.name}: {doubt} {remedy}")
        records.note(f"{doubt} If so, it was misread. {remedy}")
    return np.where(np.isnan(counts), 0, counts)


def _declared(records: Records, columns: Columns, frame: Frame, rows: Ints, sides: Ints) -> Texts:
    if columns.unit is None:
        names = (records.header[at] for at in columns.rewards)
        alone = len(columns.rewards) == 1
        return ["s"] if records.timings else [header_unit(name, alone) for name in names], sides
    cells, codes = frame.texts[columns.unit]
    units, unit, name = Codes(), records.header[columns.unit], records.header[columns.rewards[0]]
    codes = units.of(time_unit(cell) or cell for cell in cells)[codes[rows]]
    nearest = min(measures(records) or [0], key=lambda at: abs(at + 0.1 - (columns.unit or 0)))
    if nearest not in columns.rewards and fold(unit) in ("unit", "units") and len(set(codes)) > 1:
        raise InputError(
            f"{records.name}: '{unit}' varies, and may or may not be that of '{name}'. "
            f"Rename it: to {name}_unit if it is."
        )
    return list(units), codes
