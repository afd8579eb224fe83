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
_SIGN_FIRST = re.compile(rf"(?P<minus>[+−-]?)(?P<unit>[{_SIGNS}]) ?(?P<number>.+)")
_UNIT_LAST = re.compile(rf"(?P<number>.*[\d.])\s?(?P<unit>[^\W\d]{{1,12}}|[%{_SIGNS}])")
_OTHER_UNITS = re.compile(rf"[%{_SIGNS}]|[kKMGT]i?B|bytes?|[km]g|lbs?|[kcm]m|USD|EUR|GBP")
_QUOTIENT = re.compile(r"(?P<above>\w*)(/| per |per )(?P<below>\w+)")  # such as ops/ms


@lru_cache(256)
def time_unit(text: str) -> str:
    """Return the usual spelling of a unit of time, or "" for anything else."""
    for unit, spellings in _SPELLINGS.items():
        if re.fullmatch(f"{unit}|({spellings})s?", text.lower()):
            return unit
    return ""


def known_unit(text: str) -> str:
    """Return the unit that a label spells. In capitals, HR and US are more likely names."""
    if time_unit(text) and (text.islower() or len(text) > 2):
        return time_unit(text)
    quotient = _QUOTIENT.fullmatch(text)
    if quotient and (quotient["below"] in ("op", "iter", "day") or time_unit(quotient["below"])):
        return f"{quotient['above']}/{time_unit(quotient['below']) or quotient['below']}"
    return text if _OTHER_UNITS.fullmatch(text) else ""


def split_unit(cell: str) -> tuple[str, str]:
    """Split 12.3ms, $1.50 or 1.5% into a number and a unit."""
    if len(cell) >= 50:
        return cell, ""
    match = _SIGN_FIRST.fullmatch(cell)
    if match:
        return match["minus"] + match["number"], match["unit"]
    match = _UNIT_LAST.fullmatch(cell)
    if match:
        written = match["unit"]
        unit = time_unit(written) if written.isalpha() else written.strip("_")
        if unit:
            return match["number"], unit
    return cell, ""


def header_unit(name: str, alone: bool = False) -> str:
    """Return the unit in a name such as "time (ms)" or "time_s", or, if `alone`, "ms"."""
    if re.search(r"[^\W\d_][(\[]s[)\]]$", name):  # a plural, as in item(s)
        return ""
    brackets = re.search(r"[(\[]([^()\[\]]{1,20})[)\]]$", name)
    if brackets:
        return known_unit(brackets[1].strip())
    *before, last = re.split(r"[_ .]", name)
    if before and before[-1].lower() == "per":
        return known_unit(f"/{last}")
    if not (before or alone) or last in ("h", "hr", "min"):
        return ""
    return known_unit(last) if is_time(known_unit(last)) or "/" in last else ""


def is_time(unit: str) -> bool:
    return unit in _SECONDS


def in_seconds(value: Any, unit: str) -> Any:
    times, over = _SECONDS[time_unit(unit)]
    return value * times / over
