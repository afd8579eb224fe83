"""Which columns of a table hold the arms and the rewards. Where that is in doubt, ask."""

from mars_cli.errors import InputError, listing, unknown
from mars_cli.experiment.cells import MISSING, is_number, is_text, is_total
from mars_cli.experiment.reading import Reading, fold, tidy
from mars_cli.experiment.table import Table

_INDEX_NAMES = {
    "",
    "#",
    "id",
    "index",
    "row",
    "rownames",
    "unnamed: 0",
}
_COUNTERS = {"day", "n", "no", "rep", "run", "trial"}  # an index if they count the rows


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


def filters(table: Table, reading: Reading) -> dict[int, set[str]]:
    """Return the values that --where allows in each column that it names."""
    allowed: dict[int, set[str]] = {}
    for test in reading.where:
        column, _, value = test.partition("=")
        allowed.setdefault(find(table, column, "--where"), set()).add(tidy(value))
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
    texts = [at for at in rest if _is_text_column(table, at)]
    numbers = [at for at in rest if at not in texts and any(row[at] for row in table.sample)]
    if not numbers:  # all rewards so far are missing
        numbers = [at for at in rest if at not in texts]
    if reward is None and len(numbers) == 1 and (arm is not None or len(texts) == 1):
        reward = numbers[0]
    if arm is None and reward is not None and len(texts) == 1 and set(numbers) <= {reward}:
        arm = texts[0]
    if arm is None or reward is None:
        raise InputError(
            f"{table.name}: cannot tell which columns hold the arms and the rewards, among: "
            f"{listing(filter(None, table.header))}. With a reward in each row, give --arm-column "
            "and --reward-column. With a column for each arm, give --wide or --columns A,B."
        )
    if arm == reward:
        raise InputError(f"{table.name}: the arm and the reward need a column each.")
    if is_number(table.header[reward]) and not (reading.reward_column or reading.header_line):
        raise _no_header(table)
    return arm, reward


def wide_columns(table: Table, reading: Reading) -> list[int]:
    """Return the arms' columns: those asked for, or the numeric ones but for a row index."""
    if reading.columns:
        return list(dict.fromkeys(find(table, name, "--columns") for name in reading.columns))
    if not any(map(is_text, table.header)) and not reading.header_line:
        if any(cell and not cell.isdecimal() for cell in table.header):
            raise _no_header(table)
        table.notes.append(f"{table.name}: the numbers on line {table.header_line} name the arms.")
    tested, chosen, left = filters(table, reading), list[int](), list[str]()
    for at, name in enumerate(table.header):
        if at in tested or not (name or any(row[at] for row in table.sample)):
            continue
        if _is_text_column(table, at):
            left.append(f"'{name}' (text)")
        elif _is_index(table, at):
            left.append(f"'{name}' (a row index)")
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


def _is_text_column(table: Table, at: int) -> bool:
    """Go by the majority, so that a word among numbers is an error and not a column lost."""
    cells = [row[at] for row in table.sample if row[at].lower() not in MISSING]
    return 2 * sum(map(is_number, cells)) < len(cells)


def _is_index(table: Table, at: int) -> bool:
    cells = [row[at] for row in table.sample if not is_total(row[at]) and row != table.header]
    cells = [cell.removesuffix(".0") for cell in cells if cell]
    counts = any(cells == [str(first + row) for row in range(len(cells))] for first in (0, 1))
    whole = all(cell.isdecimal() for cell in cells)
    name = fold(table.header[at])
    return (whole and name in _INDEX_NAMES) or (counts and (len(cells) >= 5 or name in _COUNTERS))


def _no_header(table: Table) -> InputError:
    return table.error(
        table.header_line,
        f"this holds numbers ({listing(table.header, 4)}) where the header should be. Add a line "
        "that names the columns, or give --header-line or --delimiter.",
    )
