"""What a caller has in hand, as a path or as the bytes of a format that the engine reads."""
from __future__ import annotations

import copy
import io
import os
import sys
from collections.abc import Iterable
from typing import Any

from .kernels import Kernel, kernel_of
from .results import Sweep


def _is_a(value: object, package: str, name: str) -> bool:
    """By name, so that no framework need be imported."""
    return any(each.__name__ == name and each.__module__.partition(".")[0] == package for each in type(value).__mro__)


def _saved(program: Any) -> bytes:
    """Only the graph is read, so the weights, which may be many gigabytes, are left out."""
    torch = sys.modules["torch"]

    def emptied(values: dict[str, Any]) -> dict[str, Any]:
        return {name: torch.nn.Parameter(torch.empty(1)) if isinstance(value, torch.nn.Parameter)
                else torch.empty(1) if isinstance(value, torch.Tensor) else value for name, value in values.items()}

    bare = copy.copy(program)
    bare._state_dict, bare._constants = emptied(program.state_dict), emptied(program.constants)
    bare._example_inputs = None
    archive = io.BytesIO()
    torch.export.save(bare, archive)
    return archive.getvalue()


def _content_of(given: Any) -> tuple[str, bytes] | None:
    """With a name for it. None if it is none of these."""
    if isinstance(given, (bytes, bytearray, memoryview)):
        return "bytes", bytes(given)
    if isinstance(given, Sweep):
        return given.name, given.record
    if _is_a(given, "torch", "ExportedProgram"):
        return "exported program", _saved(given)
    if _is_a(given, "jax", "Lowered"):
        return "lowered function", given.as_text(debug_info=True).encode()
    if _is_a(given, "jax", "Exported"):
        return given.fun_name, given.mlir_module().encode()
    if _is_a(given, "onnx", "ModelProto"):
        return "ONNX model", given.SerializeToString()
    return None


def _refusal_of(given: Any) -> TypeError:
    if _is_a(given, "torch", "Module"):
        return TypeError("export the model first: torch.export.export(model.eval(), example_inputs)")
    if hasattr(given, "lower"):
        return TypeError("lower the function first: jax.jit(f).lower(*example_inputs)")
    return TypeError(f"a {type(given).__name__} is no input; give a path, bytes, a torch.export program, a lowered JAX "
                     "function or an NKI function")


class Input:
    """Anything that the functions take, converted once. It can be pickled, which a notebook's kernel or a lowered
    function cannot, and `name` is what results and messages call it unless it is a file."""

    def __init__(self, given: object, name: str | None = None) -> None:
        self.name: str
        self.content: bytes | None = None  # Without it, the name is a path.
        self.kernel: Kernel | None = None
        if isinstance(given, Input):
            vars(self).update(vars(given))
            name = name or given.label
        elif isinstance(given, (str, os.PathLike)):
            self.name = os.fsdecode(given)
            if "\0" in self.name or "\n" in self.name:
                raise TypeError("a string is taken for a path; give a program's text as bytes, by text.encode()")
        elif held := _content_of(given):
            self.name, self.content = held
        elif kernel := None if _is_a(given, "torch", "Module") or hasattr(given, "lower") else kernel_of(given):
            self.kernel, self.name = kernel, kernel.file
            self.content = None if kernel.script is None else kernel.script.encode()
        else:
            raise _refusal_of(given)
        self.label: str = name or (self.kernel.function if self.kernel else os.path.basename(self.name))
        if name and self.content is not None:
            self.name = name

    def _given(self) -> tuple[bytes, bytes | None]:
        """The name of bytes also names their record, which must stay in its folder."""
        return os.fsencode(self.name if self.content is None else self.name.replace("/", "_")), self.content

    def __repr__(self) -> str:
        return f"<pga.Input {self.name}>"


def with_distinct_names(inputs: Iterable[Input]) -> list[Input]:
    """Numbers those that are in no file and have the name of an earlier one."""
    distinct: list[Input] = []
    seen: dict[str, int] = {}
    for each in inputs:
        seen[each.label] = seen.get(each.label, 0) + 1
        is_repeat = seen[each.label] > 1 and (each.content is not None or each.kernel)
        distinct.append(Input(each, f"{each.label} {seen[each.label]}") if is_repeat else each)
    return distinct
