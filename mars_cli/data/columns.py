"""Which columns hold the arms and the rewards. Where that is in doubt, ask."""

import re
from collections.abc import Collection

from mars_cli.data import unit_columns, wide
from mars_cli.data.cells import as_value
from mars_cli.data.options import Reading, fold, tidy
from mars_cli.data.preview import Preview, ask_about
from mars_cli.data.records import BENCHMARK, PROCESS, SAMPLE, Columns, Records
from mars_cli.data.table import REWARD, Request
from mars_cli.errors import InputError, listing, unknown

# How the headers of the tools' summaries start, and the flag that saves the samples instead.
_SUMMARIES = {
    ("command", "mean", "stddev", "median"): "hyperfine --export-json",
    ("name", "min", "max", "mean", "stddev"): "pytest --benchmark-json",
    ("name", "iterations", "real_time", "cpu_time"): "--benchmark_format=json",
}
_NAME_OF_A_COUNT = re.compile(
    r"(^|[_ ])(visit|user|session|impression|view|trials|attempts"
    r"|exposure|sent|traffic|samples|total|count$|n$)"
)


def choose_columns(records: Records, reading: Reading, request: Request) -> Columns:
    """Give the columns their parts."""
    columns = Columns(keys={name: find(records, name) for name in request.keys})
    for test in reading.where:
        name, _, value = test.partition("=")
        columns.tests.setdefault(find(records, name, "--where"), set()).add(as_value(value))
    if reading.count_column:
        columns.count = find(records, reading.count_column, "--count-column")
    if records.from_tool and PROCESS in records.header:
        columns.process = records.header.index(PROCESS)
    if not (reading.reward_column or reading.columns or request.rewards):
        _refuse_summaries(records)

    taken = {*columns.keys.values(), *columns.tests, *unit_columns.of_known_units(records)}
    if columns.count is not None:
        taken.add(columns.count)
    if reading.wide:
        columns.rewards = _wide_form(records, reading, taken)
    else:
        columns.arm, columns.rewards = _long_form(records, reading, request, taken)
        _note_likely_counts(records, columns)
    _refuse_two_parts(records, columns)
    if columns.count is None:
        columns.units = unit_columns.of_rewards(records, columns, reading.wide)
    columns.watched = _watched(records, columns, request)
    return columns


def find(records: Records, name: str, flag: str = "") -> int:
    """Return the column of that name, in any letter case."""
    matches = [at for at, cell in enumerate(records.header) if cell == tidy(name)]
    if not matches:
        matches = [at for at, cell in enumerate(records.header) if fold(cell) == fold(name)]
    if len(matches) > 1:
        raise InputError(f"{records.name}: two columns are named '{name}'. Rename one.")
    if not matches:
        tip = "If those are not the columns, give --delimiter or --header-line."
        names = filter(None, records.header)
        problem = unknown("column", name, names, tip if records.delimiter else "")
        where = f"{records.name}: {flag}" if flag else records.name
        raise InputError(f"{where}: {problem}")
    return matches[0]


def _has(records: Records, name: str) -> bool:
    return fold(name) in map(fold, records.header)


def _refuse_summaries(records: Records) -> None:
    for names, flag in _SUMMARIES.items():
        if tuple(records.header[: len(names)]) == names:
            raise InputError(f"{records.name} holds summaries. Save the samples with {flag}.")


def _wide_form(records: Records, reading: Reading, taken: Collection[int]) -> list[int]:
    if records.from_tool:
        raise InputError(f"{records.name} has a time in each row. Leave out --wide and --columns.")
    names = reading.columns or wide.arm_names(records, taken)
    return list(dict.fromkeys(find(records, name, "--columns") for name in names))


def _long_form(
    records: Records, reading: Reading, request: Request, taken: set[int]
) -> tuple[int | None, list[int]]:
    """Return the arm's column, unless the file is the arm, and the rewards' columns."""
    arm = _named_arm(records, reading)
    rewards = _named_rewards(records, reading, request)
    used = {arm, *rewards, *taken}
    others = [column for column in records.previews if column.name and column.at not in used]
    if reading.arm_per_file:
        if arm is not None and arm not in taken:
            _refuse_several_arms(records, records.previews[arm])
        arm = None
    needs_arm = arm is None and not reading.arm_per_file
    if rewards and not needs_arm:
        return arm, rewards
    implied_arm, rewards = _by_elimination(records, others, needs_arm, rewards)
    if needs_arm:
        arm = implied_arm
    return arm, rewards


def _by_elimination(
    records: Records, others: list[Preview], needs_arm: bool, rewards: list[int]
) -> tuple[int | None, list[int]]:
    """Fill the parts that were not named, but only if no other column is then left over."""
    texts = [column for column in others if not column.is_numeric]
    numbers = _filled(records, [column for column in others if column.is_numeric], bool(rewards))
    if needs_arm and not texts:
        texts = _names_with_units(numbers, [records.previews[at] for at in rewards])
        numbers = [column for column in numbers if column not in texts]
    arms_missing = 1 if needs_arm else 0
    rewards_missing = 0 if rewards else 1
    if len(texts) != arms_missing or len(numbers) != rewards_missing:
        raise _ask(records, needs_arm, needs_reward=not rewards)
    arm = texts[0].at if needs_arm else None
    return arm, rewards or [numbers[0].at]


