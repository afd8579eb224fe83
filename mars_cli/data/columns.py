"""Which columns hold the arms and the rewards. Where that is in doubt, ask."""

from collections.abc import Collection, Mapping

from mars_cli.data import guesses
from mars_cli.data.cells import as_value
from mars_cli.data.options import Reading, fold, tidy
from mars_cli.data.records import Columns, Records
from mars_cli.errors import DoubtError, InputError, listing, unknown


def find(records: Records, name: str, flag: str) -> int:
    """Return the column of that name, in any letter case."""
    exact = [at for at, cell in enumerate(records.header) if cell == tidy(name)]
    matches = exact or [at for at, cell in enumerate(records.header) if fold(cell) == fold(name)]
    if not matches:
        tip = "If those are not the columns, give --delimiter or --header-line."
        problem = unknown("column", name, filter(None, records.header), tip)
        raise InputError(f"{records.name}: {flag}: {problem}")
    if len(matches) > 1:
        raise InputError(f"{records.name}: two columns are named '{name}'. Rename one.")
    return matches[0]


def choose_columns(records: Records, reading: Reading, labels: Mapping[str, str]) -> Columns:
    """Give the columns their parts. `labels` are further columns to read, by their flags."""
    columns = Columns([], labels={flag: find(records, name, flag) for flag, name in labels.items()})
    for test in reading.where:
        name, _, value = test.partition("=")
        columns.tests.setdefault(find(records, name, "--where"), set()).add(as_value(value))
    if reading.count_column:
        columns.count = find(records, reading.count_column, "--count-column")
    if not (reading.reward_column or reading.columns):
        guesses.refuse_summaries(records)
    units = guesses.unit_columns(records)
    if reading.wide and records.timings:
        raise InputError(f"{records.name} has a time in each row. Leave out --wide and --columns.")
    if reading.wide:
        columns.rewards = _wide(records, reading, columns, units)
    else:
        columns.arm, reward = _long(records, reading, columns, units)
        columns.rewards = [reward]
        if columns.count is None and (count := guesses.count_column(records, reward)):
            records.note(
                f"each row was read as one reward. If '{records.header[reward]}' counts the "
                f"successes among '{count}', give --count-column {count}."
            )
    parts = [
        at for at in (columns.arm, *columns.numbers, *columns.labels.values()) if at is not None
    ]
    if len(set(parts)) < len(parts):
        twice = records.header[max(parts, key=parts.count)]
        raise InputError(
            f"{records.name}: '{twice}' is given two parts. Each needs its own column."
        )
    name = fold(records.header[columns.rewards[0]])
    for at, subject in units.items():
        general = subject in ("time", "value", "result") and subject not in map(
            fold, records.header
        )
        if at not in parts and (subject in name or general):
            columns.unit = at
    return columns


def _long(
    records: Records, reading: Reading, columns: Columns, units: Collection[int]
) -> tuple[int | None, int]:
    """Return the arm's column, unless the file is the arm, and the reward's."""
    header, needs_arm = records.header, not reading.arm_per_file
    taken = {columns.count, *units, *columns.tests, *columns.labels.values()}
    usual = ("benchmark", "time") if records.timings else ("arm", "reward")
    arm, reward = (
        find(records, given or name, flag) if given or name in map(fold, header) else None
        for given, name, flag in (
            (reading.arm_column, usual[0], "--arm-column"),
            (reading.reward_column, usual[1], "--reward-column"),
        )
    )
    if not needs_arm:
        if arm not in taken and arm is not None and len({row[arm] for row in records.sample}) > 1:
            raise DoubtError(
                f"{records.name} is to be one arm, but holds several values of '{header[arm]}'. "
                f"Give `mars decide` --by {header[arm]}, or keep one with --where.",
                ["--where", f"{header[arm]}={records.sample[0][arm]}"],
            )
        taken, arm = taken | {arm}, None
    rest = [at for at, name in enumerate(header) if name and at not in {arm, reward, *taken}]
    texts = [at for at in rest if guesses.share_of_numbers(records, at) < 0.5]
    numbers = [at for at in rest if at not in texts]
    if filled := [at for at in numbers if any(row[at] for row in records.sample)]:
        numbers, empty = filled, [header[at] for at in numbers if at not in filled]
        if empty and reward is None and len(filled) == 1:
            records.note(f"read '{header[filled[0]]}', as {listing(empty)} is empty.")
    if needs_arm and arm is None and not texts:  # a few values such as 5% and 10% name the arms
        kinds = {
            at: len({row[at] for row in records.sample})
            for at in (*numbers, reward)
            if at is not None
        }
        texts = [
            at
            for at in numbers
            if guesses.has_units(records, at) and kinds[at] < max(kinds.values())
        ]
        numbers = [at for at in numbers if at not in texts]
    # A column is taken unasked only if no other is left over.
    if (len(texts), len(numbers)) == (needs_arm and arm is None, reward is None):
        arm, reward = texts[0] if texts else arm, numbers[0] if numbers else reward
    if reward is None or (needs_arm and arm is None):
        raise DoubtError(
            f"{records.name}: cannot tell which columns hold the arms and the rewards, among: "
            f"{listing(filter(None, header))}. With a reward in each row, give --arm-column "
            "and --reward-column. With a column for each arm, give --wide or --columns A,B. "
            "With a file for each, give --arm-per-file.",
            guesses.likeliest_flags(records, reading, arm, reward, rest),
        )
    return arm, reward


def _wide(
    records: Records, reading: Reading, columns: Columns, units: Collection[int]
) -> list[int]:
    """Return the arms' columns: those asked for, or the numeric ones but for an index."""
    if reading.columns:
        return list(dict.fromkeys(find(records, name, "--columns") for name in reading.columns))
    taken, chosen, left = {*units, *columns.tests, *columns.labels.values()}, [], []
    for at, name in enumerate(records.header):
        if at in taken or not (name or any(row[at] for row in records.sample)):
            continue
        if guesses.share_of_numbers(records, at) < 0.25:
            left.append(f"'{name}' (text)")
        elif kind := guesses.index_kind(records, at):
            left.append(f"'{name}' ({kind})")
        elif fold(name) == "total":
            left.append(f"'{name}' (a total)")
        elif not name:
            raise InputError(
                f"{records.name}: column {at + 1} has no name. Name it, or give --columns."
            )
        else:
            chosen.append(find(records, name, "--wide"))
    if bare := [at for at in chosen if not guesses.has_units(records, at)]:
        left += [
            f"'{records.header[at]}' (units, unlike the rest)" for at in chosen if at not in bare
        ]
        chosen = bare
    if not chosen:
        raise InputError(
            f"{records.name}: no column holds rewards, among: {listing(left)}. Name them with "
            "--columns, or give --delimiter if the columns are not split right."
        )
    if left:
        records.note(f"left out {listing(left)}. --columns picks the arms.")
    return chosen
