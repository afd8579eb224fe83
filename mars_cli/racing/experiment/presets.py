"""The experiments that ship with the tool."""

from pathlib import Path

from mars_cli.errors import unknown
from mars_cli.specs import as_name

_PACKAGE = Path(__file__).parents[2]  # a wheel has the presets in it, and a clone beside it
_FOLDER = (_PACKAGE if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent) / "presets"


def preset_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def preset_path(name: str) -> Path:
    if as_name(name) not in preset_names():
        raise unknown("preset", name, preset_names(), "Or give the path of a TOML file.")
    return _FOLDER / f"{as_name(name)}.toml"
