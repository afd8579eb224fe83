"""The --log of `mars measure`, in each of its formats.

Format 1 had the columns up to `reward`, and format 2 those up to `memory`. Format 3 says what it
holds: each row has the reward's `source` and which way is `better`, and the first has what was
`asked`.
"""

import csv
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mars_cli.data.records import SAMPLE, Columns, Figure, Records
from mars_cli.data.table import BYTES, SECONDS
from mars_cli.data.texts import spelled
from mars_cli.errors import InputError

COLUMNS = ("round", "arm", "reward", "cpu", "memory", "source", "better", "asked")
_FORMATS = (COLUMNS[:3], COLUMNS[:5], COLUMNS)
_SOURCES = {"time": True, "stdout": False}
_BETTER = {"lower": True, "higher": False}
UNLIKE_ROWS = "its rows do not all have the same source and the same better"
_ASKED = ("level", "statistic", "within", "baseline", "seed", "metric")


@dataclass(frozen=True)
class Meaning:
    """What a log's rewards are."""

    timed: bool  # and not scores that the commands printed
    minimize: bool | None  # None if nobody has said

    @property
    def lower_is_better(self) -> bool:
        """What `mars measure` goes by."""
        return self.timed if self.minimize is None else self.minimize

    def cells(self) -> list[str]:
        return ["time" if self.timed else "stdout", "lower" if self.lower_is_better else "higher"]


def described(records: Records) -> Records:
    """Return a log's records with what their figures mean, and any other records as they are."""
    if tuple(records.header) not in _FORMATS or not records.has_rows:
        return records
    if not _is_log(records.header, _rows(records.header, map(spelled, records.top))):
        return records
    every = range(len(records.header))
    blocks = list(records.blocks(Columns(rewards=list(every))))
    texts = [[cell for block in blocks for cell in spelled(block.cells[at])] for at in every]
    try:
        meaning = meaning_of(_rows(records.header, texts))
    except ValueError:
        raise InputError(f"{records.name} is a log of `mars measure`, but {UNLIKE_ROWS}.") from None

    columns = dict(zip(COLUMNS[:5], texts, strict=False))
    figures = {"reward": Figure(SECONDS if meaning.timed else "", meaning.minimize)}
    if meaning.timed:  # which is what `mars measure` calls it
        columns["time"] = columns["reward"]
        figures = {"time": figures["reward"]} | figures
    if "cpu" in columns:
        figures |= {"cpu": Figure(SECONDS), "memory": Figure(BYTES)}
    places = np.concatenate([block.places for block in blocks])
    more = {"notes": records.notes, "place": records.place, "delimiter": records.delimiter}
    return Records.of(records.name, columns, places, figures=figures, **more)


def recorded(files: Sequence[str | Path]) -> dict[str, Any]:
    """Return the keywords of `ask` that a log records, or none if the files are not one log.

    A pipe cannot be read twice, so it records none. The direction comes with the table.
    """
    try:
        if len(files) != 1 or files[0] == "-" or not Path(files[0]).is_file():
            return {}
        with Path(files[0]).open(encoding="utf-8-sig", errors="replace") as file:
            header, *cells = csv.reader(file.read(2**16).splitlines())
    except (OSError, ValueError, csv.Error):  # which the reader will report
        return {}
    rows = [dict(zip(header, row, strict=True)) for row in cells if len(row) == len(header)]
    if tuple(header) not in _FORMATS or not _is_log(header, rows[:SAMPLE]):
        return {}
    asked = " ".join(row.get("asked", "") for row in rows)
    try:
        return {"pair_by": "round", "sequential": True} | _read_asked(asked)
    except ValueError:
        raise InputError(f"{files[0]}: cannot read the cell under 'asked'. Empty it.") from None


def _rows(header: Sequence[str], columns: Iterable[list[str]]) -> list[dict[str, str]]:
    return [dict(zip(header, row, strict=True)) for row in zip(*columns, strict=True)]


def _is_log(header: Sequence[str], rows: Sequence[Mapping[str, str]]) -> bool:
    """Many a file has the header of format 1. A log's first round has several arms, with times."""
    if len(header) > 3:
        return True
    return [row["round"] for row in rows[:2]] == ["1", "1"] and _look_like_times(rows)


def meaning_of(rows: Sequence[Mapping[str, str]]) -> Meaning:
    """Read what the rows say of their rewards. Raise ValueError if they disagree."""
    [(source, better)] = {(row.get("source", ""), row.get("better", "")) for row in rows}
    if source not in ("", *_SOURCES) or better not in ("", *_BETTER):
        raise ValueError
    timed = _SOURCES[source] if source else _look_like_times(rows)
    return Meaning(timed, _BETTER.get(better))


def _look_like_times(rows: Sequence[Mapping[str, str]]) -> bool:
    """Formats 1 and 2 do not name their source. But they have a time to the nanosecond."""
    fractions = re.findall(r"[.,](\d+)", " ".join(row["reward"] for row in rows))
    return max(map(len, fractions), default=0) == 9


def write_asked(keywords: Mapping[str, Any]) -> str:
    """Return the keywords of `ask` that shape the conclusion, as in: level=0.99 within=3%."""
    pairs = [(key, keywords.get(key)) for key in _ASKED if key != "metric"]
    pairs += [("metric", spec) for spec in keywords.get("metric") or ()]
    words = [f"{key}={value}" for key, value in pairs if value is not None]
    return " ".join(shlex.join(words).splitlines())


def _read_asked(text: str) -> dict[str, Any]:
    pairs = [word.split("=", 1) for word in shlex.split(text)]
    keywords: dict[str, Any] = {key: value for key, value in pairs if key in _ASKED}
    if "metric" in keywords:
        keywords["metric"] = [value for key, value in pairs if key == "metric"]
    return keywords
