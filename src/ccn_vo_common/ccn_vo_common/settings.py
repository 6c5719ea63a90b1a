"""Settings are declared once, here in form; ROS parameters, YAML and the command line are derived from them."""

import dataclasses
import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from ccn_vo_common.errors import InputError

Value = TypeVar("Value", bool, int, float, str)
AnySettings = TypeVar("AnySettings", bound="Settings")


@dataclass(frozen=True)
class Declaration:
    default: Any
    description: str
    unit: str
    bounds: tuple[float, float] | None
    choices: tuple[str, ...]

    def checked(self, name: str, value: Any) -> Any:
        kind = type(self.default)
        if kind is float and isinstance(value, int | float) and not isinstance(value, bool):
            value = float(value)
        if type(value) is not kind or (kind is float and not math.isfinite(value)):
            raise InputError(f"setting '{name}' must be of type {kind.__name__}, not {value!r}")
        if self.bounds and not self.bounds[0] <= value <= self.bounds[1]:
            low, high = self.bounds
            raise InputError(f"setting '{name}' must be from {low:g} to {f'{high:g} {self.unit}'.strip()}, not {value}")
        if self.choices and value not in self.choices:
            raise InputError(f"setting '{name}' must be one of {', '.join(self.choices)}, not {value!r}")
        return value


def setting(
    default: Value,
    description: str,
    *,
    unit: str = "",
    bounds: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
) -> Value:
    """A field of a `Settings` dataclass. Its type is that of the default."""
    declaration = Declaration(default, description, unit, bounds, choices)
    return dataclasses.field(default=default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class Settings:
    """Base of every flat, frozen group of settings. A bad value is refused by name on construction."""

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            object.__setattr__(self, name, declaration.checked(name, getattr(self, name)))

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        return {field.name: field.metadata["declaration"] for field in dataclasses.fields(cls)}

    @classmethod
    def from_mapping(cls: type[AnySettings], values: Mapping[str, Any]) -> AnySettings:
        refuse_unknown(values, cls.declarations())
        return cls(**values)


def refuse_unknown(given: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(str(name), list(known), n=1)
            hint = f"did you mean '{near[0]}'?" if near else f"the settings are {', '.join(known)}"
            raise InputError(f"unknown setting '{name}': {hint}")
