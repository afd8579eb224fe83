"""What an unused column seems to hold. These guesses only ever raise a doubt."""

import re
from collections.abc import Sequence
from enum import Enum

from mars_cli.data.cells import MISSING

_UNITS = {
    *("user", "username", "visitor", "customer", "email", "session", "cookie", "process", "pid"),
    *("fork", "subject", "participant", "patient", "player", "person", "student"),
}
_UNITS_BEFORE_ID = {"client", "account", "member", "device"}  # alone, these may be kinds
_IDS = {"id", "uid", "uuid", "guid"}
_AFTER_A_NOUN = _IDS | {"name", "no", "num", "number", "key", "hash", "code"}
_TIMES = {"day", "date", "datetime", "week", "month", "period", "timestamp", "ts", "dt", "ds"}
_MOMENTS = {"at", "time", "timestamp", "ts", "epoch"}
_EPOCH = re.compile(r"[12]\d{9}(\d{3})*(\.\d+)?")  # seconds, or finer, since 1970
_STATUSES = {"status", "success", "succeeded", "ok", "error", "failed", "failure", "exit"}
_FRACTIONAL = re.compile(r"-?\d*[.,]\d*[1-9]\d*")
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?\b.*|\d{4}-\d\d-\d\dT.*|\d\d?[-/.]\d\d?[-/.]\d{4}\b.*"
)


class Role(Enum):
    UNIT = "a user, a session or a process"
    ID = "some other id"
    TIME = "a date"
    STATUS = "how a pull ended"


_ROLES = {
    **dict.fromkeys(_UNITS, Role.UNIT),
    **dict.fromkeys(_TIMES, Role.TIME),
    **dict.fromkeys(_STATUSES, Role.STATUS),
}


def role_of(name: str, cells: Sequence[str]) -> Role | None:
    """Judge a column by its name and its first cells."""
    filled = [cell for cell in cells[:100] if cell.lower() not in MISSING]
    words = _words(name) or [""]
    if _all_match(_DATE, filled) or (words[-1] in _MOMENTS and _all_match(_EPOCH, filled)):
        return Role.TIME
    if words[-1] in _IDS and _TIMES.isdisjoint(words):
        return Role.ID if (_UNITS | _UNITS_BEFORE_ID).isdisjoint(words) else Role.UNIT
    if any(map(_FRACTIONAL.fullmatch, filled)):
        return None  # a quantity, such as a process's `user` time
    has_suffix = len(words) > 1 and words[-1] in _AFTER_A_NOUN
    return _ROLES.get(words[-2] if has_suffix else words[-1])


def _all_match(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return bool(cells) and all(map(pattern.fullmatch, cells))


def _words(name: str) -> list[str]:
    """Split user_id, userId, "User ID" and userid alike. `is_new_user` names no user."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words: list[str] = re.findall(r"[a-z]+", spaced)
    if words and words[-1].endswith("id") and words[-1][:-2] in _UNITS | _UNITS_BEFORE_ID:
        words[-1:] = [words[-1][:-2], "id"]
    describes_a_unit = len(words) > 1 and words[-1] in _UNITS and words[-1] != "pid"
    return [] if describes_a_unit and {"is", "has", "new", "per"} & set(words) else words
