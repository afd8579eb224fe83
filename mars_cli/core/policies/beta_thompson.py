"""Thompson sampling with a Beta posterior, for bounded rewards (Agrawal and Goyal 2012)."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.families import Ranged
from mars_cli.core.streaking import Drawing, Streak, running
from mars_cli.core.trackers.window import Window
from mars_cli.core.windowed import Windowed


class BetaThompson(Windowed, Ranged, Drawing):
    """A draw from Beta(1 + heads, 1 + tails); each reward tosses a coin."""

    name = "beta-thompson"
    strict = True

    def start(self) -> None:
        super().start()
        self._heads = self.tally.table()
        length = self.sliding(self.horizon)
        self._recent_heads = Window(self._heads, length) if length else None

    def update(self, arms: Ints, rewards: Floats) -> None:
        heads = self.rng.random(self.runs) < rewards
        self._heads.ravel("F")[self.tally.slots] += heads
        if self._recent_heads is not None:
            self._recent_heads.slide(self.tally.slots, heads)

    def absorb(self, arms: Ints, rewards: Floats) -> bool:
        heads = self.rng.random(len(arms)) < self.tally.record(arms, rewards)
        np.add.at(self._heads.ravel("F"), arms, heads * 1.0)
        return True

    def absorb_counts(self, arms: Ints, rewards: Floats, weights: Ints) -> bool:
        heads = self.rng.binomial(weights, self.tally.record(arms, rewards, weights))
        np.add.at(self._heads[0], arms, heads)
        return True

    def index(self) -> Floats:
        return self.rng.beta(1 + self._heads.T, 1 + (self.pulls - self._heads).T).T

    def draw(self, slots: Ints, shape: tuple[int, ...]) -> Floats:
        heads = self._heads.ravel("F")[slots]
        tails = self.pulls.ravel("F")[slots] - heads
        return self.rng.beta(1 + heads, 1 + tails, shape)

    def follow(self, streak: Streak) -> Ints:
        tosses = self.rng.random(streak.rewards.shape) < streak.rewards
        heads = running(self._heads.ravel("F")[streak.slots], tosses)
        own = self.rng.beta(1 + heads, 1 + streak.pulls - heads)
        arms = streak.outdraw(own, self.draw)
        self._heads.ravel("F")[streak.slots] = streak.last(heads)
        return arms
