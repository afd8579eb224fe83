"""What an unused column seems to hold. These guesses only ever raise a doubt."""

import re
from collections.abc import Sequence
from enum import Enum

from mars_cli.data.cells import MISSING

_UNITS = {
    *("user", "username", "visitor", "customer", "client", "account", "member", "email"),
    *("session", "cookie", "process", "pid", "fork", "subject", "participant", "patient"),
    *("player", "person", "student"),
}
_IDS = {"id", "uid", "uuid", "guid"}
_AFTER_A_UNIT = _IDS | {"name", "no", "num", "number", "key", "hash", "code"}
_TIMES = {"day", "date", "datetime", "week", "month", "period", "timestamp", "ts", "dt", "ds"}
_STATUSES = {"status", "success", "succeeded", "ok", "error", "failed", "failure", "exit"}
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?\b.*|\d{4}-\d\d-\d\dT.*|\d\d?[-/.]\d\d?[-/.]\d{4}\b.*"
)


class Role(Enum):
    UNIT = "a user, a session or a process"
    ID = "some other id"
    TIME = "a date"
    STATUS = "how a pull ended"


def role_of(name: str, cells: Sequence[str]) -> Role | None:
    """Judge a column by its name and its first cells."""
    filled = [cell for cell in cells[:100] if cell.lower() not in MISSING]
    if filled and all(map(_DATE.fullmatch, filled)):
        return Role.TIME
    words = _words(name)
    if not words:
        return None
    subject = words[-2] if len(words) > 1 and words[-1] in _AFTER_A_UNIT else words[-1]
    if subject == "timestamp":
        return Role.TIME
    if any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell) for cell in filled):
        return None  # a quantity, such as a process's `user` time
    if subject in _TIMES:
        return Role.TIME
    if subject in _STATUSES:
        return Role.STATUS
    if subject in _UNITS:
        return Role.UNIT
    return Role.ID if words[-1] in _IDS else None


def _words(name: str) -> list[str]:
    """Split user_id, userId, "User ID" and userid alike. `is_new_user` names no user."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words: list[str] = re.findall(r"[a-z]+", spaced)
    if words and words[-1].endswith("id") and words[-1][:-2] in _UNITS:
        words[-1:] = [words[-1][:-2], "id"]
    describes_a_unit = len(words) > 1 and words[-1] in _UNITS and words[-1] != "pid"
    return [] if describes_a_unit and {"is", "has", "new", "per"} & set(words) else words
