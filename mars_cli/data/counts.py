"""Rows that stand for many 0/1 rewards: a count of trials, and of the ones among them."""

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Floats, Ints


class CountError(ValueError):
    """What is wrong with the counts in a row."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(problem)
        self.row = row


def check_counts(ones: Floats, counts: Floats, ones_name: str, count_name: str) -> None:
    """Raise a CountError unless these are counts. Ones may be missing, and then the count too."""
    hits, total = f"'{ones_name}'", f"'{count_name}'"
    problems = {
        f"{total} is missing. Give it, or delete the row.": np.isnan(counts) & ~np.isnan(ones),
        f"{total} should be a whole number, 0 or more.": (counts < 0) | (counts % 1 > 0),
        f"{hits} should be a whole number, 0 or more, not a rate.": (ones < 0) | (ones % 1 > 0),
        f"{hits} is more than {total}. Check which column counts the trials.": ones > counts,
        f"the counts pass the limit of {limits.COUNT:g}.": np.nancumsum(counts) > limits.COUNT,
    }
    for problem, rows in problems.items():
        if rows.any():
            raise CountError(int(rows.argmax()), problem)


def may_be_outcomes(ones: Floats, counts: Floats) -> bool:
    """Say whether the rows could instead give an outcome, 0 or 1, and how often it came."""
    return bool(np.isin(ones, (0, 1)).all() and (counts > 1).any())


def are_outcomes(ones: Floats, counts: Floats, arms: Ints) -> bool:
    """Say whether they plainly do, as each arm has as many rows for 0 as for 1."""
    return may_be_outcomes(ones, counts) and not np.bincount(arms, 2 * ones - 1).any()


def about_outcomes(ones_name: str, count_name: str) -> str:
    return (
        f"'{ones_name}' is only ever 0 or 1, as if '{count_name}' said how often each outcome "
        "came. Each row should give all its trials, and how many of them were 1."
    )
