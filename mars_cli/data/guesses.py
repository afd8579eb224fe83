"""What a column looks like, from its name and its first cells."""

import re

from mars_cli.data.cells import MISSING, is_bare, is_number
from mars_cli.data.options import Reading, fold
from mars_cli.data.records import Records
from mars_cli.data.units import known_unit
from mars_cli.errors import InputError

_INDEXES = {"", "#", "id", "index", "row", "rownames", "unnamed: 0", "seed"}
_COUNTERS = {"day", "n", "no", "rep", "run", "round", "sample", "subject", "trial"}  # if they rise
_COUNTERS |= {"batch", "fold", "item", "iter", "iteration", "repetition", "step"}
_CALENDAR = {"year", "quarter", "month", "week", "date", "hour", "timestamp", "epoch"}
_DATE = re.compile(r"(19|20)\d\d([0-4]\d|5[0-3])([0-3]\d(\d{4}|\d{6})?)?|1\d{9}(\d{3})*(\.\d+)?")
_ARMS = re.compile(r"arm|varia|group|treat|\bversion|model|name|command|bench|method|option|config")
_REWARDS = re.compile(
    r"reward|conver|click|succ|revenue|score|accur|durat|laten|elapsed|time\b|yield|value|ms\b"
)
_COUNTS = re.compile(
    r"(^|[_ ])(visit|user|session|impression|view|trials|attempts"
    r"|exposure|sent|traffic|samples|total|count$|n$)"
)
_SUMMARIES = {
    ("command", "mean", "stddev", "median"): "hyperfine --export-json",
    ("name", "min", "max", "mean", "stddev"): "pytest --benchmark-json",
    ("name", "iterations", "real_time", "cpu_time"): "--benchmark_format=json",
}


def _cells(records: Records, at: int) -> list[str]:
    return [row[at] for row in records.sample if row[at].lower() not in MISSING]


def _whole(records: Records, at: int) -> list[int]:
    """Return a column's numbers if all are whole and none negative, and else none."""
    numbers = filter(is_number, _cells(records, at))
    cells = [re.sub(r"\.0$|,(?=\d{3}\b)", "", cell) for cell in numbers]
    return list(map(int, cells)) if all(c.isdecimal() and len(c) < 20 for c in cells) else []


def share_of_numbers(records: Records, at: int) -> float:
    """Columns are judged by this, so that a word among numbers is an error and no column lost."""
    cells = _cells(records, at)
    return sum(map(is_number, cells)) / len(cells) if cells else 1


def index_kind(records: Records, at: int) -> str:
    """Say how a column of numbers tells the rows apart, if it is no column of rewards."""
    name, values = fold(records.header[at]), _whole(records, at)
    if values:
        counts = values[0] < 2 and values == list(range(values[0], values[0] + len(values)))
        rises = values == sorted(set(values))
        if (
            name in _INDEXES
            or name.endswith(("_id", " id"))
            or (rises and name in _COUNTERS)
            or (counts and len(values) >= 5)
        ):
            return "a row index"
    if values and name in _CALENDAR and measures(records):
        return "dates"

    cells = _cells(records, at)
    if not cells or not all(map(_DATE.fullmatch, cells)):
        return ""
    ordered = cells in (sorted(cells), sorted(cells, reverse=True)) or re.search(
        "date|time|day", name
    )
    digits = (len(re.split("[.,]", _cells(records, n)[0])[0]) for n in measures(records))
    stands_out = any(count + 1 < len(cells[0].partition(".")[0]) for count in digits)
    return "dates" if ordered and stands_out else ""


def _is_counter(records: Records, at: int) -> bool:
    name = fold(records.header[at])
    return name in _INDEXES | _COUNTERS | _CALENDAR or name.endswith(("_id", " id", "iterations"))


def measures(records: Records) -> list[int]:
    """Return the columns that could hold rewards."""
    numeric = (at for at in range(len(records.header)) if share_of_numbers(records, at) >= 0.5)
    return [at for at in numeric if _cells(records, at) and not _is_counter(records, at)]


def unit_columns(records: Records) -> dict[int, str]:
    """Return the columns of units, and what each is named after: "time" for time_unit."""
    found = {}
    for at, name in enumerate(records.header):
        if match := re.fullmatch(r"(?:(.*)[_ .])?units?", fold(name)):
            kinds = set(_cells(records, at))
            if 2 * sum(map(bool, map(known_unit, kinds))) > len(kinds):
                found[at] = match[1] or ""
    return found


def has_units(records: Records, at: int) -> bool:
    return any(is_number(cell) and not is_bare(cell) for cell in _cells(records, at))


def count_column(records: Records, reward: int) -> str:
    """Name a column that seems to say out of how many the rewards are."""
    for at, name in enumerate(records.header):
        if at != reward and _COUNTS.search(fold(name)) and not fold(name).endswith("id"):
            hits, counts = _whole(records, reward), _whole(records, at)
            within = len(hits) == len(counts) and all(map(int.__le__, hits, counts))
            if within and max(hits, default=0) > 1:
                return name
    return ""


def refuse_summaries(records: Records) -> None:
    for names, flag in _SUMMARIES.items():
        if tuple(records.header[: len(names)]) == names:
            raise InputError(f"{records.name} holds summaries. Save the samples with {flag}.")


def likeliest_flags(
    records: Records, reading: Reading, arm: int | None, reward: int | None, rest: list[int]
) -> list[str]:
    """Guess the flags that would read a file, given what is known and the columns left over."""
    header = records.header
    numbers = [at for at in measures(records) if at in rest]
    kinds = {at: len({row[at] for row in records.sample}) for at in rest}

    def as_arm(at: int) -> tuple[bool, bool, bool, int]:
        dated = all(re.match(r"\d+[-/.]\d+[-/.]\d", cell) for cell in _cells(records, at))
        return kinds[at] > 1, bool(_ARMS.search(fold(header[at]))), not dated, -kinds[at]

    def as_reward(at: int) -> tuple[bool, bool, bool, int]:
        named = bool(_REWARDS.search(fold(header[at])))
        return bool(count_column(records, at)), named, not _whole(records, at), at

    flags = []
    if arm is None and not reading.arm_per_file:
        texts = [at for at in rest if share_of_numbers(records, at) < 0.5 or as_arm(at)[1]]
        guess = max(texts, key=as_arm, default=None)
        labels_rows = guess is None or not (as_arm(guess)[1] or kinds[guess] < len(records.sample))
        counts = reading.count_column or any(count_column(records, at) for at in numbers)
        if labels_rows and reward is None and len(numbers) > 1 and not counts:
            return ["--wide"]
        flags = ["--arm-per-file"] if guess is None else ["--arm-column", header[guess]]
        numbers = [at for at in numbers if at != guess]
    if reward is None:
        if not numbers:
            return []
        reward = max(numbers, key=as_reward)
        flags += ["--reward-column", header[reward]]
    if not reading.count_column and (count := count_column(records, reward)):
        flags += ["--count-column", count]
    return flags