def _named_arm(records: Records, reading: Reading) -> int | None:
    usual = BENCHMARK if records.from_tool else "arm"
    if reading.arm_column or _has(records, usual):
        return find(records, reading.arm_column or usual, "--arm-column")
    return None


def _named_rewards(records: Records, reading: Reading, request: Request) -> list[int]:
    if request.rewards:
        return [_find_metric(records, name) for name in request.rewards]
    usual = next(iter(records.figures), REWARD)
    if reading.reward_column or _has(records, usual):
        return [find(records, reading.reward_column or usual, "--reward-column")]
    return []


def _find_metric(records: Records, name: str) -> int:
    if _has(records, name):
        return find(records, name)
    numeric = [column.name for column in records.previews if column.name and column.is_numeric]
    raise InputError(f"{records.name}: {unknown('metric', name, records.figures or numeric)}")


def _refuse_several_arms(records: Records, column: Preview) -> None:
    values = list(dict.fromkeys(column.cells))
    if len(values) > 1:
        raise InputError(
            f"{records.name} is to be one arm, but holds several values of '{column.name}': "
            f"{listing(values, 3)}. Keep one with --where {column.name}=VALUE, or have "
            f"`mars decide` compare the files on each with --by {column.name}"
        )


def _filled(records: Records, numbers: list[Preview], has_rewards: bool) -> list[Preview]:
    """Pass over the empty columns, unless all are empty."""
    filled = [column for column in numbers if any(column.cells)]
    empty = [column.name for column in numbers if not any(column.cells)]
    if empty and len(filled) == 1 and not has_rewards:
        records.note(f"read '{filled[0].name}', as {listing(empty)} is empty.")
    return filled or numbers


def _names_with_units(numbers: list[Preview], rewards: list[Preview]) -> list[Preview]:
    """Return the columns in which a few values, such as 5% and 10%, could name the arms."""
    most = max((len(set(column.cells)) for column in numbers + rewards), default=0)
    return [column for column in numbers if column.has_units and len(set(column.cells)) < most]


def _ask(records: Records, needs_arm: bool, needs_reward: bool) -> InputError:
    flags, parts = [], []
    if needs_arm:
        flags.append("--arm-column NAME")
        parts.append("the arms")
    if needs_reward:
        flags.append("--reward-column NAME")
        parts.append("the rewards")
    rows = f"Its first {SAMPLE:,} rows hold" if len(records.sample) >= SAMPLE else "It holds"
    doubt = f"{records.name}: cannot tell which columns hold {' and '.join(parts)}. {rows}:"
    remedies = [f"With a reward in each row, add: {' '.join(flags)}"]
    if needs_reward:
        remedies.append("If that counts successes, name the trials too: --count-column NAME")
    if needs_arm and needs_reward:
        remedies.append("With a column for each arm, add: --columns NAME,NAME (or --wide for all)")
    if needs_arm:
        remedies.append("With a file for each arm, add: --arm-per-file")
    return ask_about(records.previews, doubt, remedies)


def _note_likely_counts(records: Records, columns: Columns) -> None:
    """Warn if another column seems to say out of how many trials the rewards are."""
    if columns.count is not None:
        return
    reward = records.previews[columns.rewards[0]]
    for column in records.previews:
        name = fold(column.name)
        if column.at in columns.rewards or column.at in columns.keys.values():
            continue
        if not _NAME_OF_A_COUNT.search(name) or name.endswith("id"):
            continue
        successes, trials = reward.whole_numbers, column.whole_numbers
        if max(successes, default=0) <= 1 or len(successes) != len(trials):
            continue
        if all(some <= every for some, every in zip(successes, trials, strict=True)):
            records.note(
                f"each row was read as one reward. If '{reward.name}' counts the successes among "
                f"'{column.name}', give --count-column {column.name}."
            )
            return


def _refuse_two_parts(records: Records, columns: Columns) -> None:
    """One column may be two keys, or two metrics, but nothing else twice."""
    parts = [*set(columns.rewards), *set(columns.keys.values())]
    parts += [at for at in (columns.arm, columns.count) if at is not None]
    if len(set(parts)) < len(parts):
        twice = records.header[max(parts, key=parts.count)]
        raise InputError(
            f"{records.name}: '{twice}' is given two parts. Each needs its own column."
        )


def _watched(records: Records, columns: Columns, request: Request) -> dict[str, int]:
    if not request.others or records.from_tool:
        return {}
    used = {columns.arm, *columns.numbers, *columns.keys.values(), *columns.units.values()}
    return {
        column.name: column.at
        for column in records.previews
        if column.name and column.at not in used
    }
