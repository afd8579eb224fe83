"""The simulation loop: one policy plays a batch of runs at once."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.core.bandit import Bandit
from mars_cli.core.environment import AHEAD, Environment, Watch
from mars_cli.core.loops.periods import SHORTEST_PERIOD, Periods
from mars_cli.core.loops.rounds import Game, Rounds
from mars_cli.core.loops.streaks import Streaks
from mars_cli.core.outcome import Curves, Outcome
from mars_cli.core.player import Player
from mars_cli.core.streaking import Periodic, Streaking


def loop_memory(bandit: Bandit, horizon: int) -> int:
    """Return the bytes that the loop itself needs for each run."""
    waiting = min(bandit.update_every, horizon) if bandit.late else 0
    return 8 * (8 * AHEAD + len(bandit.arms) * (2 * AHEAD + 8) + 2 * waiting)


def play(
    player: Player,
    bandit: Bandit,
    runs: range,
    horizon: int,
    advance: Callable[[int], None],
    sketched: bool = False,
    recommends: bool = False,
    watch: Watch | None = None,
) -> Outcome:
    """Play `runs`, telling `advance` of the pulls as they are made."""
    eras = {start: era for start, era in bandit.eras().items() if start < horizon}
    halfway = (max(eras) + horizon) // 2  # through the last era
    environment = Environment(eras.pop(0), runs, watch)
    curves = Curves(environment, horizon, sketched)
    loop = _fastest(Game(player, environment, curves, advance, horizon, bandit.update_every))

    for start, stop in pairwise(sorted({0, *eras, halfway, horizon})):
        if start in eras:
            environment.change(eras[start])
        if start == halfway:
            halfway_pulls = environment.pulls.copy()
        loop.play(start, stop)

    errors = None
    if recommends:
        loop.deliver()
        recommended = environment.slots(player.recommend())
        errors = (environment.gaps.take(recommended) > 0).astype(np.float64)
    wrong = _wrong_endings(environment.pulls - halfway_pulls, environment.gaps > 0)
    return Outcome(
        regret=environment.regret(),
        wrong=wrong,
        pulls=environment.pulls.sum(axis=1).astype(np.float64),
        mean=curves.mean,
        squares=curves.squares,
        best=np.array(environment.best_pulls(), np.float64),
        sketch=curves.sketch,
        reward_mean=curves.reward_mean,
        reward_squares=curves.reward_squares,
        on_best=curves.on_best,
        errors=errors,
    )


def _fastest(game: Game) -> Rounds | Streaks | Periods:
    """Return the fastest way in which this policy can play."""
    policy = game.player.policy
    if isinstance(policy, Streaking) and game.period == 1:
        return Streaks(game, policy)
    if isinstance(policy, Periodic) and game.period >= SHORTEST_PERIOD and not policy.forgets():
        return Periods(game, policy)
    return Rounds(game)


def _wrong_endings(pulls: Ints, worse: Bools) -> Floats:
    """Count the runs whose most pulled arm is a worse one. A tie counts by its chance."""
    most = pulls == pulls.max(axis=0)
    chance = (most & worse).sum(axis=0) / most.sum(axis=0)
    return np.array(chance.sum())
