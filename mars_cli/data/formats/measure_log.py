"""The --log of `mars measure`, in each of its formats.

Format 1 had the columns up to `reward`, and format 2 those up to `memory`. Format 3 says what it
holds: each row has the reward's `source` and which way is `better`, and the first has what was
`asked`.
"""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mars_cli.data.options import fold
from mars_cli.data.records import Columns, Figure, Records
from mars_cli.data.table import BYTES, SECONDS
from mars_cli.data.texts import spelled
from mars_cli.errors import InputError

COLUMNS = ("round", "arm", "reward", "cpu", "memory", "source", "better", "asked")
_ADDED_IN_3 = {"source", "better", "asked"}
_COSTS = {"cpu": Figure(SECONDS), "memory": Figure(BYTES)}
_SOURCES = {"time": True, "stdout": False}
_BETTER = {"lower": True, "higher": False}
UNLIKE_ROWS = "its rows should all have one source, time or stdout, and one better, lower or higher"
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
    if not _is_a_log(records):
        return records
    every = range(len(records.header))
    blocks = list(records.blocks(Columns(rewards=list(every))))
    texts = [[cell for block in blocks for cell in spelled(block.cells[at])] for at in every]
    try:
        meaning = meaning_of(_rows(records, texts))
    except ValueError:
        raise InputError(f"{records.name} is a log of `mars measure`, but {UNLIKE_ROWS}.") from None

    columns = dict(zip(map(fold, records.header), texts, strict=True))
    try:
        asked = _read_asked(" ".join(columns.get("asked", ())))
    except ValueError:
        raise InputError(f"{records.name}: cannot read the cell under 'asked'. Empty it.") from None
    figures = {"reward": Figure(SECONDS if meaning.timed else "", meaning.minimize)}
    if meaning.timed:  # `mars measure` calls this reward the time
        columns["time"] = columns["reward"]
        figures = {"time": figures["reward"]} | figures
    figures |= {name: figure for name, figure in _COSTS.items() if name in columns}
    kept = {name: cells for name, cells in columns.items() if name not in _ADDED_IN_3}
    places = np.concatenate([block.places for block in blocks])
    more = {"notes": records.notes, "place": records.place, "delimiter": records.delimiter}
    return Records.of(records.name, kept, places, figures=figures, asked=asked, **more)


def recorded(opened: Mapping[str, Records | None]) -> dict[str, Any]:
    """Return the keywords of `ask` that a log records, or none if the files are not one log."""
    first, *others = opened.values()
    return first.asked if first and not others else {}


def _is_a_log(records: Records) -> bool:
    """One of format 1 or 2 is told by its rounds and its times."""
    names = set(map(fold, records.header))
    if not names >= {"round", "arm", "reward"}:
        return False
    rows = _rows(records, map(spelled, records.top))
    has_a_round = sum(row["round"] == "1" for row in rows) > 1
    return len(names & _ADDED_IN_3) > 1 or (has_a_round and _look_like_times(rows))


def _rows(records: Records, columns: Iterable[list[str]]) -> list[dict[str, str]]:
    names = list(map(fold, records.header))
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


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
    return {"pair_by": "round", "sequential": True} | keywords
