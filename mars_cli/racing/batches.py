"""Cutting a policy's runs into batches, by a rule that never looks at the machine."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from mars_cli.core.bandit import Bandit
from mars_cli.core.families import traits
from mars_cli.core.outcome import SKETCH, Outcome
from mars_cli.core.player import Player, identity
from mars_cli.core.policy import Policy
from mars_cli.core.simulation import loop_memory, play
from mars_cli.core.streams import generator
from mars_cli.plugins import blame, recipe
from mars_cli.racing.experiment.model import Experiment
from mars_cli.workers.job import Progress
from mars_cli.workers.machine import room_for

BUDGET = 250 * 10**6  # bytes for a batch, unless a single run needs more
_SKETCHED = 100 * SKETCH  # points for each round, after which a policy's batches keep no sketch


@dataclass(frozen=True)
class Batch:
    """Some runs of one policy."""

    label: str
    build: Callable[[], Policy]
    bandit: Bandit
    horizon: int
    runs: range
    sketched: bool = False
    recommends: bool = False

    def __call__(self, progress: Progress) -> Outcome:
        player, outcome = self.play(progress)
        # A policy and its trackers refer to each other, and would wait for the garbage collector.
        player.tally.trackers.clear()
        vars(player.policy).clear()
        return outcome

    def play(self, progress: Progress) -> tuple[Player, Outcome]:
        """Return the player as it is after the last round, and the outcome."""
        policy = self.build()
        bandit, runs, horizon = self.bandit, self.runs, self.horizon
        rng = generator(bandit.seed, "policy", identity(policy, horizon), runs.start)

        def advance(pulls: int) -> None:
            progress(pulls / (len(runs) * horizon))

        with blame(self.label, policy):
            player = Player(policy, len(runs), len(bandit.arms), horizon, rng, bandit.sign)
            found = play(player, bandit, runs, horizon, advance, self.sketched, self.recommends)
        return player, found


def _run_memory(experiment: Experiment, label: str) -> int:
    policy = experiment.policies[label]
    with blame(label, policy):
        own = max(int(policy.memory(len(experiment.arms), experiment.horizon)), 0)
    return own + loop_memory(experiment.bandit, experiment.horizon)


def batch_sizes(experiment: Experiment) -> dict[str, int]:
    """Return each policy's runs a batch: as even as can be, and within the budget."""
    sizes = {}
    for label, policy in experiment.policies.items():
        fitting = BUDGET // _run_memory(experiment, label)
        most = max(min(fitting, int(policy.batch_runs)), 1)
        count = math.ceil(experiment.runs / most)
        sizes[label] = math.ceil(experiment.runs / count)
    return sizes


def processes_that_fit(experiment: Experiment) -> int:
    """Return how many batches fit in this machine's memory at once, refusing if none does."""
    return min(
        room_for(
            size * _run_memory(experiment, label),
            f"one run of {label}" if size == 1 else f"a batch of {label}",
            traits(experiment.policies[label]).thrift,
        )
        for label, size in batch_sizes(experiment).items()
    )


def batches(experiment: Experiment, sizes: dict[str, int], sketch: bool = False) -> list[Batch]:
    """Return the batches of each policy in `sizes`, in order."""
    found = []
    for label, size in sizes.items():
        build = recipe(experiment.policies[label], experiment.plugins)
        for number, first in enumerate(range(0, experiment.runs, size)):
            batch = Batch(
                label=label,
                build=build,
                bandit=experiment.bandit,
                horizon=experiment.horizon,
                runs=range(first, min(first + size, experiment.runs)),
                sketched=sketch and number * min(size, SKETCH) < _SKETCHED,
                recommends=experiment.goal == "best-arm",
            )
            found.append(batch)
    return found
