import numpy as np

from mars_cli import Duels, History, Policy


class Dirichlet(Policy):
    """An arm duels the leader with a random mean of its rewards and one optimistic reward."""

    name = "dirichlet"
    told = "range"
    bonus: float = 1.0

    def start(self):
        self.history, self.duels = History(self), Duels(self)

    def choose(self):
        return self.duels.choose(self.duel)

    def duel(self, runs, leaders):
        rewards, sums = self.history.rewards(), self.history.sums
        weights, extra = (self.rng.exponential(size=n) for n in (len(rewards), self.pulls.shape))
        draws = (sums(weights * rewards) + extra * self.bonus) / (sums(weights) + extra)
        return np.maximum(draws, self.means)[runs] >= self.means[runs, leaders][:, None]
