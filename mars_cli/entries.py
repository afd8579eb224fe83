"""Arms and policies as users write them: in specs, or in TOML tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mars_cli.errors import InputError
from mars_cli.specs import as_name, by_key, format_spec, parse_spec


@dataclass(frozen=True)
class Entry:
    """An arm or a policy, as it was written."""

    name: str
    values: dict[str, Any]
    label: str  # empty for an arm that goes by its number
    where: str


def entries(section: Any, kind: str, where: str) -> Iterator[Entry]:
    """Yield each arm or policy, from specs or tables.

    `kind` is the key that holds the name. The lists in a table are zipped.
    """
    for item in section if isinstance(section, list) else [section]:
        for name, values, spec in _expanded(item, kind, where):
            label = spec if kind == "name" else ""
            if "label" in values:
                label = _label(values.pop("label"), where)
            yield Entry(name, values, label, where)


def _expanded(item: Any, kind: str, where: str) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Yield the name, the values and the spec of each thing that a spec or a table stands for."""
    if isinstance(item, str):
        name, values = parse_spec(item)
        yield name, values, item.strip()
        return
    if not isinstance(item, dict):
        raise InputError(f"{where}: {item!r} should be a table, with a '{kind}' key.")
    table = by_key(item.items(), where)
    if kind not in table:
        raise InputError(f"{where}: a table has no '{kind}' key, only: {', '.join(table)}.")
    lengths = {key: len(value) for key, value in table.items() if isinstance(value, list)}
    if len(set(lengths.values())) > 1 or 0 in lengths.values():
        found = ", ".join(f"{key} has {length}" for key, length in lengths.items())
        raise InputError(f"{where}: a table's lists need one length above 0, but {found}.")
    for at in range(max(lengths.values(), default=1)):
        values = {key: value[at] if key in lengths else value for key, value in table.items()}
        name = as_name(str(values.pop(kind)))
        yield name, values, format_spec(name, values)


def _label(given: Any, where: str) -> str:
    if not isinstance(given, str | int | float) or not str(given).strip():
        raise InputError(f"{where}: the label {given!r} should be text that is not empty.")
    return str(given)
