import numpy as np

from mars_cli import Policy


class UcbPlus(Policy):
    """UCB1 with ln(t/T) for ln t, so that an arm with most of the pulls gets little bonus."""

    name = "ucb-plus"
    told = "scale"
    variance: float = 1.0

    def index(self):
        level = np.log(self.round / self.pulls)
        return self.means + np.sqrt(2 * self.variance * level / self.pulls)
