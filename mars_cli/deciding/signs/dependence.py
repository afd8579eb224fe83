"""Signs that rewards which the question takes to be independent are not."""

from shlex import quote

from mars_cli.core.arrays import Ints
from mars_cli.data.roles import Role
from mars_cli.deciding.evidence import has_several, totals
from mars_cli.deciding.parts import pairs_of
from mars_cli.deciding.record import Remark
from mars_cli.deciding.signs.group import Group, filled_rows


def repeated_ids(group: Group) -> list[Remark]:
    users = group.unused(Role.UNIT)
    other_ids = group.unused(Role.ID)
    doubts = []
    for name, column in (users | other_ids).items():
        rows = filled_rows(column)
        ids = column.codes[rows]
        arms = group.arms[rows]
        if not _tie_rewards_together(group, rows, groups=ids * group.arm_count + arms):
            continue
        cells = group.strata[rows] * group.arm_count + arms
        if name in other_ids and not has_several(ids, cells).any():
            continue  # it only names the arm or the test, as variant_id and experiment_id do
        crossed = not group.question.has_pairs and has_several(arms, ids).mean() > 0.5
        if name in other_ids and crossed and (users or group.units is not None):
            continue  # the arms were dealt to users, and it describes them, as country_id does
        remedy = f"--unit {quote(name)}"
        if crossed:
            remedy = f"--pair-by {quote(name)}, or {remedy}"
        text = (
            f"An arm has several rewards with the same '{name}'. If those tend to be alike, the "
            f"intervals are too narrow, and a winner may be false. Give {remedy}."
        )
        doubts.append(Remark(f"repeats of {name}", text))
    return doubts


def units_in_several_arms(group: Group) -> list[Remark]:
    name = group.question.unit
    if name is None or group.units is None or group.question.has_pairs:
        return []
    if not has_several(group.arms, group.units).any():
        return []
    text = (
        f"Some values of '{name}' are in several arms, and were counted as a separate unit in "
        f"each. If each was meant to try every arm, give --pair-by {quote(name)}."
    )
    return [Remark("crossed units", text)]


def _tie_rewards_together(group: Group, rows: Ints, groups: Ints) -> bool:
    """Say whether some group of these rows spans several units, or keys, or else rewards."""
    independent = group.units
    if independent is None:
        independent = pairs_of(group.table, group.question)
    if independent is None:
        return bool((totals(groups, group.row_sizes[rows]) > 1).any())
    return bool(has_several(independent[rows], groups).any())
