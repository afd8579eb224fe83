"""ε-greedy, with the variants of Sutton and Barto (2018) and of Auer et al. (2002)."""

from functools import partial

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.families import ScaleFree
from mars_cli.core.parameters import changed, parameter
from mars_cli.core.policy import pick


class EpsilonGreedy(ScaleFree):
    """A random arm with probability epsilon, otherwise the largest m."""

    name = "epsilon-greedy"
    epsilon: float = parameter(0.1, ge=0, le=1)
    initial: float | None = None  # an unpulled arm's estimate, in place of a forced first pull
    step: float | None = parameter(None, gt=0, le=1)  # how far an estimate moves to each reward
    decay: float | None = parameter(None, gt=0)  # ε is then min(1, decay/t)

    def __post_init__(self) -> None:
        if self.decay is not None and "epsilon" in changed(self):
            raise ValueError("decay takes the place of epsilon, so give only one of them")
        if self.initial is not None:
            vars(self).update(told="scale")

    def negate(self) -> None:
        if self.initial is not None:
            self.initial = -self.initial

    def start(self) -> None:
        if self.step is not None:
            self._moving = self.tally.table()  # estimates, measured from each arm's first reward
            self.tally.trackers.append(partial(self._move, self.step))

    def _move(self, step: float, slots: Ints, rewards: Floats) -> None:
        moving = self._moving.ravel("F")
        if self.initial is not None:
            new = slots[self.pulls.ravel("F")[slots] == 1]
            moving[new] = self.initial - self.tally.origin.ravel("F")[new]
        moving[slots] += step * (rewards - moving[slots])

    def estimates(self) -> Floats:
        pulled = self.means if self.step is None else self.tally.origin + self._moving
        return np.where(self.pulls > 0, pulled, np.inf if self.initial is None else self.initial)

    def choose(self) -> Ints:
        greedy = pick(self.tally.leaders(self.estimates()), self.rng)
        epsilon = self.epsilon if self.decay is None else self.decay / max(self.round, 1)
        explore = self.rng.random(self.runs) < epsilon
        return np.where(explore, self.rng.integers(self.arms, size=self.runs), greedy)
