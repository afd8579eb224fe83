"""The one reader of observed rewards: from files or other records to a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.data import keys, labels
from mars_cli.data.columns import FILE, choose_columns, is_ignored, key_parts, refuse_unknown
from mars_cli.data.formats import open_files, source_name
from mars_cli.data.names import name_arms
from mars_cli.data.options import Reading, fold
from mars_cli.data.pulls import Pulls, error_at, read_pulls
from mars_cli.data.records import FAILED, PROCESS, Records, check_rows
from mars_cli.data.scales import in_one_unit, refuse_unclear_headers
from mars_cli.data.table import NOTHING_MORE, REWARD, Kind, Labels, Numbers, Request, Table
from mars_cli.data.units import in_seconds
from mars_cli.errors import InputError, listing


@dataclass(frozen=True)
class Expected:
    """What a caller knows of the data before they are read."""

    arms: Sequence[str] = ()  # if there are any, the table may be empty
    only_these: bool = True  # any other arm is then an error
    live: bool = False  # a log that may still be growing


def read_table(
    paths: Sequence[str],
    reading: Reading,
    request: Request = NOTHING_MORE,
    *,
    known: Sequence[str] = (),
    only_known: bool = True,
    live: bool = False,
) -> Table:
    """Read and join the files. `Expected` explains the keywords."""
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise InputError("a data file is given twice, which would count it twice. Give it once.")
    sources = tuple(map(source_name, paths))
    opened = dict(zip(sources, open_files(paths, reading, known, live), strict=True))
    table = table_of(opened, reading, request, Expected(known, only_known, live))
    return replace(table, sources=sources)


def table_of(
    opened: Mapping[str, Records | None], reading: Reading, request: Request, expected: Expected
) -> Table:
    """Return the table in some records, which go by their names."""
    request = replace(request, rewards=list(dict.fromkeys(request.rewards)))
    _check_request(reading, request)
    has_file_column = len(opened) > 1 and not reading.arm_per_file
    files: list[Pulls] = []
    notes: list[str] = []
    for (name, records), arm in zip(opened.items(), _file_arms(list(opened)), strict=True):
        if records and records.has_rows:
            columns = choose_columns(records, reading, request, has_file_column)
            files.append(read_pulls(records, columns, reading, expected.arms, arm))
            check_rows(listing(opened), sum(int(file.has_reward.sum()) for file in files))
        elif len(opened) > 1:
            notes.append(f"{name} holds no rewards.")
        notes += records.notes if records else []

    if any(file.has_reward.any() for file in files):
        refuse_unknown([file.records for file in files], request.ignored, has_file_column)
        return _joined(files, reading, request, expected, notes)
    if expected.arms:
        nothing = Labels([], np.zeros(0, np.int64))
        no_keys = dict.fromkeys(request.keys, nothing)
        return Table(nothing, {REWARD: Numbers(np.zeros(0))}, (REWARD,), no_keys, notes=(*notes,))
    if expected.live:
        remedy = "To start a log, name the arms: --arms a,b,c"
    else:
        remedy = "Add a header such as arm,reward and a row for each reward."
    raise InputError(f"there are no rewards in {listing(opened)}. {' '.join(notes) or remedy}")


def _check_request(reading: Reading, request: Request) -> None:
    if request.rewards and reading.reward_column:
        raise InputError("--metric takes the place of --reward-column. Give only one of them.")
    if reading.wide and list(request.rewards) not in ([], [REWARD]):
        raise InputError(
            f"in wide form each column is an arm, so there is one metric, called {REWARD}. Leave "
            "out --metric, or give the file a row for each pull and a column for each metric."
        )
    if reading.sd_column and not request.summaries:
        raise InputError(
            "this command needs the rewards themselves, and cannot use their summaries "
            "(--sd-column). `mars decide` can."
        )
    if reading.sd_column and len(request.rewards) > 1:
        raise InputError("--sd-column goes with one column of means. Give one --metric at a time.")


def _file_arms(sources: Sequence[str]) -> Sequence[str]:
    """Name an arm after each file: by its stem, unless two stems are alike."""
    stems = [PurePath(source.removesuffix(".gz")).stem for source in sources]
    return stems if len(set(map(fold, stems))) == len(stems) else sources


def _joined(
    files: list[Pulls], reading: Reading, request: Request, expected: Expected, notes: list[str]
) -> Table:
    arms = name_arms(files, reading, expected.arms, expected.only_these)
    if reading.wide:
        refuse_unclear_headers(files[0].records.name, list(arms.texts))
    metrics = request.rewards or [files[0].rewards[0].name]
    numbers = {
        name: in_one_unit(files, [file.rewards[at] for file in files], notes)
        for at, name in enumerate(metrics)
    }
    for name in request.numbers:
        if name not in numbers:
            numbers[name] = in_one_unit(files, [file.further[name] for file in files], notes)
    has_reward = np.concatenate([file.has_reward for file in files])
    from_tool = any(file.records.from_tool for file in files)
    items = _items(files) if reading.wide else None
    counts = [file.counts for file in files if file.counts is not None]

    asked = _keys(files, reading, request, has_reward, notes)
    unused = _unused(files, reading, request)
    processes = _processes(files) if from_tool and PROCESS in unused else None
    failed = labels.holding(unused[FAILED], "true") if from_tool and FAILED in unused else None
    others: dict[str, Labels] = {}
    for name, column in unused.items():
        if request.others and not (from_tool and name in (PROCESS, FAILED)):
            rows = len(has_reward) if items is None else items[-1] + 1
            others |= keys.other(name, column, rows, keeps_all=bool(counts) or expected.live)
    others = {
        name: column
        for name, column in others.items()
        if name not in asked and not is_ignored(name, request.ignored)
    }
    table = Table(
        arms=arms,
        numbers=numbers,
        metrics=tuple(metrics),
        labels=asked | others,
        others=tuple(others),
        failed=failed,
        counts=np.concatenate(counts) if counts else None,
        sds=_sds(files, numbers[metrics[0]]),
        items=items,
        processes=processes,
        from_tool=from_tool,
    )
    table = _pruned(table, has_reward, keeps_constants=expected.live)

    if table.empty_arms and not expected.live:
        names = listing((f"'{name}'" for name in table.empty_arms), 5)
        notes.append(f"left out {names}, with no rewards.")
    if from_tool:
        notes.append(_about_the_tool(table.rewards))
    if not reading.arm_per_file and _may_be_a_file_an_arm(files, table, expected.arms):
        notes.append("the files were pooled. If each is an arm, give --arm-per-file.")
    return replace(table, notes=tuple(notes))


def _file_column(files: list[Pulls], reading: Reading) -> dict[str, Labels]:
    parts = [labels.repeated(file.records.name, len(file.places)) for file in files]
    return {} if reading.arm_per_file else {FILE: labels.joined(parts)}


def _keys(
    files: list[Pulls], reading: Reading, request: Request, has_reward: Bools, notes: list[str]
) -> dict[str, Labels]:
    columns = {name: labels.joined([file.keys[name] for file in files]) for name in files[0].keys}
    found = {}
    for key in request.keys:
        parts = key_parts(files[0].records, key)
        for name in {name for name, _ in parts} - set(columns):
            columns[name] = _file_column(files, reading)[FILE]
        found[key] = keys.key(parts, columns, notes)
        for row in np.flatnonzero(labels.holding(found[key], "") & has_reward):
            raise error_at(files, int(row), f"'{key}' is empty, NA or NULL. Give it a value.")
    return found


def _unused(files: list[Pulls], reading: Reading, request: Request) -> dict[str, Labels]:
    """Join the columns that nobody asked for. One that a file lacks is empty there."""
    is_asked_for = FILE in map(fold, request.keys)
    joined = _file_column(files, reading) if files[1:] and not is_asked_for else {}
    for name in dict.fromkeys(name for file in files for name in file.others):
        parts = [file.others.get(name) or labels.repeated("", len(file.places)) for file in files]
        joined[name] = labels.joined(parts)
    return joined


def _sds(files: list[Pulls], means: Numbers) -> Floats | None:
    """Join the standard deviations, in the unit of the means."""
    parts = []
    for file in files:
        if file.sds is None:
            return None
        has_own_units = any(file.sds.units.texts)
        parts.append(file.sds if has_own_units else replace(file.sds, units=file.rewards[0].units))
    sds = in_one_unit(files, parts, [])
    factor = 1
    if sds.is_time and means.is_time:
        factor = in_seconds(1, sds.measured_in) / in_seconds(1, means.measured_in)
    return np.nan_to_num(factor * sds.values)


def _items(files: list[Pulls]) -> Ints:
    """Number the rows of wide files, and give each pull its row's number."""
    starts_a_row = [np.diff(file.places, prepend=-1) != 0 for file in files]
    items: Ints = np.concatenate(starts_a_row).cumsum() - 1
    return items


