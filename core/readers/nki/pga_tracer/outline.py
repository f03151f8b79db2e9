"""What a file offers: its functions, and what can be set for each."""
from __future__ import annotations

import ast
import inspect
from collections import defaultdict
from functools import cache
from types import ModuleType
from typing import Any

from .constants import constants_in
from .launch import Kernel
from .loops import TRIPS, assumed
from .sources import Sources


def _text_of(value: object) -> str:
    """As `--arg` takes it. Empty if it has no such text."""
    if hasattr(value, "_name_"):
        return f"{type(value).__name__}.{value._name_}"
    text = repr(value)
    return "" if "<" in text else text


def _names_bound_by(node: ast.stmt) -> list[str]:
    if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
        return [node.name]
    return [each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
            ] if isinstance(node, (ast.Assign, ast.AnnAssign)) else []


@cache
def _mentions(sources: Sources) -> dict[str, set[str]]:
    """For each name that a file defines, those that its definition uses. The keyword `while` counts as one."""
    mentions: dict[str, set[str]] = defaultdict(set)
    for node in (node for tree in sources.trees.values() for node in tree.body):
        for name in _names_bound_by(node):
            mentions[name].update("while" if isinstance(each, ast.While) else getattr(each, "id", "")
                                  or getattr(each, "attr", "") for each in ast.walk(node))
    return mentions


def _names_used_by(function: Any, sources: Sources) -> set[str]:
    """In it, in what it calls, and in the assignments that those names come from."""
    used, new = set(), {function.__name__}
    while new:
        used |= new
        new = set().union(*(_mentions(sources).get(name, ()) for name in new)) - used
    return used


def _definitions_of(function: Any, sources: Sources) -> list[ast.FunctionDef]:
    return [node for node in sources.trees[sources.main].body
            if isinstance(node, ast.FunctionDef) and node.name == function.__name__]


def keywords_of(function: Any, sources: Sources) -> list[str]:
    """What it looks up in its `**kwargs`, as by `kwargs["padding"]` or `kwargs.get("padding")`."""
    keys: list[ast.AST] = []
    for definition in _definitions_of(function, sources):
        rest = definition.args.kwarg and definition.args.kwarg.arg
        for node in ast.walk(definition) if rest else ():
            if isinstance(node, ast.Subscript) and ast.unparse(node.value) == rest:
                keys.append(node.slice)
            elif isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[0] == rest:
                keys += node.args[:1]
    return [key.value for key in keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]


def parameters_of(function: Any, sources: Sources) -> list[dict[str, Any]]:
    """Its arguments, and then the constants that it uses. Each has its value as it is written, if any."""
    inner = inspect.unwrap(function)
    found = {each.name: {"name": each.name, "is_argument": True,
                         "is_required": each.default is each.empty and not str(each).startswith("*"),
                         "value": "" if each.default is each.empty else _text_of(each.default)}
             for each in inspect.signature(inner).parameters.values()}
    for name in keywords_of(inner, sources):
        found.setdefault(name, {"name": name, "is_argument": True, "value": ""})
    used = _names_used_by(inner, sources)
    scopes: list[ast.Module | ast.FunctionDef] = [*_definitions_of(inner, sources), *sources.trees.values()]
    for scope in scopes:
        for name, value in constants_in(scope).items():
            if name in used:
                found.setdefault(name, {"name": name, "value": value})
    if used & {"dynamic_range", "fori_loop", "while_loop"} or used >= {"while", "register_load"}:
        found.setdefault(TRIPS, {"name": TRIPS, "value": str(assumed[TRIPS])})
    return list(found.values())


def functions_in(module: ModuleType) -> dict[str, Any]:
    """The file's own, and the kernels that it imports."""
    return {name: value for name, value in vars(module).items()
            if isinstance(value, Kernel) or inspect.isfunction(value) and value.__module__ == module.__name__}


def outline_of(module: ModuleType, sources: Sources) -> list[dict[str, Any]]:
    return [{"name": name, "is_kernel": isinstance(function, Kernel),
             "is_own": getattr(function, "__module__", "") == module.__name__,
             "parameters": parameters_of(function, sources)} for name, function in functions_in(module).items()]
