"""Thompson sampling with a Beta posterior, for bounded rewards (Agrawal and Goyal 2012)."""

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.families import Ranged


class BetaThompson(Ranged):
    """A draw from Beta(1 + heads, 1 + tails); each reward tosses a coin."""

    name = "beta-thompson"
    strict = True

    def start(self) -> None:
        self._heads = self.tally.table()

    def update(self, arms: Ints, rewards: Floats) -> None:
        self._heads.ravel("F")[self.tally.slots] += self.rng.random(self.runs) < rewards

    def index(self) -> Floats:
        return self.rng.beta(1 + self._heads.T, 1 + (self.pulls - self._heads).T).T
