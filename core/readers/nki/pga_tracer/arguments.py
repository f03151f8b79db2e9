"""The values that `--arg` gives. They may come from a record, so they are data, and never code to run.

    bf16[M, 2*K]    4    0.125    True    nl.bfloat16    Mode.FAST    (f32[128], f32[128])    Config(tile=4)
"""
from __future__ import annotations

import ast
import dataclasses
import enum
import math
import operator
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

import numpy as np

from .allocation import Buffer
from .arithmetic import Function
from .dtypes import SPELLINGS, DType
from .faults import BadArgument
from .objects import NKIObject
from .recorder import HBM, Kind
from .tensor import Tensor, new_tensor

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.FloorDiv: operator.floordiv,
    ast.Div: operator.truediv, ast.USub: operator.neg, ast.UAdd: operator.pos}
_MODULES = {"nl": "nki.language", "nisa": "nki.isa", "np": "numpy"}
_WORDS = {"true": True, "false": False, "none": None, "inf": math.inf}
_DATA = (int, float, str, type(None), tuple, list, enum.Enum, DType, Buffer, Function, np.ufunc)


def _is_record_class(value: object) -> bool:
    return isinstance(value, type) and (dataclasses.is_dataclass(value) or hasattr(value, "_fields")
                                        or issubclass(value, (enum.Enum, NKIObject)))


class Arguments:
    def __init__(self, texts: dict[str, str], dimensions: dict[str, int]) -> None:
        self.texts, self.dimensions = texts, dimensions
        self.classes: dict[str, type] = {}

    def learn_classes(self, modules: Iterable[ModuleType]) -> None:
        """A kernel may take an enumeration or a record of a helper's without importing it by name."""
        for module in modules:
            for name, value in vars(module).items():
                if _is_record_class(value):
                    self.classes.setdefault(name, value)

    def values_of(self, wanted: Iterable[str], names: dict[str, Any]) -> dict[str, Any]:
        """Of those that are given."""
        return {name: self.value_of(name, names) for name in wanted if name in self.texts}

    def value_of(self, name: str, names: dict[str, Any]) -> Any:
        """`names` are the globals of the kernel's file."""
        try:
            return _Evaluation(self, name, names).visit(ast.parse(self.texts[name].strip(), mode="eval").body)
        except SyntaxError:
            why = "it is neither a value nor a tensor such as bf16[512,1024]"
        except BadArgument as fault:
            raise BadArgument(f"{name}={self.texts[name]}: {fault}", fault.dimensions) from None
        except Exception as fault:
            why = str(fault)
        raise BadArgument(f"{name}={self.texts[name]}: {why}")


class _Evaluation(ast.NodeVisitor):
    def __init__(self, arguments: Arguments, name: str, names: dict[str, Any]) -> None:
        self.arguments, self.name, self.names = arguments, name, names

    def generic_visit(self, node: ast.AST) -> Any:
        raise BadArgument(f"'{ast.unparse(node)}' is no plain value")

    def visit_Constant(self, node: ast.Constant) -> Any:
        return node.value

    def visit_Tuple(self, node: ast.Tuple) -> Any:
        return tuple(map(self.visit, node.elts))

    def visit_List(self, node: ast.List) -> Any:
        return list(map(self.visit, node.elts))

    def visit_Dict(self, node: ast.Dict) -> Any:
        return {self.visit(key) if key else self.generic_visit(node): self.visit(value)
                for key, value in zip(node.keys, node.values)}

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self._apply(node, node.op, node.left, node.right)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        return self._apply(node, node.op, node.operand)

    def _apply(self, node: ast.AST, op: ast.AST, *operands: ast.expr) -> Any:
        values = list(map(self.visit, operands))
        if type(op) not in _OPERATORS or not all(isinstance(value, (int, float)) for value in values):
            self.generic_visit(node)
        return _OPERATORS[type(op)](*values)

    def _lookup(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Name):
            if node.id in self.arguments.dimensions:
                return self.arguments.dimensions[node.id]
            if node.id in self.arguments.texts and node.id != self.name:
                return self.arguments.value_of(node.id, self.names)
            if node.id in self.names:
                return self.names[node.id]
            if node.id in self.arguments.classes:
                return self.arguments.classes[node.id]
            return sys.modules[_MODULES[node.id]] if node.id in _MODULES else SPELLINGS.get(node.id) or node.id
        if not isinstance(node, ast.Attribute) or node.attr.startswith("_"):
            return self.generic_visit(node)
        owner = self._lookup(node.value)
        if node.attr in SPELLINGS:
            return SPELLINGS[node.attr]
        return getattr(owner, node.attr) if isinstance(owner, (ModuleType, type)) else self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> Any:
        """One that nothing has stands for itself, as a string."""
        value = self._lookup(node)
        if not isinstance(value, _DATA) and not dataclasses.is_dataclass(value):
            value = node.id
        return _WORDS.get(value.lower(), value) if isinstance(value, str) and value == node.id else value

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        value = self._lookup(node)
        return value if isinstance(value, _DATA) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> Any:
        made = self._lookup(node.func)
        if not _is_record_class(made):
            raise BadArgument(f"{ast.unparse(node.func)} is no dataclass or named tuple, and only those can be made")
        return made(*map(self.visit, node.args), **{str(each.arg): self.visit(each.value) for each in node.keywords})

    def visit_Subscript(self, node: ast.Subscript) -> Tensor:
        dtype = SPELLINGS.get(ast.unparse(node.value).rpartition(".")[2]) or self.visit(node.value)
        if not isinstance(dtype, DType):
            raise BadArgument(f"{ast.unparse(node.value)} is no type; those in use are f32, bf16, f16, fp8, i32 and u8")
        unbound = tuple(each.id for each in ast.walk(node.slice)
                        if isinstance(each, ast.Name) and isinstance(self.visit(each), (str, DType)))
        if unbound:
            raise BadArgument(f"the dimension {unbound[0]} has no size; give it one with --dim {unbound[0]}=N", unbound)
        sizes = self.visit(node.slice)
        shape = sizes if isinstance(sizes, tuple) else (sizes,)
        if not all(isinstance(size, (int, float)) and size == int(size) and 1 <= size < 2**46 for size in shape):
            raise BadArgument(f"the sizes {list(shape)} are not all whole numbers from 1 up")
        return new_tensor(tuple(map(int, shape)), dtype, HBM, self.name, kind=Kind.INPUT, site=-1)
