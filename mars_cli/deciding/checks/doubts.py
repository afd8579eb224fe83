"""Signs that the question is not the one that was meant. A doubt changes no decision."""

from collections.abc import Iterator
from shlex import quote

import numpy as np

from mars_cli.deciding.checks.chances import chance_of_split
from mars_cli.deciding.checks.group import Group
from mars_cli.deciding.evidence import has_several, totals
from mars_cli.deciding.record import Remark

_MOST_LEFT_OUT = 0.2  # of an arm's rewards
_NEARLY_EVEN = 1.2  # the largest count over the smallest


def doubts_about(group: Group, has_units: bool) -> Iterator[Remark]:
    """`has_units` says that rows were found to come in units, so that their counts say little."""
    if not group.table.has_reward().any():
        yield Remark("empty", "This group was left out, as all its rewards are missing.")
    elif len(group.table.arms.texts) > 1:
        yield from _units_in_several_arms(group)
        yield from _many_left_out(group)
        if not has_units:
            yield from _nearly_even(group)


def _units_in_several_arms(group: Group) -> Iterator[Remark]:
    name = group.question.dealt_by
    if name is None or group.question.has_pairs:
        return
    if has_several(group.arms, group.table.labels[name].codes).any():
        yield Remark(
            "crossed units",
            f"Some values of '{name}' are in several arms, and were counted as a separate unit in "
            f"each. If each was meant to try every arm, give --pair-by {quote(name)}.",
        )


def _many_left_out(group: Group) -> Iterator[Remark]:
    name = group.question.pair_by or group.question.strata
    if name is None:
        return
    alone = ~has_several(group.arms, group.table.labels[name].codes)
    sizes = np.maximum(totals(group.arms, group.row_sizes), 1)
    shares = totals(group.arms, group.row_sizes * alone) / sizes
    worst = int(np.argmax(shares))
    if shares[worst] > _MOST_LEFT_OUT:
        yield Remark(
            "left out",
            f"{shares[worst]:.0%} of the rewards of {group.table.arms.texts[worst]} were left out, "
            f"as no other arm has their '{name}'. The result is about the rest alone, so check "
            "that no rows were lost.",
        )


def _nearly_even(group: Group) -> Iterator[Remark]:
    question = group.question
    if question.split is not None or question.has_pairs or group.table.from_tool:
        return
    counts = group.arm_sizes
    is_close = counts.max() <= _NEARLY_EVEN * counts.min()
    if is_close and chance_of_split(counts, np.ones(len(counts))) < group.unlikely:
        yield Remark(
            "uneven",
            f"The arms' counts ({counts.min():,.0f} to {counts.max():,.0f}) are close, but too "
            "unequal for an even split, so rows may have been lost. Give --split the intended "
            "shares.",
        )
