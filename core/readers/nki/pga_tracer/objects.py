"""`nl.NKIObject`, the base of a kernel's own classes."""
from __future__ import annotations

import dataclasses
from collections.abc import Callable
from functools import cache, partial
from typing import Any


@cache
def _fields_of(owner: type) -> dict[str, Callable[[], Any]]:
    """With what gives the default of each. NKI also takes a value with no annotation for a field."""
    fields: dict[str, Callable[[], Any]] = {}
    for members in (vars(each) for each in reversed(owner.__mro__)):
        for name in [*members.get("__annotations__", ()), *members]:
            value = members.get(name)
            value = members.get("__dataclass_fields__", {}).get(name, value)
            if isinstance(value, dataclasses.Field) and value.default_factory is not dataclasses.MISSING:
                fields[name] = value.default_factory
            elif not name.startswith("__") and not hasattr(value, "__get__"):
                value = value.default if isinstance(value, dataclasses.Field) else value
                fields[name] = partial(_given, value)
    return fields


def _given(default: Any) -> Any:
    return None if default is dataclasses.MISSING else default


def _initialise(self: Any, /, *given: Any, **named: Any) -> None:
    owner: type = type(self)
    fields = _fields_of(owner)
    values = dict(zip(fields, given))
    if len(given) > len(fields):
        raise TypeError(f"{owner.__name__} has {len(fields)} fields, and is given {len(given)} values")
    for name in named:
        if name not in fields or name in values:
            raise TypeError(f"{owner.__name__} " + (f"is given {name} twice" if name in values else f"has no {name}"))
    values |= named
    for name, default in fields.items():
        object.__setattr__(self, name, values[name] if name in values else default())  # It may be frozen.
    self.__post_init__()


class NKIObject:
    """NKI makes the initialiser, with or without `@dataclass`. A field that has no default starts as None."""

    def __init_subclass__(cls) -> None:
        # `@dataclass` leaves alone one that the class itself has. Its own would require every field.
        if cls.__init__ in (object.__init__, _initialise):
            setattr(cls, "__init__", _initialise)

    def __post_init__(self) -> None:
        pass
