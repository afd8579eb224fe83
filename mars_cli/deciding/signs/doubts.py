"""Which signs are looked for. A doubt names what would settle it, and changes no decision."""

from mars_cli.deciding.record import Remark
from mars_cli.deciding.signs import dependence, keys, outcomes, shares
from mars_cli.deciding.signs.group import Group


def doubts_about(group: Group) -> list[Remark]:
    """A sign is left out where another would have caused it."""
    if not group.table.has_reward().any():
        return [Remark("empty", "This group was left out, as all its rewards are missing.")]
    if group.arm_count < 2:
        return []
    totals = outcomes.running_totals(group)
    dependent = dependence.repeated_ids(group) + dependence.units_in_several_arms(group)
    unbalanced = shares.shifting_by_date(group)
    if not dependent and not totals:
        unbalanced = unbalanced or shares.shifting_by_row(group) or shares.nearly_even(group)
    return [
        *([totals] if totals else []),
        *dependent,
        *keys.spelt_in_two_ways(group),
        *keys.many_left_out(group),
        *([unbalanced] if unbalanced else []),
        *outcomes.unequal_statuses(group),
        *outcomes.unequal_gaps(group),
    ]
