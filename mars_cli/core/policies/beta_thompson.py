"""Thompson sampling with a Beta posterior, for bounded rewards (Agrawal and Goyal 2012)."""

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.units import Bounded


class BetaThompson(Bounded):
    """A draw from Beta(1 + heads, 1 + tails); each reward tosses a coin."""

    name = "beta-thompson"

    def start(self) -> None:
        self._heads = self._table()

    def update(self, arms: Ints, rewards: Floats) -> None:
        self._heads.ravel("F")[self._slots] += self.rng.random(self.runs) < rewards

    def index(self) -> Floats:
        return self.rng.beta(1 + self._heads.T, 1 + (self.pulls - self._heads).T).T
