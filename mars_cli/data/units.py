"""The units that a cell or a column may carry."""

import re
from functools import lru_cache
from typing import Any

_SECONDS = {  # as a fraction, since dividing by 1000 rounds better than multiplying by 0.001
    "ns": (1, 1e9),
    "µs": (1, 1e6),
    "ms": (1, 1e3),
    "s": (1, 1),
    "min": (60, 1),
    "h": (3600, 1),
}
_SPELLINGS = {
    "ns": "nsec|nanosec(ond)?",
    "µs": "[uµμ]s|[uµμ]sec|microsec(ond)?",
    "ms": "msec|millisec(ond)?|millis",
    "s": "sec|second",
    "min": "min|minute",
    "h": "hr|hour",
}
_SIGNS = "$€£¥₹₩₽₺₪₫¢"
_CELL = re.compile(rf"([+−-]?)([{_SIGNS}]) ?(.+)|(.*[\d.])\s?([^\W\d]{{1,12}}|[%{_SIGNS}])")
_OTHER = re.compile(rf"[%{_SIGNS}]|[kKMGT]i?B|bytes?|[km]g|lbs?|[kcm]m|USD|EUR|GBP|\w+/(s|sec|op)")


@lru_cache(256)
def time_unit(text: str) -> str:
    """Return the usual spelling of a unit of time, or "" for anything else."""
    spelled = (
        u for u, words in _SPELLINGS.items() if re.fullmatch(f"{u}|({words})s?", text.lower())
    )
    return next(spelled, "")


def known_unit(text: str) -> str:
    """Return the unit that a label spells. In capitals, HR and US are more likely names."""
    time = time_unit(text) if text.islower() or len(text) > 2 else ""
    return time or (text if _OTHER.fullmatch(text) else "")


def split_unit(cell: str) -> tuple[str, str]:
    """Split 12.3ms, $1.50 or 1.5% into a number and a unit."""
    if len(cell) < 50 and (match := _CELL.fullmatch(cell)):
        if match[2]:
            return match[1] + match[3], match[2]
        if unit := time_unit(match[5]) if match[5].isalpha() else match[5].strip("_"):
            return match[4], unit
    return cell, ""


def header_unit(name: str, alone: bool = False) -> str:
    """Return the unit in a name such as "time (ms)" or "time_s", or, if `alone`, "ms"."""
    if match := re.search(r"[(\[]([^()\[\]]{1,20})[)\]]$", name):
        return "" if match[1] == "s" and name[-4:-3].isalpha() else known_unit(match[1].strip())
    *rest, last = re.split(r"[_ .]", name)
    unit = known_unit(last) if rest or alone else ""
    return unit if is_time(unit) and last not in ("h", "hr", "min") else ""


def is_time(unit: str) -> bool:
    return unit in _SECONDS


def in_seconds(value: Any, unit: str) -> Any:
    times, over = _SECONDS[time_unit(unit)]
    return value * times / over
