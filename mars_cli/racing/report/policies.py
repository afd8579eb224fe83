"""The report of `mars policies`."""

import dataclasses

from mars_cli.core.parameters import Configurable
from mars_cli.output.page import Aside, Grid, OutputRow, Report
from mars_cli.plugins import Plugin, distributions, name_notes, registry
from mars_cli.specs import format_spec


def policies_report(plugins: list[Plugin]) -> Report:
    kinds, laws = registry(plugins), distributions(plugins)
    policies = [_row("policy", name, kind, kind.told) for name, kind in kinds.items()]
    arms = [_row("distribution", name, kind, None) for name, kind in laws.items()]
    view: list[str | Grid] = [
        Grid(
            ["policy", "told", "~rule and parameters"],
            [[row["name"], row["told"], _described(row)] for row in policies],
        ),
        Aside("An arm has T rewards, with mean m and squared deviations Q, after t rounds."),
        Grid(
            ["distribution", "~reward and parameters"],
            [[row["name"], _described(row)] for row in arms],
        ),
        Aside(
            "Write them as -p phe:a=2.1 and --arm gaussian:mean=1,sd=2. Those in [] are optional."
        ),
    ]
    return Report(policies + arms, {}, view, notes=name_notes(plugins))


def _described(row: OutputRow) -> str:
    takes = f"Takes {row['parameters']}" if row["parameters"] else ""
    return f"{row['description']} {takes}".strip()


def _spelled(name: str, default: object) -> str:
    if default is dataclasses.MISSING:
        return name
    if default is None:
        return f"[{name}]"
    return format_spec("", {name: default}).removeprefix(":")


def _row(noun: str, name: str, kind: type[Configurable], told: str | None) -> OutputRow:
    fields = sorted(dataclasses.fields(kind), key=lambda field: field.default is None)
    parameters = " ".join(_spelled(field.name, field.default) for field in fields)
    summary = (kind.__doc__ or "").strip().partition("\n")[0]
    return {
        "kind": noun,
        "name": name,
        "parameters": parameters,
        "told": told,
        "description": summary,
    }
