"""The TOML form of an experiment."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mars_cli.core.parameters import LARGEST, Configurable, parameter
from mars_cli.errors import InputError, unknown
from mars_cli.experiment import limits
from mars_cli.experiment.model import FORMAT
from mars_cli.experiment.presets import preset_names, preset_path
from mars_cli.experiment.specs import as_name, by_key, format_spec, parse_spec
from mars_cli.files import read_bytes


class Settings(Configurable):
    """The values at the top of an experiment file."""

    format: int = parameter(FORMAT, ge=1)
    description: str = ""
    horizon: int = parameter(2000, ge=1)
    runs: int = parameter(2000, ge=1)
    seed: int = parameter(0, ge=0, lt=2**63)
    scale: float = parameter(1.0, gt=0)
    shift: float = 0.0
    minimize: bool = False

    def __post_init__(self) -> None:
        if self.scale < 1 / LARGEST:
            raise ValueError(f"scale should be at least {1 / LARGEST:g}, or its square vanishes")
        for key, value, limit in (
            ("horizon", self.horizon, limits.HORIZON),
            ("runs", self.runs, limits.RUNS),
        ):
            if value > limit:
                raise ValueError(
                    f"{key} = {value:,} is over the limit of {limit:,}: that would be "
                    f"{self.horizon * self.runs:.3g} pulls a policy. Lower --{key}"
                )


SECTIONS = ("arms", "data", "policies")


def locate(source: str | Path) -> Path:
    """Return the file meant by a preset's name or a path. A preset's name wins."""
    path = Path(source)
    if isinstance(source, str) and as_name(source) in preset_names():
        return preset_path(source)
    return path if path.suffix or len(path.parts) > 1 or path.exists() else preset_path(str(source))


def read_document(path: Path) -> dict[str, Any]:
    """Read an experiment file, with its keys in their standard spelling."""
    try:
        parsed = tomllib.loads(read_bytes(path, limits.TEXT_BYTES).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        tip = "Mend that line; text and fractions need quotes"
        if path.suffix.lower() != ".toml":
            tip = "For a file of rewards, use --data"
        raise InputError(f"{path} is not valid TOML: {error}. {tip}.") from None
    document = by_key(parsed.items(), str(path))
    if isinstance(version := document.get("format"), int) and version > FORMAT:
        raise InputError(f"{path} has format {version}, from a later release. Upgrade mars.")
    known = [*Settings().parameters(), *SECTIONS]
    for key in document.keys() - known:
        raise InputError(f"{path}: {unknown('key', key, known)}")
    return document


def entries(section: Any, kind: str, where: str) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Yield the name, values and spec of each arm or policy, from specs or tables.

    `kind` is the key that holds the name. The lists in a table are zipped.
    """
    for item in section if isinstance(section, list) else [section]:
        if isinstance(item, str):
            yield *parse_spec(item), item.strip()
            continue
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
