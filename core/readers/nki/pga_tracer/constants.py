"""The constants of a file or a function, which can be set as a scalar argument can."""
from __future__ import annotations

import ast
import collections
from collections.abc import Iterator
from functools import cache
from typing import Any

GIVEN = "__pga_given__"  # The global under which a file finds the values that were set.


def _is_plain(value: ast.expr) -> bool:
    """A literal, arithmetic on literals, or a name in a module such as nl.bfloat16."""
    if isinstance(value, ast.Attribute):
        root = ast.unparse(value).partition(".")[0]
        return root in ("nl", "np", "nisa", "nki") and not any(isinstance(each, ast.Call) for each in ast.walk(value))
    return not isinstance(value, (ast.Tuple, ast.List)) and all(
        isinstance(each, (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)) for each in ast.walk(value))


def _assignments(body: list[ast.stmt]) -> Iterator[tuple[str, list[ast.expr], int, ast.stmt]]:
    """Each plain value that is assigned to a name: the list that holds it, and its place there."""
    for statement in body:
        if isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
            target, *others = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            names, values = [target], [statement.value]
            if isinstance(target, ast.Tuple) and isinstance(statement.value, ast.Tuple):
                names, values = target.elts, statement.value.elts
            for place, (name, value) in enumerate(zip(names, values)):
                if isinstance(name, ast.Name) and _is_plain(value) and not others and len(names) == len(values):
                    yield name.id, values, place, statement


@cache
def constants_in(scope: ast.Module | ast.FunctionDef) -> dict[str, str]:
    """With their values as they are written. In a function, one that is assigned again is a variable."""
    stores = collections.Counter(each.id for each in ast.walk(scope)
                                 if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
    is_file = isinstance(scope, ast.Module)
    return {name: ast.unparse(values[place]) for name, values, place, _ in _assignments(scope.body)
            if not name.startswith("__") and (is_file or stores[name] == 1)}


def replace_constants(scope: ast.Module | ast.FunctionDef, given: dict[str, Any]) -> None:
    """Has each of `given` take its value from GIVEN. What is worked out from it then follows."""
    own = constants_in(scope)
    for name, values, place, statement in _assignments(scope.body):
        if name in given and name in own:
            lookup = ast.parse(f"{GIVEN}({name!r}, globals())", mode="eval").body
            for node in ast.walk(lookup):
                ast.copy_location(node, values[place])
            if isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value is values[place]:
                statement.value = lookup
            values[place] = lookup
