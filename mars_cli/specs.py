"""`name:key=value,...`, and the validation of its values."""

import dataclasses
import math
import reprlib
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, TypeVar, get_type_hints

import numpy as np

from mars_cli.core.parameters import Configurable
from mars_cli.errors import InputError, unknown
from mars_cli.limits import LARGEST, LEVEL

Kind = TypeVar("Kind", bound=Configurable)


def as_key(text: str) -> str:
    """Keys ignore letter case, and - equals _."""
    return text.strip().lower().replace("-", "_")


def as_name(text: str) -> str:
    return as_key(text).replace("_", "-")


def by_key(pairs: Any, where: str) -> dict[str, Any]:
    """Collect (key, value) pairs, refusing a key that comes twice in any spelling."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if as_key(key) in table:
            raise InputError(f"{where}: '{key}' is given twice. Keep one.")
        table[as_key(key)] = value
    return table


def parse_spec(spec: str) -> tuple[str, dict[str, str]]:
    """Split `phe:a=2.1` into its name and its values."""
    name, _, rest = spec.partition(":")
    pairs = [item.partition("=") for item in rest.split(",") if item.strip()]
    for key, equals, value in pairs:
        if not (equals and key.strip() and value.strip()):
            raise InputError(
                f"'{spec}': '{key.strip()}' is not key=value. Write name:key=value,key=value, "
                "with a point for decimals, as in gaussian:mean=0.5,sd=2."
            )
    return name.strip(), by_key(((key, value.strip()) for key, _, value in pairs), f"'{spec}'")


def format_spec(name: str, values: Mapping[str, Any]) -> str:
    """The inverse of `parse_spec`."""
    items = [
        f"{key}={value if isinstance(value, str) else repr(value).lower().removesuffix('.0')}"
        for key, value in values.items()
    ]
    return f"{name}:{','.join(items)}" if items else name


def look_up(kinds: Mapping[str, type[Kind]], name: object, noun: str, tip: str = "") -> type[Kind]:
    if as_name(str(name)) not in kinds:
        raise unknown(noun, str(name), kinds, tip)
    return kinds[as_name(str(name))]


def configure(kind: type[Kind], given: Mapping[str, Any], where: str) -> Kind:
    """Build a distribution, policy or bound from the values that a user gave."""
    fields = {as_key(field.name): field for field in dataclasses.fields(kind)}
    values = {}
    for key, value in given.items():
        if key not in fields:
            tip = ""
            if key in ("horizon", "runs", "seed", "shift", "minimize"):
                tip = f"Give it as --{key}, or in TOML above the first table."
            elif hasattr(kind, key) and kind.__module__.startswith("mars_plugin"):
                tip = f"A plugin's parameter needs an annotation, as in {key}: float = 1."
            raise InputError(f"{where}: {unknown('key', key, fields, tip)}")
        field = fields[key]
        hint = _hints(kind)[field.name]  # type: ignore[arg-type]
        values[field.name] = validate(value, hint, f"{where}: {key}", **field.metadata)
    for key, field in fields.items():
        if key not in given and field.default is dataclasses.MISSING:
            raise InputError(f"{where}: '{key}' is missing. Give it, as in {key}=0.5.")
    try:
        return kind(**values)
    except (ValueError, TypeError) as error:
        raise InputError(f"{where}: {error}.") from None


def validate(value: Any, hint: Any, what: str, **limits: float) -> Any:
    """Convert a value to the hinted type, and check that a number is finite and within limits."""
    from pydantic import ValidationError  # here, so that a worker starts without it

    if isinstance(value, np.generic):
        value = value.item()
    huge = isinstance(value, int) and abs(value) > LARGEST  # perhaps too long even to print
    problem = f"{what} = {'a huge number' if huge else reprlib.repr(value)} is not allowed:"
    if isinstance(value, str) and hint not in (str, str | None):
        value = _number(value)
    if isinstance(value, bool) and hint in (int, float, int | None, float | None):
        raise InputError(f"{problem} it should be a number.")
    try:
        value = value if huge else _adapter(hint).validate_python(value)
        if isinstance(value, int | float) and not abs(value) <= LARGEST:
            raise InputError(
                f"{problem} it should be a finite number, of size {LARGEST:g} at most."
            )
        if isinstance(value, int | float) and limits:
            kind: Any = type(value)
            _adapter(kind, **limits).validate_python(value)
    except ValidationError as error:
        wishes = dict.fromkeys(item["msg"].split(", unable")[0] for item in error.errors())
        wish = " or ".join(text.removeprefix("Input should be ") for text in wishes)
        raise InputError(f"{problem} it should be {wish}.") from None
    return value


def percentage(given: Any, what: str, **limits: float) -> float | None:
    """Return the 10 of "10%", or None if what was given is no percentage."""
    if not isinstance(given, str) or not given.strip().endswith("%"):
        return None
    percent: float = validate(given.strip().removesuffix("%"), float, f"{what}, in %,", **limits)
    return percent


def confidence_level(given: Any) -> float:
    level: float = validate(given, float, "--level (a fraction, as in 0.95)", gt=0, le=LEVEL)
    return level


def _number(text: str) -> int | float | str:
    """Read a number or a fraction, and leave anything else for pydantic to judge."""
    top, slash, bottom = text.partition("/")
    try:
        if slash:
            return float(top) / float(bottom)
        return int(top) if top.strip().isdecimal() else float(top)
    except ZeroDivisionError:
        return math.nan
    except ValueError:
        return text.strip()


_hints = cache(get_type_hints)


@cache
def _adapter(hint: Any, **limits: Any) -> Any:
    from pydantic import Field, TypeAdapter

    return TypeAdapter(Annotated[hint, Field(**limits)])
