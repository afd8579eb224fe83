"""Non-parametric Thompson sampling (Riou and Honda 2020)."""

from mars_cli.core.arrays import Floats
from mars_cli.core.families import Ranged
from mars_cli.core.trackers.history import Ends, history_memory


class Npts(Ranged):
    """The mean of the rewards and one high, under Dirichlet(1, …, 1) weights."""

    name = "npts"
    batch_runs = 125

    def memory(self, arms: int, horizon: int) -> int:
        return super().memory(arms, horizon) + history_memory(arms, horizon) + 40 * horizon

    def start(self) -> None:
        self._ends = Ends(self)

    def index(self) -> Floats:
        # The weights are exponential draws over their sum, and k of those add up to a Gamma(k).
        highs, others = self._ends.highs, self._ends.others
        top = self.rng.standard_gamma(highs + 1)
        total = top + self.rng.standard_gamma(self.pulls.ravel("F") - highs - others.length)
        rewards = others.joined()
        weights = self.rng.standard_exponential(len(rewards))
        means: Floats = (top + others.sums(weights * rewards)) / (total + others.sums(weights))
        return means.reshape(self.arms, self.runs).T
