"""Python's values, as the texts that the command's flags take."""
from __future__ import annotations

import dataclasses
import enum
import json
import numbers
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import _engine
from .errors import bad_setting

_TENSOR = re.compile(r"\s*[A-Za-z][\w.]*\[.*\]\s*")
_WORDS_FOR_TRUTH = {"parts": ("no", "yes"), "dge": ("off", "on")}


def _is_tensor(value: Any) -> bool:
    """numpy's scalars have a shape too."""
    is_scalar = type(value).__module__ == "numpy" and type(value).__name__ != "ndarray"
    return hasattr(value, "dtype") and isinstance(getattr(value, "shape", None), tuple) and not is_scalar


def _type_name_of(value: Any) -> str:
    """The frameworks' element types differ in how they print, but all have the name in there."""
    return str(getattr(value, "__name__", value)).rpartition(".")[2]


def _text_of(value: Any, is_nested: bool = False) -> str:
    """As `--set` and `--arg` take it. Only within another value does a string need its quotes."""
    def listed(values: Iterable[Any]) -> str:
        return ", ".join(_text_of(each, True) for each in values)

    def made(fields: Iterable[str]) -> str:
        return f"{type(value).__name__}({', '.join(f'{name}={listed([getattr(value, name)])}' for name in fields)})"

    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, (str, os.PathLike)):
        return repr(value) if is_nested else os.fsdecode(value)
    if isinstance(value, float):
        # Fifteen digits forgive the rounding in a sum such as 1.05 + 0.25 * i.
        return repr(float(f"{value:.15g}"))
    if value is None or isinstance(value, numbers.Real) or type(value).__name__ in ("bool", "bool_"):
        return str(value)
    if _is_tensor(value):
        return f"{_type_name_of(value.dtype)}[{','.join(map(str, value.shape)) or 1}]"
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return made(field.name for field in dataclasses.fields(value) if field.init)
    if isinstance(value, tuple):
        return made(value._fields) if hasattr(value, "_fields") else f"({listed(value)}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return f"[{listed(value)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{listed([key])}: {listed([each])}" for key, each in value.items()) + "}"
    if isinstance(value, type) or type(value).__name__.lower().endswith("dtype") or hasattr(value, "itemsize"):
        return _type_name_of(value)
    if callable(value) and hasattr(value, "__name__"):
        return f"{'np' if type(value).__name__ == 'ufunc' else 'nl'}.{value.__name__}"
    raise TypeError(f"a {type(value).__name__} cannot be the value of a setting")


def _value_text_of(name: str, value: Any) -> str:
    setting = _engine.table_name_of(name) or ""
    if isinstance(value, bool) and setting in _WORDS_FOR_TRUTH:
        return _WORDS_FOR_TRUTH[setting][value]
    return "none" if value is None and setting else _text_of(value)


def list_text_of(name: str, values: Any) -> str:
    """"1, 8, 32". A string is such a list already, and may have ranges."""
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    text = ", ".join(_value_text_of(name, value) for value in ([values] if is_one else values))
    if not text:
        raise bad_setting(name, "its list of values is empty")
    return text


def _axis_text_of(side: str, axis: Any) -> str:
    if isinstance(axis, str) and axis:
        return axis
    if not isinstance(axis, Mapping) or len(axis) != 1:
        raise bad_setting(side, f'it takes one setting, as in {side}={{"batch": [1, 8, 32]}}, or a name alone')
    (name, values), = axis.items()
    return f"{name}={list_text_of(name, values)}"


def _texts_of(name: str, value: Any) -> Iterator[tuple[str, str | tuple[str, ...] | None]]:
    """None takes a setting back."""
    setting = _engine.table_name_of(name)
    if name in ("args", "dims"):
        for own, each in value.items():
            yield f"{name[:-1]}.{own}", _text_of(each)
    elif name in ("rows", "columns"):
        yield name, None if value is None else _axis_text_of(name, value)
    elif name in ("levels", "thresholds"):
        yield name, None if value is None else list_text_of(name, value)
    elif _is_tensor(value) or (setting is None and isinstance(value, str) and _TENSOR.fullmatch(value)):
        yield f"arg.{name.removeprefix('arg.')}", _text_of(value)
    elif setting == "skip" and value is not None:
        yield setting, (value,) if isinstance(value, str) else tuple(value)
    elif setting:
        yield setting, None if value is None else _value_text_of(setting, value)
    else:
        yield name, _text_of(value)


class Settings(Mapping[str, "str | tuple[str, ...]"]):
    """Settings by name, to be given to several calls or sent to other processes. Later ones replace earlier ones.

    A name is one of `setting_table()`, with underscores for dashes, or else a dimension or a kernel's parameter. There
    are also `rows`, `columns`, `levels` and `thresholds` for the axes. `args` and `dims` take dictionaries, for names
    that would mean something else. Values are checked here, and names once the input is read.
    """

    def __init__(self, *earlier: Mapping[str, Any], **named: Any) -> None:
        self._texts: dict[str, str | tuple[str, ...]] = {}
        for name, value in (item for given in (*earlier, named) for item in given.items()):
            for key, text in _texts_of(name, value):
                self._texts.pop(key, None)
                if text is not None:
                    self._texts[key] = text
        # Without a kernel's arguments, it is too early to tell its parameters from dimensions.
        known = [(name, text) for name, text in self._pairs() if _engine.table_name_of(name)]
        _engine.Call(known, None, b"", [])

    def _pairs(self) -> list[tuple[str, bytes]]:
        return [(name, os.fsencode(each)) for name, text in self._texts.items()
                for each in ([text] if isinstance(text, str) else text)]

    def __getitem__(self, name: str) -> str | tuple[str, ...]:
        return self._texts[_engine.table_name_of(name) or name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)

    def __repr__(self) -> str:
        return f"Settings({self._texts!r})"


def setting_table() -> list[dict[str, str]]:
    """Every setting and target constant, with its `name`, `kind`, `usual_values`, `unit` and `help`."""
    return list(json.loads(_engine.setting_table())["settings"])
