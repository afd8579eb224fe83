"""Which columns of a wide file are arms, where the user has not named them."""

from collections.abc import Collection

from mars_cli.data import indexes
from mars_cli.data.options import fold
from mars_cli.data.preview import Preview, ask_about
from mars_cli.data.records import Records
from mars_cli.errors import InputError, listing

_ADDED_INDEXES = ("", "rownames", "unnamed: 0")


def arm_names(records: Records, taken: Collection[int]) -> list[str]:
    """Return every column but those that are plainly no arms. Any other doubt is an error."""
    in_use = [column for column in records.previews if column.name or any(column.cells)]
    # R and pandas put an index of their own before the user's first column.
    first = next((column for column in in_use if fold(column.name) not in _ADDED_INDEXES), None)
    arms: list[Preview] = []
    left_out: list[str] = []
    for column in in_use:
        if column.at in taken:
            continue
        reason = _why_no_arm(records, column, is_first=column is first)
        if reason:
            left_out.append(f"'{column.name}' ({reason})")
        else:
            arms.append(column)

    if not arms:
        raise InputError(
            f"{records.name}: no column holds rewards, among: {listing(left_out)}. Name them with "
            "--columns, or give --delimiter if the columns are not split right."
        )
    _refuse_doubtful(records, arms)
    if left_out:
        records.note(f"left out {listing(left_out)}. --columns picks the arms.")
    return [column.name for column in arms]


def _why_no_arm(records: Records, column: Preview, is_first: bool) -> str:
    if _is_text(column):
        return "text"
    if indexes.is_named_as_index(column) or (is_first and indexes.counts_the_rows(column)):
        return "a row index"
    if indexes.may_be_dates(column, records.previews) and indexes.are_plain_dates(column):
        return "dates"
    if fold(column.name) == "total":
        return "a total"
    return ""


def _is_text(column: Preview) -> bool:
    """A few names among many may pass for numbers. An arm that mostly says "timeout" is no text."""
    few_cells = 4 * len(column.numbers) < len(column.filled)
    few_kinds = 4 * len(set(column.numbers)) < len(column.distinct)
    return few_cells and few_kinds


def _refuse_doubtful(records: Records, arms: list[Preview]) -> None:
    some_lack_units = any(column.filled and not column.has_units for column in arms)
    for column in arms:
        if not column.name:
            raise InputError(
                f"{records.name}: column {column.at + 1} has no name. Name it, or give --columns."
            )
        if indexes.counts_the_rows(column):
            doubt = "counts the rows"
        elif indexes.may_be_dates(column, records.previews):
            doubt = "could hold dates"
        elif column.has_units and some_lack_units:
            doubt = "has a unit, unlike other columns"
        else:
            continue
        raise ask_about(
            records.previews,
            f"{records.name}: cannot tell whether '{column.name}' is an arm, as it {doubt}.",
            ["Name the arms' columns: --columns NAME,NAME"],
        )
