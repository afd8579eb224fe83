"""The base of all that users name as `name:key=value`: distributions, policies and bounds."""

import copy
import dataclasses
import inspect
from typing import Any, ClassVar, dataclass_transform


def parameter(default: Any = dataclasses.MISSING, **limits: float) -> Any:
    """Declare a parameter with limits (`gt`, `ge`, `lt`, `le`) for the input layer to enforce."""
    return dataclasses.field(default=default, metadata=limits)


@dataclass_transform(kw_only_default=True, eq_default=False)
@dataclasses.dataclass(eq=False)
class Configurable:
    """A subclass is a dataclass whose fields are its parameters."""

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        # A dataclass would ignore a new default that has no annotation.
        for field in map(copy.copy, dataclasses.fields(cls)):
            if field.name in vars(cls) and field.name not in inspect.get_annotations(cls):
                cls.__annotations__ = inspect.get_annotations(cls) | {field.name: field.type}
                field.default = vars(cls)[field.name]
                setattr(cls, field.name, field)
        dataclasses.dataclass(cls, kw_only=True, eq=False)


def parameters(thing: Configurable) -> dict[str, Any]:
    """Return every parameter's value, by name, but for the optional ones that are not set."""
    values = {field.name: getattr(thing, field.name) for field in dataclasses.fields(thing)}
    return {name: value for name, value in values.items() if value is not None}


def changed(thing: Configurable) -> dict[str, Any]:
    """Return the parameters that are not at their defaults."""
    defaults = {field.name: field.default for field in dataclasses.fields(thing)}
    return {name: value for name, value in parameters(thing).items() if value != defaults[name]}
