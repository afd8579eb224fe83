"""The one reader of observed rewards: from files to a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

import numpy as np

from mars_cli.core.arrays import Ints
from mars_cli.data import labels
from mars_cli.data.formats import open_files, source_name
from mars_cli.data.names import name_arms
from mars_cli.data.observations import Observations
from mars_cli.data.options import Reading, fold
from mars_cli.data.pruning import pruned
from mars_cli.data.pulls import Pulls, read_pulls
from mars_cli.data.records import check_rows
from mars_cli.data.scales import in_one_unit
from mars_cli.data.table import NOTHING_MORE, REWARD, Labels, Numbers, Request, Table
from mars_cli.errors import InputError, listing


def read_table(
    paths: Sequence[str],
    reading: Reading,
    request: Request = NOTHING_MORE,
    *,
    known: Sequence[str] = (),
    live: bool = False,
) -> Table:
    """Read and join the files.

    If the arms are `known`, any other is an error, and the table may be empty. A `live` log may
    still be growing.
    """
    request = replace(request, rewards=list(dict.fromkeys(request.rewards)))
    _check_request(paths, reading, request)
    sources = tuple(map(source_name, paths))
    files: list[Pulls] = []
    notes: list[str] = []
    opened = open_files(paths, reading, known, live)
    for path, records, arm in zip(paths, opened, _file_arms(sources), strict=True):
        if records and records.sample:
            files.append(read_pulls(records, reading, request, known, arm))
            check_rows(listing(sources), sum(int(file.has_reward.sum()) for file in files))
        elif len(paths) > 1:
            notes.append(f"{path} holds no rewards.")
        if records:
            notes += records.notes

    if any(file.has_reward.any() for file in files):
        table = _joined(files, reading, request, known)
        return replace(table, sources=sources, notes=(*notes, *table.notes))
    if known:
        no_arms = Labels([], np.zeros(0, np.int64))
        no_rewards = {REWARD: Numbers(np.zeros(0))}
        return Table(no_arms, no_rewards, (REWARD,), sources=sources, notes=tuple(notes))
    if live:
        remedy = "To start a log, name the arms: --arms a,b,c"
    else:
        remedy = "Add a header such as arm,reward and a row for each reward."
    raise InputError(f"there are no rewards in {listing(sources)}. {' '.join(notes) or remedy}")


def read_observations(
    paths: Sequence[str], reading: Reading, known: Sequence[str] = (), live: bool = False
) -> Observations:
    """Read files that have one reward a pull."""
    return Observations.of(read_table(paths, reading, known=known, live=live), known)


def _check_request(paths: Sequence[str], reading: Reading, request: Request) -> None:
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise InputError("a data file is given twice, which would count it twice. Give it once.")
    if request.rewards and reading.reward_column:
        raise InputError("--metric takes the place of --reward-column. Give only one of them.")
    if reading.wide and list(request.rewards) not in ([], [REWARD]):
        raise InputError(
            f"in wide form each column is an arm, so there is one metric, called {REWARD}. Leave "
            "out --metric, or give the file a row for each pull and a column for each metric."
        )


def _file_arms(sources: Sequence[str]) -> Sequence[str]:
    """Name an arm after each file: by its stem, unless two stems are alike."""
    stems = [PurePath(source.removesuffix(".gz")).stem for source in sources]
    return stems if len(set(map(fold, stems))) == len(stems) else sources


def _joined(files: list[Pulls], reading: Reading, request: Request, known: Sequence[str]) -> Table:
    notes: list[str] = []
    arms = name_arms(files, reading, known)
    metrics = request.rewards or [files[0].rewards[0].name]
    rewards = {name: _rewards(files, at, reading.wide, notes) for at, name in enumerate(metrics)}
    counts = [file.counts for file in files if file.counts is not None]
    keys = {name: labels.joined([file.keys[name] for file in files]) for name in request.keys}
    others = _unused(files)
    table = Table(
        arms=arms,
        numbers=rewards,
        metrics=tuple(rewards),
        labels=keys | others,
        others=tuple(others),
        counts=np.concatenate(counts) if counts else None,
        items=_items(files) if reading.wide else None,
        processes=_processes(files),
        from_tool=any(file.records.from_tool for file in files),
    )
    table = pruned(table)

    present = {"", *map(fold, table.arms.texts), *map(fold, known)}
    named = np.flatnonzero(np.bincount(arms.codes)).tolist()
    empty = [f"'{arms.texts[code]}'" for code in named if fold(arms.texts[code]) not in present]
    if empty:
        notes.append(f"left out {listing(empty, 5)}, with no rewards.")
    if table.from_tool:
        notes.append(_about_the_tool(table.rewards))
    if not reading.arm_per_file and _may_be_a_file_an_arm(files, table, known):
        notes.append("the files were pooled. If each is an arm, give --arm-per-file.")
    return replace(table, notes=tuple(notes))


def _rewards(files: list[Pulls], metric: int, wide: bool, notes: list[str]) -> Numbers:
    """Join one column of rewards, with what a benchmark tool means by it."""
    figures = [file.records.figures.get(file.rewards[metric].name) for file in files]
    meanings = {figure for figure in figures if figure}
    if len(meanings) > 1:
        names = dict.fromkeys(file.rewards[metric].name for file in files)
        raise InputError(f"the files hold different figures: {listing(names)}. Compare like ones.")
    column = in_one_unit(files, metric, wide, notes)
    if not meanings:
        return column
    [figure] = meanings
    unit = figure.measured_in if all(figures) else column.measured_in
    return replace(column, measured_in=unit, minimize=figure.minimize)


def _unused(files: list[Pulls]) -> dict[str, Labels]:
    """Join the watched columns. One that a file lacks is empty there."""
    joined = {}
    for name in dict.fromkeys(name for file in files for name in file.unused):
        parts = [file.unused.get(name) or labels.repeated("", len(file.places)) for file in files]
        joined[name] = labels.joined(parts)
    return joined


def _items(files: list[Pulls]) -> Ints:
    """Number the rows of wide files, and give each pull its row's number."""
    starts_a_row = [np.diff(file.places, prepend=-1) != 0 for file in files]
    items: Ints = np.concatenate(starts_a_row).cumsum() - 1
    return items


def _processes(files: list[Pulls]) -> Labels | None:
    """Join the processes, keeping the files' apart. A pull that names none has its own."""
    if not any(file.processes for file in files):
        return None
    parts = []
    for number, file in enumerate(files, 1):
        column = file.processes or labels.as_labels(map(str, range(len(file.places))))
        parts.append(Labels([f"{number}:{text}" for text in column.texts], column.codes))
    return labels.joined(parts)


def _about_the_tool(rewards: Mapping[str, Numbers]) -> str:
    if list(rewards) == ["time"]:
        return "read a benchmark tool's times, in seconds. Lower is better (--minimize)."
    lower = [name for name, column in rewards.items() if column.minimize]
    higher = [name for name in rewards if name not in lower]
    sentences = ["read a benchmark tool's figures."]
    if lower:
        sentences.append(f"Lower is better for {listing(lower)}.")
    if higher:
        sentences.append(f"Higher is better for {listing(higher)}.")
    return " ".join(sentences)


def _may_be_a_file_an_arm(files: list[Pulls], table: Table, known: Sequence[str]) -> bool:
    if len(files) == 1:
        return False
    arms = len(table.arms.texts) + len(known)
    arms_file_by_file = sum(len(labels.first_rows(file.arms, file.has_reward)) for file in files)
    return arms == 1 or (table.from_tool and arms_file_by_file > arms)
