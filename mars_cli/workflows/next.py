"""`mars next`: the arm to try, from a log alone."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mars_cli import limits
from mars_cli.core.arms import Observed
from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import traits
from mars_cli.core.player import Player, identity
from mars_cli.core.policy import Policy
from mars_cli.core.streams import generator
from mars_cli.data.observations import Observations
from mars_cli.data.options import split_names
from mars_cli.errors import InputError, listing
from mars_cli.experiment.draft import policy_entries, with_delta
from mars_cli.experiment.lineup import check_range
from mars_cli.experiment.load import build_policies
from mars_cli.experiment.plugins import Plugin, blame
from mars_cli.specs import validate
from mars_cli.stats.sample import Sample
from mars_cli.workers.machine import room_for


@dataclass(frozen=True)
class Advice:
    log: Observations
    label: str
    policy: Policy
    choice: int
    index: Floats | None  # in the rewards' own units and sign
    notes: list[str]
    choices: Ints | None = None  # for --count


def adviser(spec: str | Policy, delta: str | None, plugins: Sequence[Plugin]) -> tuple[str, Policy]:
    line_up = with_delta(policy_entries(spec, "--policy"), delta)
    [(label, policy)] = build_policies(line_up, plugins, None).items()
    return label, policy


def known_arms(typed: str | None) -> list[str]:
    known = [] if typed is None else split_names(typed)
    if typed is not None and not 0 < len(set(known)) == len(known) <= limits.ARMS:
        raise InputError(f"--arms should name 1 to {limits.ARMS:,} arms, once each, as in a,b,c.")
    return known


class Learner:
    """A policy that learns from logged pulls, and whose choices depend on those alone.

    What it draws while it learns (MARS's coins) comes from one stream, and so stays the same as
    the log grows. What it draws to decide comes from a stream for this length of log.
    """

    def __init__(self, label: str, policy: Policy, arms: int, seed: int, minimize: bool) -> None:
        self._label, self._policy, self._seed = label, policy, seed
        self._key, self._sign = identity(policy, None), -1 if minimize else 1
        self._learning = generator(seed, "learn", self._key)
        with blame(label, policy):
            self._player = Player(policy, 1, arms, None, self._learning, self._sign)

    def check(self, rewards: Floats) -> None:
        """Refuse rewards for which the policy is undefined."""
        if traits(self._policy).strict and len(rewards):
            check_range(self._label, self._policy, Bandit((Observed(mean=0, rewards=rewards),)))

    def learn(self, arms: Ints, rewards: Floats, weights: Ints | None = None) -> None:
        self._player.policy.rng = self._learning
        with blame(self._label, self._policy):
            taken = not len(arms) or self._player.replay(arms, self._sign * rewards, weights)
        if not taken:
            raise InputError(
                f"{self._label} needs the rewards one by one. For counts, use -p beta-thompson."
            )

    def choose(self) -> tuple[int, Floats | None]:
        """Return an arm, and any indices behind it, in the rewards' own units and sign."""
        with blame(self._label, self._policy):
            choice, index = self._deciding().explain()
        return int(choice[0]), None if index is None else self._sign * index[0] + 0.0

    def split(self, count: int, suggestion: str = "beta-thompson or student-thompson") -> Ints:
        """Return that many independent choices."""
        count = validate(count, int, "the count", ge=1, le=limits.CHOICES)
        with blame(self._label, self._policy):
            draws = count == 1 or self._deciding().draws()
            player = self._deciding()
            choices = [self._spare(player).explain()[0] for _ in range(count if draws else 0)]
        if not draws:
            raise InputError(
                f"{self._label} draws nothing, so it would repeat one arm {count:,} times. Choose "
                f"a policy that draws: {suggestion}."
            )
        return np.concatenate(choices)

    def _deciding(self) -> Player:
        policy = self._player.policy
        policy.rng = generator(self._seed, "decide", self._key, policy.round)
        return self._spare(self._player)

    def _spare(self, player: Player) -> Player:
        """Return a player that may be asked. A plugin might change its state when it is."""
        rng = player.policy.rng
        return (
            player
            if traits(self._policy) is self._policy
            else copy.deepcopy(player, {id(rng): rng})
        )


def advise(
    label: str,
    policy: Policy,
    log: Observations,
    seed: int,
    minimize: bool,
    count: int | None = None,
) -> Advice:
    """Return the arm that the policy picks after these pulls, or that many picks."""
    notes, binary = list(log.notes), Sample(log.rewards).binary
    if len(log.rewards):
        every = Sample(log.rewards, log.weights)
        pooled = Bandit(
            (
                Observed(
                    mean=float(np.average(log.rewards, weights=log.weights)), rewards=log.rewards
                ),
            ),
            minimize=minimize,
        )
        if binary and (reason := traits(policy).unsuited(pooled)):
            notes.append(f"{label} {reason}.")
        if caution := traits(policy).log_caution(pooled, every.count):
            notes.append(caution.replace("{}", label))
    with blame(label, policy):
        need = int(policy.memory(len(log.names), len(log.rewards)))
    room_for(need, label, "Use fewer arms or rows, or a larger delta")
    learner = Learner(label, policy, len(log.names), seed, minimize)
    learner.check(log.rewards)
    learner.learn(log.arms, log.rewards, log.weights)
    choice, index = learner.choose()
    if count is None:
        return Advice(log, label, policy, choice, index, notes)
    choices = learner.split(count, "-p beta-thompson" if binary else "-p student-thompson")
    if index is not None and 0 < (new := np.isinf(index)).sum() < len(new) and count > 1:
        first = listing(name for name, is_new in zip(log.names, new, strict=True) if is_new)
        notes.append(f"every choice goes to {first}, for lack of rewards. Get a few first.")
    return Advice(log, label, policy, choice, index, notes, choices)
