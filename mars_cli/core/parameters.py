"""The base of all that users name as `name:key=value`: distributions, policies and bounds."""

import dataclasses
from typing import Any, ClassVar, dataclass_transform

LARGEST = 1e50  # of any number given, so that a squared, scaled sum of them cannot overflow


def parameter(default: Any = dataclasses.MISSING, **limits: float) -> Any:
    """Declare a parameter with limits (`gt`, `ge`, `lt`, `le`) for the input layer to enforce."""
    return dataclasses.field(default=default, metadata=limits)


@dataclass_transform(kw_only_default=True, eq_default=False)
@dataclasses.dataclass(eq=False)
class Configurable:
    """A subclass is a dataclass whose fields are its parameters."""

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(cls, kw_only=True, eq=False)

    def parameters(self) -> dict[str, Any]:
        """Return every parameter's value, by name."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
