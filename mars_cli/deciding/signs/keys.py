"""Signs that a column of units, strata or keys does not tie together the rows that it should."""

import numpy as np

from mars_cli.deciding.evidence import has_several, totals
from mars_cli.deciding.record import Remark
from mars_cli.deciding.signs.group import Group
from mars_cli.errors import clipped

_BY_CHANCE = 0.01  # of many random ids, the share that may differ only in their case
_MOST_LEFT_OUT = 0.2  # of an arm's rewards


def spelt_in_two_ways(group: Group) -> list[Remark]:
    question = group.question
    doubts = []
    for name in dict.fromkeys([question.unit, question.strata, question.pair_by]):
        if name is None:
            continue
        texts = group.table.labels[name].texts
        by_meaning = dict(zip(map(_meaning, texts), texts, strict=True))
        if len(texts) - len(by_meaning) <= _BY_CHANCE * len(texts):
            continue
        one = next(text for text in texts if by_meaning[_meaning(text)] != text)
        other = by_meaning[_meaning(one)]
        text = (
            f"'{clipped(one)}' and '{clipped(other)}' were taken as different values of '{name}'. "
            "If they mean the same, a winner may be false: write each value in one way."
        )
        doubts.append(Remark(f"spellings of {name}", text))
    return doubts


def _meaning(text: str) -> str:
    """Undo what programs do to an id or a date: 007 and 7.0 are 7, and midnight is its day."""
    return text.lower().removesuffix(".0").removesuffix(" 00:00:00").lstrip("0")


def many_left_out(group: Group) -> list[Remark]:
    name = group.question.pair_by or group.question.strata
    if name is None:
        return []
    alone = ~has_several(group.arms, group.table.labels[name].codes)
    shares = totals(group.arms, group.row_sizes * alone) / totals(group.arms, group.row_sizes)
    worst = int(np.argmax(shares))
    if shares[worst] <= _MOST_LEFT_OUT:
        return []
    text = (
        f"{shares[worst]:.0%} of the rewards of {group.table.arms.texts[worst]} were left out, as "
        f"no other arm has their '{name}'. The result is about the rest alone, so check that no "
        "rows were lost."
    )
    return [Remark("left out", text)]
