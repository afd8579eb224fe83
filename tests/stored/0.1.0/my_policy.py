import numpy as np

from mars_cli import Policy


class Moss(Policy):
    """MOSS, in its anytime form: an arm with its share of the pulls gets no bonus."""

    name = "moss"
    told = "scale"
    variance: float = 1.0

    def index(self):
        shortfall = np.log(np.maximum(self.round / (self.arms * self.pulls), 1))
        return self.means + np.sqrt(2 * self.variance * shortfall / self.pulls)
