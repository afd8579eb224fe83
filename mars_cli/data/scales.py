"""Bringing the rewards of all the files to one unit."""

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.data.frame import Codes
from mars_cli.data.pulls import Pulls
from mars_cli.data.units import in_seconds, is_time
from mars_cli.errors import listing

CONVERTED = "converted to seconds"


def in_one_unit(files: list[Pulls], notes: list[str]) -> tuple[Floats, str]:
    """Return the rewards, and "s" if they are seconds, or CONVERTED if they have become so.

    Times become seconds, unless a header or a column gives all of them one unit.
    """
    rewards = np.concatenate([file.rewards for file in files])
    if not any(unit for file in files for unit in (*file.written[0], *file.declared[0])):
        return rewards, ""
    units, parts = Codes({"": 0}), []
    for file in files:
        written, declared = (
            units.of(texts)[codes] for texts, codes in (file.written, file.declared)
        )
        parts.append(np.where(written > 0, written, declared))
    codes = np.concatenate(parts)
    counts = np.bincount(codes[(codes > 0) | (rewards != 0)], minlength=len(units))  # 0 needs none
    used = [unit for unit, code in units.items() if counts[code]]
    in_cells = any(file.written[1].any() for file in files)
    if not in_cells and len(set(used) - {""}) <= 1:
        return rewards, "s" if used == ["s"] else ""
    if not in_cells and "" in used and not any(file.unit_column for file in files):
        notes.append(
            f"only some headers give a unit ({listing(filter(None, used))}), so none was converted."
        )
        return rewards, ""
    if all(map(is_time, used)):
        for unit in used:
            rewards[codes == units[unit]] = in_seconds(rewards[codes == units[unit]], unit)
        if used != ["s"]:
            notes.append(f"converted the times in {listing(used)} to seconds.")
        return rewards, "s" if used == ["s"] else CONVERTED
    if len(used) == 1:
        return rewards, ""
    rarest = min((unit for unit in used if not is_time(unit)), key=lambda unit: counts[units[unit]])
    file, part = next(pair for pair in zip(files, parts, strict=True) if units[rarest] in pair[1])
    place = file.places[((part == units[rarest]) & ((part > 0) | (file.rewards != 0))).argmax()]
    shown = listing(f"'{unit}'" if unit else "none" for unit in used)
    raise file.records.error(place, f"the rewards' units do not mix: {shown}. Write all in one.")
