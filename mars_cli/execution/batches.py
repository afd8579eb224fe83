"""Cutting a policy's runs into batches, by a rule that never looks at the machine."""

from collections.abc import Callable
from dataclasses import dataclass

from mars_cli.core.bandit import Bandit
from mars_cli.core.policies.mars import Mars
from mars_cli.core.policy import Policy
from mars_cli.core.simulation import Arrays, loop_memory, play
from mars_cli.core.streams import generator
from mars_cli.execution.job import Progress
from mars_cli.execution.machine import room_for
from mars_cli.experiment.model import Experiment
from mars_cli.experiment.plugins import blame, recipe

BUDGET = 250 * 10**6  # bytes for a batch, unless a single run needs more


@dataclass(frozen=True)
class Batch:
    """Some runs of one policy."""

    label: str
    build: Callable[[], Policy]
    bandit: Bandit
    horizon: int
    runs: range

    def __call__(self, progress: Progress) -> Arrays:
        policy, bandit, pulls = self.build(), self.bandit, len(self.runs) * self.horizon
        rng = generator(bandit.seed, "policy", identity(policy, self.horizon), self.runs.start)
        with blame(self.label, policy):
            policy = policy.begin(len(self.runs), len(bandit.arms), self.horizon, rng, bandit.sign)
            return play(policy, bandit, self.runs, self.horizon, lambda n: progress(n / pulls))


def identity(policy: Policy, horizon: int | None) -> object:
    """Return what keys a policy's randomness: its name and resolved parameters."""
    values = policy.parameters()
    if isinstance(policy, Mars):
        values["delta"] = 1 / policy.size(horizon)
    return policy.name, sorted((k, v if isinstance(v, str) else v + 0.0) for k, v in values.items())


def _run_memory(experiment: Experiment, label: str) -> int:
    policy, arms = experiment.policies[label], len(experiment.arms)
    with blame(label, policy):
        return int(policy.memory(arms, experiment.horizon)) + loop_memory(arms)


def batch_sizes(experiment: Experiment) -> dict[str, int]:
    """Return each policy's runs a batch: as even as can be, and within the budget."""
    sizes = {}
    for label, policy in experiment.policies.items():
        most = max(min(BUDGET // _run_memory(experiment, label), policy.batch_runs), 1)
        count = -(-experiment.runs // most)
        sizes[label] = -(-experiment.runs // count)
    return sizes


def processes_that_fit(experiment: Experiment) -> int:
    """Return how many batches fit in this machine's memory at once, refusing if none does."""
    return min(
        room_for(
            size * _run_memory(experiment, label),
            f"one run of {label}" if size == 1 else f"a batch of {label}",
            "Use fewer arms or a larger delta"
            if isinstance(experiment.policies[label], Mars)
            else "Lower the horizon or use fewer arms",
        )
        for label, size in batch_sizes(experiment).items()
    )


def batches(experiment: Experiment, sizes: dict[str, int]) -> list[Batch]:
    runs = range(experiment.runs)
    builds = {label: recipe(experiment.policies[label], experiment.plugins) for label in sizes}
    return [
        Batch(label, builds[label], experiment.bandit, experiment.horizon, runs[at : at + size])
        for label, size in sizes.items()
        for at in runs[::size]
    ]
