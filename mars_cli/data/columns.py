"""Which columns of a table hold the arms and the rewards. Where that is in doubt, ask."""

from mars_cli.data.cells import MISSING, is_number, is_text
from mars_cli.data.formats.grid import Table
from mars_cli.data.options import Reading, fold, tidy
from mars_cli.errors import InputError, listing, unknown

_INDEX_NAMES = {
    "",
    "#",
    "id",
    "index",
    "row",
    "rownames",
    "unnamed: 0",
}
_COUNTERS = {"day", "n", "no", "rep", "run", "sample", "subject", "trial"}  # an index if they rise


def find(table: Table, name: str, flag: str) -> int:
    """Return the column of that name, in any letter case."""
    exact = [at for at, cell in enumerate(table.header) if cell == tidy(name)]
    matches = exact or [at for at, cell in enumerate(table.header) if fold(cell) == fold(name)]
    if not matches:
        tip = "If those are not the columns, give --delimiter or --header-line."
        problem = unknown("column", name, filter(None, table.header), tip)
        raise InputError(f"{table.name}: {flag}: {problem}")
    if len(matches) > 1:
        raise table.error(table.header_line, f"two columns are named '{name}'. Rename one.")
    return matches[0]


def as_value(cell: str) -> str:
    """Return a cell as --where compares it: TRUE is true, and 1.0 is 1."""
    return cell.lower().removesuffix(".0") if is_number(cell := tidy(cell)) else cell


def filters(table: Table, reading: Reading) -> dict[int, set[str]]:
    """Return the values that --where allows in each column that it names."""
    allowed: dict[int, set[str]] = {}
    for test in reading.where:
        column, _, value = test.partition("=")
        allowed.setdefault(find(table, column, "--where"), set()).add(as_value(value))
    return allowed


def long_columns(table: Table, reading: Reading) -> tuple[int, int]:
    """Return the arm's column and the reward's."""
    named = set(map(fold, table.header))
    arm, reward = (
        find(table, given or usual, f"--{usual}-column") if given or usual in named else None
        for given, usual in ((reading.arm_column, "arm"), (reading.reward_column, "reward"))
    )
    taken = {arm, reward, *filters(table, reading)}
    rest = [at for at, name in enumerate(table.header) if name and at not in taken]
    texts = [at for at in rest if _share_of_numbers(table, at) < 0.5]
    numbers = [at for at in rest if at not in texts]
    if filled := [at for at in numbers if any(row[at] for row in table.sample)]:
        numbers, empty = filled, [table.header[at] for at in numbers if at not in filled]
        if empty and reward is None and len(filled) == 1:
            read = table.header[filled[0]]
            table.notes.append(f"{table.name}: read '{read}', as {listing(empty)} is empty.")
    # A column is taken unasked only if no other is left over.
    if (len(texts), len(numbers)) == (arm is None, reward is None):
        arm, reward = texts[0] if texts else arm, numbers[0] if numbers else reward
    if arm is None or reward is None:
        raise InputError(
            f"{table.name}: cannot tell which columns hold the arms and the rewards, among: "
            f"{listing(filter(None, table.header))}. With a reward in each row, give --arm-column "
            "and --reward-column. With a column for each arm, give --wide or --columns A,B."
        )
    if arm == reward:
        raise InputError(f"{table.name}: the arm and the reward need a column each.")
    if is_number(table.header[reward]) and not (reading.reward_column or reading.header_line):
        raise table.no_header()
    return arm, reward


def wide_columns(table: Table, reading: Reading) -> list[int]:
    """Return the arms' columns: those asked for, or the numeric ones but for a row index."""
    if reading.columns:
        return list(dict.fromkeys(find(table, name, "--columns") for name in reading.columns))
    if not any(map(is_text, table.header)) and not reading.header_line:
        if any(cell and not cell.isdecimal() for cell in table.header):
            raise table.no_header()
        table.notes.append(f"{table.name}: the numbers on line {table.header_line} name the arms.")
    tested, chosen, left = filters(table, reading), list[int](), list[str]()
    for at, name in enumerate(table.header):
        if at in tested or not (name or any(row[at] for row in table.sample)):
            continue
        if _share_of_numbers(table, at) < 0.25:
            left.append(f"'{name}' (text)")
        elif _is_index(table, at):
            left.append(f"'{name}' (a row index)")
        elif fold(name) == "total":
            left.append(f"'{name}' (a total)")
        elif not name:
            raise table.error(table.header_line, f"column {at + 1} has no name. Give it one.")
        else:
            chosen.append(find(table, name, "--wide"))
    if not chosen:
        raise InputError(
            f"{table.name}: no column holds rewards, among: {listing(left)}. Name them with "
            "--columns, or give --delimiter if the columns are not split right."
        )
    if left:
        table.notes.append(f"{table.name}: left out {listing(left)}. --columns picks the arms.")
    return chosen


def _share_of_numbers(table: Table, at: int) -> float:
    """Columns are judged by this, so that a word among numbers is an error and no column lost."""
    cells = [row[at] for row in table.sample if row[at].lower() not in MISSING]
    return sum(map(is_number, cells)) / len(cells) if cells else 1


def _is_index(table: Table, at: int) -> bool:
    cells = [row[at].removesuffix(".0") for row in table.sample if is_number(row[at])]
    if not cells or not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return False
    name, values = fold(table.header[at]), list(map(int, cells))
    counts = values[0] < 2 and values == list(range(values[0], values[0] + len(values)))
    rises = values == sorted(set(values))
    return name in _INDEX_NAMES or (rises and name in _COUNTERS) or (counts and len(values) >= 5)
