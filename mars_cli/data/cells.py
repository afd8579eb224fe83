"""What a cell of a data file means."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from mars_cli.limits import LARGEST

MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null"}
_WORDS = dict.fromkeys(MISSING, math.nan) | {"true": 1.0, "false": 0.0}
_PLAIN = {
    mark: re.compile(rf"[+−-]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][+−-]?\d+)?") for mark in ".,"
}
_SPACES = " '’\u00a0\u202f"
_GROUPED = {
    mark: re.compile(rf"[+−-]?[1-9]\d{{0,2}}(?:[{other}{_SPACES}]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_TOTAL = re.compile(
    r"(?i)(.* )?(sub)?totals?\b.*|(sum|mean|average|std)\b[ .:].*"
    r"|(sum|mean|average|avg|median|min|max|minimum|maximum|sd|se|std|stdev|variance|count|overall"
    r"|all|summe|gesamt|somme|suma):?"
)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _fits(cell: str, mark: str) -> bool:
    return bool(_PLAIN[mark].fullmatch(cell) or _GROUPED[mark].fullmatch(cell))


def is_number(cell: str) -> bool:
    """Say whether a cell is a number in some convention, a truth value or an infinity."""
    words = ("true", "false", "inf", "infinity")
    return _fits(cell, ".") or _fits(cell, ",") or cell.lower().lstrip("+-") in words


def is_text(cell: str) -> bool:
    return cell.lower() not in MISSING and not is_number(cell)


def is_error(cell: str) -> bool:
    """Say whether a cell is a spreadsheet's #N/A, #DIV/0! or the like, and so no comment."""
    return bool(re.fullmatch(r"#(N/A|[A-Z/0]+[!?]|#+)", cell))


def is_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(cell))


def escape(text: str) -> str:
    """Put a ' before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) and not _PLAIN["."].fullmatch(text) else text


def unescape(text: str) -> str:
    """The inverse of `escape`, so that the tool reads its own CSV."""
    return text[1:] if text.startswith("'") and escape(text[1:]) == text else text


@dataclass(frozen=True)
class Numbers:
    """A convention for writing numbers."""

    mark: str = "."
    grouped: bool = False  # the other mark separates thousands

    @classmethod
    def infer(cls, cells: Iterable[str]) -> "Numbers":
        """Leave the usual convention only on proof: 1,5 is proof, but 1,500 is not."""
        proofs: dict[str, list[str]] = {".": [], ",": []}
        for cell in cells:
            if (point := _fits(cell, ".")) != _fits(cell, ","):
                proofs["." if point else ","].append(cell)
        if proofs[","] and not proofs["."]:
            return cls(",", any("." in cell for cell in proofs[","]))
        return cls(".", any("," in cell for cell in proofs["."]))

    def read(self, cell: str) -> float:
        """Return a cell's value, or NaN if it is missing. ValueError says what else it is."""
        mark, other = self.mark, "," if self.mark == "." else "."
        if _PLAIN[mark].fullmatch(cell):
            value = float(cell.replace(",", ".").replace("−", "-"))
        elif cell.lower() in _WORDS:
            return _WORDS[cell.lower()]
        elif _GROUPED[mark].fullmatch(cell) and (self.grouped or other not in cell):
            return self.read(re.sub(f"[{other}{_SPACES}]", "", cell))
        elif _fits(cell, ".") or _fits(cell, ","):
            raise ValueError(
                f"'{cell}' has a decimal or thousands mark that is unclear, or unlike the other "
                "numbers'. Say which mark is decimal: --decimal . or --decimal ,"
            )
        elif is_number(cell):
            value = math.inf
        else:
            raise ValueError(f"'{cell}' is not a number. Correct it, or write NA to skip it.")
        if abs(value) > LARGEST:
            raise ValueError(f"'{cell}' is infinite or over {LARGEST:g}. Write NA to skip it.")
        return value
