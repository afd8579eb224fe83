"""From a preset or a file, and the flags that override it, to an experiment."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mars_cli.core.arms import DISTRIBUTIONS, Distribution, Observed
from mars_cli.core.bandit import Bandit
from mars_cli.core.policies import POLICIES
from mars_cli.core.policies.mars import Mars
from mars_cli.core.policy import Policy
from mars_cli.errors import InputError, listing
from mars_cli.experiment import limits, lineup
from mars_cli.experiment.data import Observations, read_observations
from mars_cli.experiment.document import SECTIONS, Settings, entries, locate, read_document
from mars_cli.experiment.model import Experiment
from mars_cli.experiment.plugins import Plugin, registry
from mars_cli.experiment.reading import Reading
from mars_cli.experiment.specs import by_key, configure, format_spec, look_up


def load(
    source: str | Path | None,
    settings: Mapping[str, Any],
    *,
    arms: Sequence[str] = (),
    data: Sequence[str] | Observations = (),
    reading: Mapping[str, Any] | None = None,
    policies: Sequence[str | Policy] = (),
    delta: str | None = None,
    plugins: Sequence[str | Path] = (),
    keep: int | None = None,
) -> Experiment:
    """Build an experiment. A setting of None overrides nothing; `keep` cuts the line-up short."""
    if arms and data:
        raise InputError("--arm and --data both give the arms. Use one of them.")
    path = locate("uniform" if source is None else source)
    document, where = read_document(path), "the experiment" if source is None else str(source)
    if arms or data:
        document.pop("description", None)
        if source is None:
            del document["policies"]
    given = {key: value for key, value in settings.items() if value is not None}
    top = {key: value for key, value in document.items() if key not in SECTIONS}
    values = configure(Settings, top | given, where)

    observed = _observations(document, path, data, dict(reading or {})) if not arms else None
    if observed:
        chosen = {name: Observed.of(rewards) for name, rewards in observed.by_arm().items()}
        labels, distributions = tuple(chosen), tuple[Distribution, ...](chosen.values())
    else:
        if reading:
            flag = next(iter(reading)).replace("_", "-")
            raise InputError(f"--{flag} says how to read a data file. Give one with --data.")
        section = list(arms) or document.get("arms", [])
        labels, distributions = _arms(section, "--arm" if arms else f"{where}: arms")
    bandit = Bandit(distributions, values.seed, values.scale, values.shift, values.minimize)

    sources = tuple(Plugin.read(plugin) for plugin in plugins)
    section = list(policies) or document.get("policies") or lineup.fair(bandit)
    place = "--policy" if policies else f"{where}: policies"
    line_up = build_policies(section, place, sources, delta, keep)
    for label, policy in line_up.items():
        lineup.check_range(label, policy, bandit)
        lineup.check_delta(policy, values.horizon)
    files = observed.sources if observed else ()
    return Experiment(
        values.description or (f"Rewards resampled from {listing(files, 3)}" if files else ""),
        labels,
        line_up,
        values.horizon,
        values.runs,
        bandit,
        sources,
        (str(path), *files),
        observed.notes if observed else (),
    )


def with_every_policy(experiment: Experiment) -> Experiment:
    """Add each built-in policy that is not in the line-up and suits the arms."""
    policies, notes = dict(experiment.policies), list(experiment.notes)
    present = {*policies, *(policy.name for policy in policies.values())}
    for name, kind in POLICIES.items():
        if name in present:
            continue
        if reason := lineup.unsuited(kind(), experiment.bandit):
            notes.append(f"left out {name}: it {reason}.")
        else:
            policies[name] = kind()
    return dataclasses.replace(experiment, policies=policies, notes=tuple(notes))


def build_policies(
    section: Any, where: str, plugins: Sequence[Plugin], delta: str | None, keep: int | None = None
) -> dict[str, Policy]:
    """Build a line-up, by label, from specs, tables or ready policies."""
    kinds, found = registry(plugins), []
    for item in section if isinstance(section, list) else [section]:
        if isinstance(item, Policy):
            changed = {
                field.name: value
                for field in dataclasses.fields(item)
                if (value := getattr(item, field.name)) != field.default
            }
            found.append(
                (type(item), by_key(changed.items(), where), format_spec(item.name, changed))
            )
            continue
        for name, values, spec in entries(item, "name", where):
            if keep is None or len(found) < keep:
                tip = "A plugin's policy needs --plugin FILE.py."
                found.append((look_up(kinds, name, "policy", tip), values, spec))
    if len(found) > limits.POLICIES:
        raise InputError(f"there are over {limits.POLICIES} policies, the limit. Race fewer.")
    if delta is not None and keep != 0 and not any(issubclass(kind, Mars) for kind, *_ in found):
        raise InputError("--delta sets MARS's delta, but MARS is not playing. Leave it out.")

    line_up: dict[str, Policy] = {}
    for kind, values, spec in found:
        label = _label(values.pop("label", spec), where)
        if delta is not None and issubclass(kind, Mars):
            values["delta"] = delta
            label = re.sub(r"(?i)(delta\s*=)[^,]*", lambda match: match[1] + delta, label)
        if label in line_up:
            raise InputError(
                f"{where}: two policies are labelled '{label}'. Give one another label, "
                f"as in {kind.name}:label=second."
            )
        line_up[label] = configure(kind, values, f"{where} {kind.name}")
    return line_up


def _arms(section: Any, where: str) -> tuple[tuple[str, ...], tuple[Distribution, ...]]:
    arms: dict[str, Distribution] = {}
    for number, (name, values, _) in enumerate(entries(section, "distribution", where), 1):
        if number > limits.ARMS:
            raise InputError(f"{where}: there are over {limits.ARMS:,}, the limit. Use fewer.")
        label = _label(values.pop("label", number), where)
        if label in arms:
            raise InputError(f"{where}: two arms are labelled '{label}'. Give each its own label.")
        kind = look_up(DISTRIBUTIONS, name, "distribution")
        arms[label] = configure(kind, values, f"{where} {kind.name} (arm {label})")
    if not arms:
        raise InputError(f"{where}: there are none. Add [[arms]] or [data], or use --arm.")
    return tuple(arms), tuple(arms.values())


def _label(value: object, where: str) -> str:
    if not isinstance(value, str | int | float) or not str(value).strip():
        raise InputError(f"{where}: the label {value!r} should be text that is not empty.")
    return str(value)


def _observations(
    document: dict[str, Any], path: Path, data: Sequence[str] | Observations, flags: dict[str, Any]
) -> Observations | None:
    if isinstance(data, Observations):
        return data
    table = document.get("data")
    if table is None and not data:
        return None
    if table is not None and ("arms" in document or not isinstance(table, dict)):
        raise InputError(f"{path}: give either [[arms]] tables or one [data] table.")
    values = by_key((table or {}).items(), f"{path}: data")
    files = values.pop("path", None)
    if not data:
        files = files if isinstance(files, list) else [files]
        if not files or not all(isinstance(file, str) for file in files):
            raise InputError(f'{path}: [data] needs a path, as in path = "rewards.csv".')
        data = [str(path.parent / file) for file in files]
    return read_observations(data, Reading.of(values | flags, f"{path}: data" if table else "data"))
