"""From the flags of `mars next` to a log and a policy that suits it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mars_cli.core.arms import Observed
from mars_cli.core.bandit import Bandit
from mars_cli.core.policies.mars import Mars
from mars_cli.core.policies.rb_sda import RbSda
from mars_cli.core.policy import Policy
from mars_cli.errors import InputError
from mars_cli.execution.machine import room_for
from mars_cli.experiment import limits, lineup
from mars_cli.experiment.data import Observations, read_observations
from mars_cli.experiment.load import build_policies
from mars_cli.experiment.plugins import Plugin
from mars_cli.experiment.reading import Reading, split_names


@dataclass(frozen=True)
class Live:
    log: Observations
    label: str
    policy: Policy
    notes: list[str]


def load_live(
    files: list[str],
    reading: dict[str, Any],
    arms: str | None,
    specs: list[str],
    delta: str | None,
    plugins: list[Path],
    minimize: bool,
) -> Live:
    sources = [Plugin.read(plugin) for plugin in plugins]
    [(label, policy)] = build_policies(specs, "--policy", sources, delta).items()
    if isinstance(policy, RbSda):
        raise InputError("rb-sda plays in stages, which a log does not record. Try -p besa.")
    lineup.check_delta(policy, None)
    known = [] if arms is None else split_names(arms)
    if arms is not None and not 0 < len(set(known)) == len(known) <= limits.ARMS:
        raise InputError(f"--arms should name 1 to {limits.ARMS:,} arms, once each, as in a,b,c.")
    log = read_observations(
        files, Reading.of(reading, "data"), known, "To start a log, name the arms: --arms a,b,c"
    )
    need = policy.memory(len(log.names), len(log.rewards))
    room_for(need, label, "Use fewer arms or rows, or a larger delta")

    notes = list(log.notes)
    if len(log.rewards):
        pooled = Observed.of(log.rewards)
        lineup.check_range(label, policy, Bandit((pooled,)))
        notes += lineup.range_notes({label: policy}, Bandit((pooled,)))
        if pooled.binary() and (reason := lineup.unsuited(policy, Bandit((pooled,)))):
            notes.append(f"{label} {reason}.")
        wins = 1 - pooled.mean if minimize else pooled.mean
        if isinstance(policy, Mars) and pooled.binary() and wins <= 0.25 and len(log.rewards) >= 8:
            notes.append(
                "these are 0/1 rewards that rarely pay, on which MARS can lock onto a wrong arm. "
                "Use -p beta-thompson."
            )
    return Live(log, label, policy, notes)
