"""Bringing the rewards of all the files to one unit."""

import re
from collections.abc import Sequence

import numpy as np

from mars_cli.core.arrays import Bools, Floats
from mars_cli.data import labels
from mars_cli.data.pulls import Pulls
from mars_cli.data.table import SECONDS, Labels, Numbers
from mars_cli.data.units import in_seconds, is_time, time_unit
from mars_cli.errors import InputError, listing

_WORD_FOR_TIME = re.compile(r"(?i)time|duration|latency|elapsed")
_UNIT_IN_BRACKETS = re.compile(r"[(\[](\w{2,})[)\]]$")  # one letter may be a size, as in (s)


def in_one_unit(files: Sequence[Pulls], metric: int, wide: bool, notes: list[str]) -> Numbers:
    """Join one column of rewards over the files, and add to the notes what was done to it.

    Times become seconds, unless a header or a column gives all of them one unit.
    """
    parts = [file.rewards[metric] for file in files]
    values = np.concatenate([part.values for part in parts])
    in_cells = labels.joined([part.units_in_cells for part in parts])
    declared = labels.joined([part.units_declared for part in parts])
    if not any(in_cells.texts) and not any(declared.texts):
        return Numbers(values)

    cell_has_unit = ~labels.is_blank(in_cells)
    units = _either(in_cells, declared, cell_has_unit)
    needs_no_unit = labels.is_blank(units) & (values == 0)
    counted = ~np.isnan(values) & ~needs_no_unit
    used = _units_in_use(units, counted)
    named = [unit for unit in used if unit]
    none_in_cells = not (cell_has_unit & counted).any()
    only_in_headers = none_in_cells and not any(part.has_unit_column for part in parts)

    if used == [SECONDS]:
        return Numbers(values, SECONDS)
    if none_in_cells and len(named) <= 1:
        return Numbers(values)
    if only_in_headers and wide:
        _check_arms_headers(files, values, units, used)
    if only_in_headers and "" in used:
        notes.append(f"only some headers give a unit ({listing(named)}), so none was converted.")
        return Numbers(values)
    if all(map(is_time, used)):
        notes.append(f"converted the times in {listing(used)} to seconds.")
        return Numbers(_as_seconds(values, units), SECONDS, converted=True)
    if len(used) > 1:
        raise _do_not_mix(files, units, used, counted)
    return Numbers(values)


def _units_in_use(units: Labels, counted: Bools) -> list[str]:
    rows_by_unit = np.bincount(units.codes[counted], minlength=len(units.texts))
    return [unit for unit, rows in zip(units.texts, rows_by_unit, strict=True) if rows]


def _either(first: Labels, second: Labels, use_first: Bools) -> Labels:
    texts = labels.Codes("")
    first_codes = texts.of(first.texts)[first.codes]
    second_codes = texts.of(second.texts)[second.codes]
    return texts.labels(np.where(use_first, first_codes, second_codes))


def _as_seconds(values: Floats, units: Labels) -> Floats:
    seconds = values.copy()
    for unit, rows in units.rows().items():
        if is_time(unit):
            seconds[rows] = in_seconds(values[rows], unit)
    return seconds


def _check_arms_headers(
    files: Sequence[Pulls], values: Floats, units: Labels, used: list[str]
) -> None:
    """Refuse headers that differ in their times' units, unless it is plain what they mean.

    In wide form a header also names an arm, and resnet_s need not be in seconds. The endings are
    units if the headers make that plain, or if converting brings the columns closer.
    """
    times = [unit for unit in used if is_time(unit)]
    if len(times) < 2:
        return
    headers = list(dict.fromkeys(name for file in files for name in file.arms.texts))
    rows = units.rows()
    sizes = np.array([np.nanmean(np.abs(values[rows[unit]])) for unit in times])
    converted = np.array([in_seconds(size, unit) for size, unit in zip(sizes, times, strict=True)])
    come_closer = sizes.min() > 0 and np.ptp(np.log(converted)) < np.ptp(np.log(sizes))
    are_units = come_closer or _plainly_give_times(headers)
    # If a header has no unit, nothing is converted, which is right only for names.
    is_safe = not are_units if "" in used else are_units
    if not is_safe:
        raise InputError(
            f"{files[0].records.name}: cannot tell whether {listing(times)} are units or parts of "
            f"the arms' names, in: {listing(headers)}. If they are units, write each header as in "
            "'old (seconds)'. If not, end the names in some other way, as in 'model-s'."
        )


def _plainly_give_times(headers: list[str]) -> bool:
    bracketed = [match[1] for match in map(_UNIT_IN_BRACKETS.search, headers) if match]
    return any(map(time_unit, bracketed)) or all(map(_WORD_FOR_TIME.search, headers))


def _do_not_mix(
    files: Sequence[Pulls], units: Labels, used: list[str], counted: Bools
) -> InputError:
    """Point at the first reward in the rarest of the units that cannot be converted."""
    rows = {unit: found[counted[found]] for unit, found in units.rows().items()}
    rarest = min((unit for unit in used if not is_time(unit)), key=lambda unit: len(rows[unit]))
    row = int(rows[rarest][0])
    for file in files:
        if row < len(file.places):
            break
        row -= len(file.places)
    shown = listing(f"'{unit}'" if unit else "none" for unit in used)
    problem = f"the rewards' units do not mix: {shown}. Write all in one."
    return file.records.error(file.places[row], problem)
