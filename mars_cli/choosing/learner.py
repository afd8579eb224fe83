"""A policy that learns from logged pulls: what `mars next` and `Agent` share."""

import copy
from collections.abc import Sequence

import numpy as np

from mars_cli.choosing.floor import Floor, topped_up
from mars_cli.core.arms import Observed
from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import BuiltIn, traits
from mars_cli.core.player import Player, identity
from mars_cli.core.policy import Policy
from mars_cli.core.streams import generator
from mars_cli.core.windowed import Windowed
from mars_cli.errors import InputError
from mars_cli.lineup import build_policies, check_range, policy_entries, with_delta
from mars_cli.plugins import Plugin, blame


def adviser(spec: str | Policy, delta: str | None, plugins: Sequence[Plugin]) -> tuple[str, Policy]:
    """Return a policy that can learn from a log, and its label."""
    line_up = with_delta(policy_entries(spec, "--policy"), delta)
    [(label, policy)] = build_policies(line_up, plugins, None).items()
    return label, policy


def window_of(policy: Policy) -> int | None:
    return policy.window if isinstance(policy, Windowed) else None


class Learner:
    """A policy whose choices depend on the logged pulls alone.

    What it draws while it learns (MARS's coins) comes from one stream, and so stays the same as
    the log grows. What it draws to decide comes from a stream for this length of log, which
    includes the `skipped` pulls from before a window.
    """

    def __init__(
        self, label: str, policy: Policy, arms: int, seed: int, minimize: bool, skipped: int = 0
    ) -> None:
        self._label = label
        self._policy = policy
        self._seed = seed
        self._key = identity(policy, None)
        self._sign = -1 if minimize else 1
        self._logged = skipped
        self._learning = generator(seed, "learn", self._key)
        with blame(label, policy):
            self._player = Player(policy, 1, arms, None, self._learning, self._sign)

    @property
    def remembered(self) -> int:
        """How many of the latest pulls the policy still counts."""
        return int(self._player.tally.pulls.sum())

    def check(self, rewards: Floats) -> None:
        """Refuse rewards for which the policy is undefined."""
        if traits(self._policy).strict and len(rewards):
            check_range(self._label, self._policy, Bandit((Observed(mean=0, rewards=rewards),)))

    def learn(self, arms: Ints, rewards: Floats, weights: Ints | None = None) -> None:
        if not len(arms):
            return
        self._player.policy.rng = self._learning
        with blame(self._label, self._policy):
            taken = self._player.replay(arms, self._sign * rewards, weights)
        if not taken:
            raise InputError(
                f"{self._label} needs the rewards one by one. For counts, leave out -p."
            )
        self._logged += len(arms) if weights is None else int(weights.sum())

    def choose(self) -> tuple[int, Floats | None]:
        """Return an arm, and any indices behind it, in the rewards' own units and sign."""
        with blame(self._label, self._policy):
            choice, index = self._deciding().explain()
        if index is None:
            return int(choice[0]), None
        return int(choice[0]), self._sign * index[0] + 0.0  # adding 0 turns −0 into 0

    def split(self, count: int, floor: Floor) -> Ints:
        """Return that many independent choices, and then give each arm at least the floor."""
        arms = self._player.policy.arms
        least = floor.choices(count, arms)
        with blame(self._label, self._policy):
            draws = count == 1 or self._deciding().draws()
        if not draws:
            raise InputError(
                f"{self._label} draws nothing, so it would repeat one arm and cannot split "
                "traffic. Choose a policy that draws, such as stratified-thompson."
            )
        player = self._deciding()
        with blame(self._label, self._policy):
            if isinstance(self._policy, BuiltIn):
                choices = player.choose_many(count)[:, 0]
            else:
                choices = np.concatenate([self._spare(player).choose() for _ in range(count)])
        return topped_up(choices, arms, least, generator(self._seed, "floor", self._logged))

    def _deciding(self) -> Player:
        self._player.policy.rng = generator(self._seed, "decide", self._key, self._logged)
        return self._spare(self._player)

    def _spare(self, player: Player) -> Player:
        """Return a player that may be asked. A plugin might change its state when it is."""
        if isinstance(self._policy, BuiltIn):
            return player
        rng = player.policy.rng
        return copy.deepcopy(player, {id(rng): rng})