def _processes(files: list[Pulls]) -> Labels:
    """Join the processes, keeping the files' apart. A pull that names none has its own."""
    parts = []
    for number, file in enumerate(files, 1):
        column = file.others.get(PROCESS) or labels.coded(np.arange(len(file.places)))
        parts.append(Labels([f"{number}:{text}" for text in column.texts], column.codes))
    joined = labels.joined(parts)
    return labels.in_order(joined, np.ones(len(joined.codes), bool))


def _pruned(table: Table, has_reward: Bools, keeps_constants: bool) -> Table:
    """Drop the rows that can play no part, and number arms and labels by their first rewards.

    A row whose rewards are missing stays, unless it lacks a key or its arm has no reward at all.
    """
    arms = labels.in_order(table.arms, has_reward)
    rewarded = arms.codes[has_reward].max() + 1
    is_useful = arms.codes < rewarded
    if table.counts is not None:
        is_useful &= table.counts > 0
    for name in table.labels.keys() - set(table.others):
        is_useful &= ~labels.holding(table.labels[name], "")
    present = {"", *map(fold, arms.texts[:rewarded])}
    empty = tuple(name for name in arms.texts[rewarded:] if fold(name) not in present)
    table = replace(table, arms=arms, empty_arms=empty)
    if not is_useful.all():
        table, has_reward = table.take(np.flatnonzero(is_useful)), has_reward[is_useful]
    kept = {
        name: labels.in_order(column, has_reward)
        for name, column in table.labels.items()
        if name not in table.others
        or column.codes.min() < column.codes.max()
        or (keeps_constants and column.kind is not Kind.TEXT)
    }
    return replace(table, labels=kept, others=tuple(filter(kept.__contains__, table.others)))


def _about_the_tool(rewards: Mapping[str, Numbers]) -> str:
    if list(rewards) == ["time"]:
        return "read a benchmark tool's times, in seconds. Lower is better (--minimize)."
    sentences = ["read a benchmark tool's figures."]
    for word, minimize in (("Lower", True), ("Higher", False)):
        if names := [name for name, column in rewards.items() if column.minimize is minimize]:
            sentences.append(f"{word} is better for {listing(names)}.")
    return " ".join(sentences)


def _may_be_a_file_an_arm(files: list[Pulls], table: Table, known: Sequence[str]) -> bool:
    if len(files) == 1:
        return False
    arms = len(table.arms.texts) + len(known)
    arms_file_by_file = sum(len(labels.first_rows(file.arms, file.has_reward)) for file in files)
    return arms == 1 or (table.from_tool and arms_file_by_file > arms)
