"""Softmax, or Boltzmann, exploration (Sutton and Barto 1998, section 2.3)."""

from mars_cli.core.arrays import Floats
from mars_cli.core.formulas import Drawing, Totals
from mars_cli.core.parameters import parameter


class Softmax(Drawing):
    """A draw in proportion to exp(m/temperature)."""

    name = "softmax"
    told = "scale"  # the temperature is in the rewards' units
    temperature: float = parameter(0.1, gt=0)

    def draw(self, arms: Totals, shape: tuple[int, ...]) -> Floats:
        """The largest of these draws is each arm's with just that chance."""
        return self.rng.gumbel(arms.means, self.temperature, shape)
