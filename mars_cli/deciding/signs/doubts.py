"""Which signs are looked for. A doubt names what would settle it, and changes no decision."""

from mars_cli.deciding.record import Remark
from mars_cli.deciding.signs import dependence, keys, outcomes, shares
from mars_cli.deciding.signs.scene import Scene


def doubts_about(scene: Scene) -> list[Remark]:
    """A sign is left out where another would have caused it."""
    if not scene.table.has_reward().any():
        return [Remark("empty", "This group was left out, as all its rewards are missing.")]
    if scene.arm_count < 2:
        return []
    totals = outcomes.running_totals(scene)
    dependent = dependence.repeated_ids(scene) + dependence.units_in_several_arms(scene)
    unbalanced = shares.shifting_by_date(scene)
    if not dependent and not totals:
        unbalanced = unbalanced or shares.shifting_by_row(scene) or shares.nearly_even(scene)
    return [
        *([totals] if totals else []),
        *dependent,
        *keys.spelt_in_two_ways(scene),
        *keys.many_left_out(scene),
        *([unbalanced] if unbalanced else []),
        *outcomes.unequal_statuses(scene),
        *outcomes.unequal_gaps(scene),
    ]
