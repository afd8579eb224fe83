"""`mars next`: the arm to try, from a log alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from mars_cli import limits
from mars_cli.core.arms import Observed
from mars_cli.core.arrays import Floats
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import traits
from mars_cli.core.player import Player, identity
from mars_cli.core.policy import Policy
from mars_cli.core.streams import generator
from mars_cli.data.observations import Observations
from mars_cli.data.options import split_names
from mars_cli.errors import InputError
from mars_cli.experiment.draft import policy_entries, with_delta
from mars_cli.experiment.lineup import check_range
from mars_cli.experiment.load import build_policies
from mars_cli.experiment.plugins import Plugin, blame
from mars_cli.workers.machine import room_for


@dataclass(frozen=True)
class Advice:
    log: Observations
    label: str
    policy: Policy
    choice: int
    index: Floats | None  # in the rewards' own units and sign
    notes: list[str]


def adviser(spec: str | Policy, delta: str | None, plugins: Sequence[Plugin]) -> tuple[str, Policy]:
    line_up = with_delta(policy_entries(spec, "--policy"), delta)
    [(label, policy)] = build_policies(line_up, plugins, None).items()
    return label, policy


def known_arms(typed: str | None) -> list[str]:
    known = [] if typed is None else split_names(typed)
    if typed is not None and not 0 < len(set(known)) == len(known) <= limits.ARMS:
        raise InputError(f"--arms should name 1 to {limits.ARMS:,} arms, once each, as in a,b,c.")
    return known


def advise(label: str, policy: Policy, log: Observations, seed: int, minimize: bool) -> Advice:
    """Return the arm that the policy picks after these pulls.

    What the policy drew while it learned (MARS's coins) comes from one stream, and so stays the
    same as the log grows. What it draws to decide comes from a stream for this length of log.
    """
    key, sign, pulls = identity(policy, None), -1 if minimize else 1, len(log.rewards)
    notes = list(log.notes)
    if pulls:
        pooled = Bandit((Observed.of(log.rewards),), minimize=minimize)
        check_range(label, policy, pooled)
        if pooled.arms[0].binary() and (reason := traits(policy).unsuited(pooled)):
            notes.append(f"{label} {reason}.")
        if caution := traits(policy).log_caution(pooled, pulls):
            notes.append(caution.replace("{}", label))
    with blame(label, policy):
        need = int(policy.memory(len(log.names), pulls))
    room_for(need, label, "Use fewer arms or rows, or a larger delta")
    with blame(label, policy):
        player = Player(policy, 1, len(log.names), None, generator(seed, "learn", key), sign)
        player.replay(log.arms, sign * log.rewards)
        player.policy.rng = generator(seed, "decide", key, pulls)
        choice, index = player.explain()
    index = None if index is None else sign * index[0] + 0.0
    return Advice(log, label, policy, int(choice[0]), index, notes)
