"""The simulation loop: one policy plays a batch of runs at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.bandit import Bandit, Rewards
from mars_cli.core.player import Player

CURVE_POINTS = 1000
SKETCH = 25  # quantiles, at levels (i + ½)/25, among which are 10% and 90%
_AHEAD = 32  # rounds between top-ups of the rewards drawn in advance


class Outcome(NamedTuple):
    """What a batch of runs came to."""

    regret: Floats  # each run's
    wrong: Floats  # the number of runs that ended on a wrong arm
    pulls: Floats  # each arm's, over the runs
    mean: Floats  # of regret over the runs, at each of `curve_rounds`
    squares: Floats  # summed about that mean
    best: Floats  # the pulls of a best arm, over the runs
    sketch: Floats  # at each of those rounds, SKETCH quantiles of regret, or every run's, or none


def curve_rounds(horizon: int) -> Ints:
    """Return at most CURVE_POINTS evenly spaced rounds, and always the last."""
    step = -(-horizon // CURVE_POINTS)
    return np.append(np.arange(step, horizon, step), horizon)


def loop_memory(arms: int) -> int:
    """Return the bytes that the loop itself needs for each run."""
    return 8 * (8 * _AHEAD + arms * (2 * _AHEAD + 8))


class _Machine:
    """Pays out rewards from a ring for each arm and run, which is refilled in bulk."""

    def __init__(self, bandit: Bandit, runs: range) -> None:
        self._rewards = Rewards(bandit, runs)
        self._run = np.arange(len(runs))
        self.pulls = np.zeros((len(bandit.arms), len(runs)), np.int64)
        self._drawn = np.zeros_like(self.pulls)
        self._ring = np.empty((*self.pulls.shape, 2, _AHEAD))
        self._order = bandit.lots("order", runs).argsort(axis=0) if bandit.shuffle else None

    def top_up(self) -> None:
        """Make sure that any arm can be pulled _AHEAD more times."""
        low = self._drawn - self.pulls < _AHEAD
        for arm in np.flatnonzero(low.any(axis=1)).tolist():
            rows = np.flatnonzero(low[arm])
            drawn = self._drawn[arm, rows]
            rewards = self._rewards.draw(arm, drawn[:, None] + np.arange(_AHEAD), rows)
            self._ring[arm, rows, drawn // _AHEAD % 2] = self._rewards.bandit.sign * rewards
        self._drawn += _AHEAD * low

    def pull(self, arms: Ints) -> Floats:
        if self._order is not None:
            arms = self._order[arms, self._run]
        slots = arms * len(arms) + self._run
        earlier = self.pulls.ravel()[slots]
        self.pulls.ravel()[slots] = earlier + 1
        places: Ints = slots * (2 * _AHEAD) + (earlier & (2 * _AHEAD - 1))
        return self._ring.take(places)


def play(
    player: Player,
    bandit: Bandit,
    runs: range,
    horizon: int,
    advance: Callable[[int], None],
    sketched: bool = False,
) -> Outcome:
    """Play `runs`, telling `advance` of the pulls as they are made."""
    machine = _Machine(bandit, runs)
    gaps = bandit.run_gaps(runs) if bandit.random else bandit.gaps()
    marks = curve_rounds(horizon).tolist()
    mean, squares = np.empty((2, len(marks)))
    first_half, mark = machine.pulls.copy(), 0
    sketch = np.empty((len(marks), min(len(runs), SKETCH) if sketched else 0))
    ranks = np.arange(len(runs))
    kept = (np.arange(SKETCH) + 0.5) / SKETCH * ranks[-1] if len(runs) > SKETCH else ranks

    for played in range(horizon):
        if played % _AHEAD == 0:
            machine.top_up()
            advance(len(runs) * min(_AHEAD, horizon - played))
        if played == horizon // 2:
            first_half = machine.pulls.copy()
        arms = player.choose()
        player.observe(arms, machine.pull(arms))
        if played + 1 == marks[mark]:
            regret = np.einsum("ar,ar->r" if gaps.ndim > 1 else "a,ar->r", gaps, machine.pulls)
            mean[mark] = centre = np.add.reduce(regret) / len(runs)
            squares[mark] = np.add.reduce(np.square(regret - centre))
            if sketched:
                sketch[mark] = np.interp(kept, ranks, np.sort(regret))
            mark += 1

    second_half, best = machine.pulls - first_half, gaps.reshape(len(gaps), -1) == 0
    wrong = (second_half * best).max(axis=0) < second_half.max(axis=0)
    pulls = machine.pulls.sum(axis=1).astype(np.float64)
    wrongs, bests = (np.array(count.sum(), np.float64) for count in (wrong, machine.pulls * best))
    return Outcome(regret, wrongs, pulls, mean, squares, bests, sketch)
