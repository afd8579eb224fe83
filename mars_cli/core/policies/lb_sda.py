"""Last-block sub-sampling duels (Baudry, Kaufmann and Maillard 2020)."""

from mars_cli.core.arrays import Ints
from mars_cli.core.policies.rb_sda import RbSda


class LbSda(RbSda):
    """Each arm duels the most pulled arm's latest rewards."""

    name = "lb-sda"

    def block_starts(self, spare: Ints) -> Ints:
        return spare
