"""From policies as they were written to policies that are ready to play."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mars_cli import limits
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import traits
from mars_cli.core.parameters import changed
from mars_cli.core.policy import Policy
from mars_cli.entries import Entry, entries
from mars_cli.errors import InputError
from mars_cli.plugins import Plugin, check_policy, registry
from mars_cli.specs import as_name, configure, format_spec, look_up


def policy_entries(section: Any, where: str) -> list[Entry | Policy]:
    """Read a line-up of specs, tables or ready policies."""
    found: list[Entry | Policy] = []
    for item in section if isinstance(section, list) else [section]:
        found += [item] if isinstance(item, Policy) else entries(item, "name", where)
    return found


def with_delta(policies: list[Entry | Policy], delta: str | None) -> list[Entry | Policy]:
    """Apply --delta to every MARS entry, and to a label that spells its delta out."""
    if delta is None or not policies:
        return policies
    found = [_with_delta(entry, delta) for entry in policies]
    if all(new is old for new, old in zip(found, policies, strict=True)):
        raise InputError("--delta sets MARS's delta, but MARS is not playing. Leave it out.")
    return found


def _with_delta(entry: Entry | Policy, delta: str) -> Entry | Policy:
    if not isinstance(entry, Entry) or as_name(entry.name) != "mars":
        return entry
    label = re.sub(r"(?i)(delta\s*=)[^,]*", lambda match: match[1] + delta, entry.label)
    return replace(entry, values=entry.values | {"delta": delta}, label=label)


def build_policies(
    line_up: list[Entry | Policy], plugins: Sequence[Plugin], horizon: int | None
) -> dict[str, Policy]:
    if len(line_up) > limits.POLICIES:
        raise InputError(f"there are over {limits.POLICIES} policies, the limit. Race fewer.")
    kinds, policies = registry(plugins), {}
    for entry in line_up:
        if isinstance(entry, Policy):
            policy = check_policy(entry)
            label = format_spec(policy.name, changed(policy))
        else:
            kind = look_up(kinds, entry.name, "policy", "A plugin's policy needs --plugin FILE.py.")
            policy = check_policy(configure(kind, entry.values, f"{entry.where} {kind.name}"))
            label = entry.label
        if label in policies:
            raise InputError(
                f"two policies are labelled '{label}'. Give one another label, "
                f"as in {policy.name}:label=second."
            )
        traits(policy).check(horizon)
        policies[label] = policy
    return policies


def check_range(label: str, policy: Policy, bandit: Bandit) -> None:
    """Refuse a policy that is undefined for these rewards, or for their coming late."""
    if traits(policy).strict and (reason := traits(policy).unsuited(bandit)):
        raise InputError(f"{label} {reason}. {traits(policy).remedy()}")
