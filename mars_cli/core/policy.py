"""The interface that every policy shares, built in or not."""

import dataclasses
from typing import ClassVar, Self

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.core.parameters import Configurable


class BadChoiceError(Exception):
    """What a policy returned names no arm."""


class Policy(Configurable):
    """Plays many independent runs at once. Larger rewards are better, and arms count from 0.

    A subclass sets `name`, declares its parameters as annotated class attributes, and defines
    `index` or `choose`. It may read these, and must not change them:

    - `runs`, `arms`: how many there are; `horizon`: rounds in a run, or None for a log
    - `round`: the rounds played so far
    - `pulls`, `means`: arrays of shape (runs, arms)
    - `rng`: the source of all its randomness
    """

    told: ClassVar[str] = "nothing"  # what it must be given about the rewards
    batch_runs: ClassVar[int] = 1000  # the most runs worth playing at once
    _tie: ClassVar[float] = 0.0  # indices this close are equal

    def start(self) -> None:
        """Set up any state of the policy's own, before the first round."""

    def index(self) -> Floats:
        """Score every arm, shape (runs, arms). An unpulled arm's score is ignored."""
        raise NotImplementedError("a policy must define index() or choose()")

    def choose(self) -> Ints:
        """Return an arm for each run: by default the largest index, with ties broken at random."""
        return self._best(self.scores())

    def update(self, arms: Ints, rewards: Floats) -> None:
        """Learn from one pull in each run, which need not be the one chosen."""

    def memory(self, arms: int, horizon: int) -> int:
        """Estimate the bytes that one run needs, from which batches are sized."""
        return 200 * arms

    @property
    def means(self) -> Floats:
        return self._sums / np.maximum(self.pulls, 1)

    # The rest is for the simulator and the built-in policies. A slot is one arm in one run,
    # numbered arm × runs + run: reducing over a few arms is far faster in that order.

    def begin(
        self, runs: int, arms: int, horizon: int | None, rng: np.random.Generator, sign: int = 1
    ) -> Self:
        """Return a fresh copy, ready for a first round of rewards multiplied by `sign`."""
        given = self.parameters()
        flip = sign < 0 and "low" in given and "high" in given
        flipped = {"low": -given["high"], "high": -given["low"]} if flip else {}
        new = dataclasses.replace(self, **flipped)
        new._begin(runs, arms, horizon, rng)
        new.start()
        return new

    def _begin(self, runs: int, arms: int, horizon: int | None, rng: np.random.Generator) -> None:
        self.runs, self.arms, self.horizon, self.rng = runs, arms, horizon, rng
        self.round = 0
        self.pulls: Ints = np.zeros((runs, arms), np.int64, order="F")
        self._sums = self._table()
        self._run = np.arange(runs)
        self._all_pulled = False

    def observe(self, arms: Ints, rewards: Floats) -> None:
        """Record one pull in each run."""
        self._slots = arms * self.runs + self._run
        rewards = self._measure(rewards)
        np.add.at(self.pulls.ravel("F"), self._slots, 1)
        np.add.at(self._sums.ravel("F"), self._slots, rewards)
        self.round += 1
        self.update(arms, rewards)

    def replay(self, arms: Ints, rewards: Floats) -> None:
        """Record a single run's log of pulls, in order."""
        for arm, reward in zip(arms[:, None], rewards[:, None], strict=True):
            self.observe(arm, reward)

    def scores(self) -> Floats:
        """Return `index`, with +∞ for unpulled arms."""
        with np.errstate(all="ignore"):
            index = np.asarray(self.index(), np.float64)
        if index.shape != self.pulls.shape:
            raise BadChoiceError(f"index() must have shape {self.pulls.shape}, not {index.shape}")
        if not self._all_pulled:
            self._all_pulled = bool(self.pulls.all())
            index = np.where(self.pulls > 0, index, np.inf)
        if np.isnan(index.max()):
            raise BadChoiceError("index() returned NaN")
        return index

    def explain(self) -> tuple[Ints, Floats | None]:
        """Return a choice, and the indices behind it if there are any."""
        if type(self).choose is not Policy.choose:
            return self.choose(), None
        scores = self.scores()
        return self._best(scores), self._as_rewards(scores)

    def _as_rewards(self, index: Floats) -> Floats:
        """Put an index back into the units of the rewards."""
        return index

    def _measure(self, rewards: Floats) -> Floats:
        """Put rewards into the units that the policy works in."""
        return rewards

    def _table(self, fill: float = 0.0) -> Floats:
        """Return a new (runs, arms) array, whose `ravel("F")` is a view by slot."""
        return np.full((self.runs, self.arms), fill, order="F")

    def _best(self, index: Floats) -> Ints:
        return pick(self._leaders(index), self.rng)

    def _leaders(self, index: Floats) -> Bools:
        """Mark the largest index of each run, and any that tie with it."""
        leading: Bools = index >= index.max(axis=1, keepdims=True) - self._tie
        return leading


def pick(allowed: Bools, rng: np.random.Generator) -> Ints:
    """Return a uniformly random true column of each row. Only a row with several draws."""
    choice: Ints = (allowed * np.arange(allowed.shape[1])).max(axis=1)
    if np.count_nonzero(allowed) > len(allowed):
        rows = (allowed.sum(axis=1) > 1).nonzero()[0]
        tied = allowed[rows]
        choice[rows] = (rng.random(tied.shape) + tied).argmax(axis=1)
    return choice
