"""Element types, under the names that NKI, numpy and the frameworks give them."""
from __future__ import annotations

from typing import Any

import numpy as np


class DType:
    """It equals its numpy type and its name, since the older interface uses the first and the newer the second."""

    def __init__(self, name: str, bir_name: str, stored_as: type, is_float: bool = True) -> None:
        self.name = self.__name__ = name
        self.bir_name = bir_name
        self.is_float = is_float
        # numpy takes anything with this attribute for a type. Where it lacks ours, an array still says what was meant.
        self.dtype = np.dtype(stored_as, metadata={"nki": name})  # type: ignore[call-overload]
        self.type = stored_as
        self.itemsize: int = self.dtype.itemsize

    def __call__(self, value: Any) -> Any:
        return self.type(value)

    def __eq__(self, other: object) -> bool:
        return self is other or self is _find(other)

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name


BY_NAME = {each.name: each for each in [
    DType("bool", "bool", np.bool_, False),
    *(DType(name, name, getattr(np, name), False) for name in "int8 uint8 int16 uint16 int32 uint32".split()),
    DType("float16", "float16", np.float16),
    DType("bfloat16", "bfloat16", np.float16),
    DType("float32", "float32", np.float32),
    DType("tfloat32", "float32r", np.float32),
    DType("float8_e4m3", "float8e4", np.uint8),
    DType("float8_e5m2", "float8e5", np.uint8),
    DType("float8_e4m3fn", "float8_e4m3fn", np.uint8),
    DType("float8_e8m0fnu", "float8_e8m0fnu", np.uint8),
    DType("float4_e2m1fn_x4", "float4_e2m1fn_x4", np.uint16),
    DType("float8_e4m3fn_x4", "float8_e4m3fn_x4", np.uint32),
    DType("float8_e5m2_x4", "float8_e5m2_x4", np.uint32),
]}
# The chip has no types of 64 bits, and NKI narrows them.
_OTHER_NAMES = {"bool_": "bool", "float": "float32", "float64": "float32", "int": "int32", "int64": "int32",
                "uint64": "uint32", "f32": "float32", "fp32": "float32", "tf32": "tfloat32", "f16": "float16",
                "fp16": "float16", "bf16": "bfloat16", "fp8": "float8_e4m3", "f8e4m3": "float8_e4m3",
                "f8e5m2": "float8_e5m2", "f8e4m3fn": "float8_e4m3fn",
                **{f"{short}{bits}": f"{full}{bits}" for bits in (8, 16, 32)
                   for short, full in (("i", "int"), ("s", "int"), ("u", "uint"))}}
SPELLINGS = BY_NAME | {other: BY_NAME[name] for other, name in _OTHER_NAMES.items()}

BOOL, UINT8, INT32, UINT32, FLOAT32 = (BY_NAME[name] for name in ("bool", "uint8", "int32", "uint32", "float32"))


def _find(given: object) -> DType | None:
    if isinstance(given, np.dtype):
        given = given.metadata["nki"] if given.metadata else given.name
    return SPELLINGS.get(given if isinstance(given, str) else getattr(given, "__name__", ""))


def dtype_of(given: object) -> DType:
    found = given if isinstance(given, DType) else _find(given)
    if found is None:
        raise TypeError(f"{given!r} is no type of NKI")
    return found


def wider(first: DType, second: DType) -> DType:
    return max(first, second, key=lambda each: (each.is_float, each.itemsize))
