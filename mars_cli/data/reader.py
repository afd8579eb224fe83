"""The one reader of observed rewards."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

import numpy as np

from mars_cli.data.cells import unescape
from mars_cli.data.formats import open_records
from mars_cli.data.frame import Codes
from mars_cli.data.names import ArmNames, in_order
from mars_cli.data.observations import ROW, Observations, Texts
from mars_cli.data.options import Reading, fold, tidy
from mars_cli.data.pulls import Pulls, read_pulls
from mars_cli.data.records import check_rows
from mars_cli.data.scales import CONVERTED, in_one_unit
from mars_cli.errors import InputError, listing


def read_observations(
    paths: Sequence[str],
    reading: Reading,
    known: Sequence[str] = (),
    live: bool = False,
    labels: Mapping[str, str] | None = None,
) -> Observations:
    """Read and join the files, with the further columns that `labels` name.

    If the arms are `known`, any other is an error, and none is fine. A `live` log may be growing.
    """
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise InputError("a data file is given twice, which would count it twice. Give it once.")
    sources = tuple("standard input" if path == "-" else path for path in paths)
    columns = {flag: name for flag, name in (labels or {}).items() if flag != ROW}
    files, notes = list[Pulls](), list[str]()
    for path, arm in zip(paths, _file_arms(sources), strict=True):
        records = open_records(path, reading, known, live)
        if records and records.sample:
            files.append(read_pulls(records, reading, columns, known, arm))
            check_rows(listing(sources), sum(len(file.rewards) for file in files))
        if records:
            notes += records.notes
        if len(paths) > 1 and not (records and records.sample):
            notes.append(f"{path} holds no rewards.")
    if not any(len(file.rewards) for file in files):
        if known:
            return Observations.none(known, sources=sources, notes=tuple(notes))
        start = "To start a log, name the arms: --arms a,b,c"
        remedy = start if live else "Add a header such as arm,reward and a row for each reward."
        raise InputError(f"there are no rewards in {listing(sources)}. {' '.join(notes) or remedy}")

    names = ArmNames(reading, known)
    arms = np.concatenate([names.of(file) for file in files])
    rewards, unit = in_one_unit(files, notes)
    joined = {flag: _join(files, flag) for flag in labels or {}}
    notes += _doubts(files, [*names.numbers, *known], reading)
    weights = None
    if reading.count_column:  # a row becomes a pull for its ones and a pull for its zeros
        counts = np.concatenate([file.counts for file in files if file.counts is not None])
        both = np.column_stack([rewards, counts - rewards]).astype(np.int64)
        rows, zero = np.nonzero(both)
        arms, rewards, weights = arms[rows], np.where(zero, 0.0, 1.0), both[rows, zero]
        joined = {flag: (texts, codes[rows]) for flag, (texts, codes) in joined.items()}
    timings = any(file.records.timings for file in files)
    every = tuple(dict.fromkeys([*names.numbers, *known]))
    scale = ("s", True) if unit == CONVERTED else (unit, False)
    return Observations(every, arms, rewards, sources, (*notes,), weights, timings, *scale, joined)


def _file_arms(sources: Sequence[str]) -> Sequence[str]:
    stems = [PurePath(source.removesuffix(".gz")).stem for source in sources]
    return stems if len(set(map(fold, stems))) == len(stems) else sources


def _join(files: list[Pulls], flag: str) -> Texts:
    """Join a column of labels over the files."""
    if flag == ROW:
        places = [file.places + (at << 32) for at, file in enumerate(files)]
        return [], np.unique(np.concatenate(places), return_inverse=True)[1]
    labels, parts = Codes(), []
    for file in files:
        texts, codes = file.labels[flag]
        used, first = in_order(codes)
        if blank := [at for code, at in zip(used, first, strict=True) if not texts[code]]:
            raise file.records.error(file.places[blank[0]], f"the column of {flag} is empty.")
        numbers = np.zeros(len(texts), np.int64)
        numbers[used] = labels.of(unescape(tidy(texts[code])) for code in used)
        parts.append(numbers[codes])
    return list(labels), np.concatenate(parts)


def _doubts(files: list[Pulls], arms: list[str], reading: Reading) -> list[str]:
    present, notes = {*map(fold, arms), ""}, []
    cells = dict.fromkeys(cell for file in files for cell in file.named)
    if empty := [f"'{cell}'" for cell in cells if fold(unescape(cell)) not in present]:
        notes.append(f"left out {listing(empty, 5)}, with no rewards.")
    timings = any(file.records.timings for file in files)
    if timings:
        notes.append("read a benchmark tool's times, in seconds. Lower is better (--minimize).")
    shared = sum(np.count_nonzero(np.bincount(file.arms[1])) for file in files) > len(arms)
    if files[1:] and not reading.arm_per_file and (len(arms) == 1 or (timings and shared)):
        notes.append("the files were pooled. If each is an arm, give --arm-per-file.")
    return notes
