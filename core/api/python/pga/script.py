"""Makes a file of a function that has none, with all that it uses. From these two cells of a notebook:

    import nki.language as nl       def double(x):
    data = load_data()                  for i in range(x.shape[1] // WIDE):
    TILE = 128                              ... nl.load(...) ...
    WIDE = 4 * TILE

it takes the function, the import and both constants, but not `data`. WIDE stays a formula, so it follows when TILE is
swept. The function keeps the line numbers of its cell, which findings name. The rest therefore goes below it, and a
last line tells the tracer in which order to run them.
"""
from __future__ import annotations

import ast
import builtins
import dataclasses
import enum
import importlib.util
import inspect
import linecache
import symtable
import sys
from collections.abc import Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

_PURE = (abs, bool, dict, divmod, float, int, len, list, max, min, pow, range, round, str, sum, tuple)


class _Statement(NamedTuple):
    text: str
    line: int = 0  # Where it starts in the kernel's own cell, if it is a function there.


def unwrapped(value: Any) -> Any:
    """The function inside `nki.jit` and other decorators. AWS's kernels keep theirs as `func`."""
    while callable(value) and not isinstance(value, type):
        held = getattr(value, "__dict__", {})
        inner = held.get("__wrapped__", held.get("func"))
        if inner is None:
            break
        value = inner
    return value


def _globals_used_by(code: str) -> list[str]:
    tables = [symtable.symtable(f"from __future__ import annotations\n{code}", "script", "exec")]
    for table in tables:
        tables += table.get_children()
    return [symbol.get_name() for table in tables for symbol in table.get_symbols()
            if symbol.is_referenced() and (symbol.is_global() or table is tables[0])]


def _dedented(lines: list[str]) -> str:
    """Unlike textwrap.dedent, it is not put off by a string or a comment that starts further left."""
    margin = lines[0].removesuffix(lines[0].lstrip())
    return "\n".join(line.rstrip("\r\n").removeprefix(margin) for line in lines)


def _is_record_class(value: Any) -> bool:
    return isinstance(value, type) and (dataclasses.is_dataclass(value) or issubclass(value, (enum.Enum, tuple)))


def _gives(formula: ast.expr, value: Any, scope: dict[str, Any]) -> bool:
    """Whether it gives this value now. It is tried only if it calls nothing that could have an effect."""
    def worked_out(node: ast.expr) -> Any:
        return eval(ast.unparse(node), dict(scope))

    try:
        # The innermost first, so that finding one callee runs no other that is unchecked.
        for node in reversed(list(ast.walk(formula))):
            if isinstance(node, ast.Call):
                callee = worked_out(node.func)
                is_arithmetic = getattr(callee, "__module__", "") in ("math", "numpy")
                if not (is_arithmetic or callee in _PURE or _is_record_class(callee)):
                    return False
        now = worked_out(formula)
        same = now is value or (type(now) is type(value) and now == value)
        return bool(same.all() if hasattr(same, "all") else same)
    except Exception:
        return False


def _statements_in(node: ast.AST, within: int) -> Iterator[ast.stmt]:
    """In order. Of functions, it enters only those that enclose the line `within`."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        if not isinstance(child, (ast.FunctionDef, ast.ClassDef)) or child.lineno < within <= (child.end_lineno or 0):
            yield from _statements_in(child, within)


def _formulas_for(name: str, statement: ast.stmt) -> Iterator[ast.expr]:
    if isinstance(statement, (ast.Assign, ast.AnnAssign)) and statement.value:
        for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
            pairs = [(target, statement.value)]
            if isinstance(target, ast.Tuple) and isinstance(statement.value, ast.Tuple):
                pairs = list(zip(target.elts, statement.value.elts))
            yield from (formula for own, formula in pairs if isinstance(own, ast.Name) and own.id == name)


class Script:
    def __init__(self, kernel: FunctionType) -> None:
        self._kernel = kernel
        self._statements: list[_Statement] = []  # In the order in which they must run.
        self._values: dict[str, Any] = {}
        self._unfinished: set[str] = set()
        self._history = list(self._read_history())
        self._add(kernel.__name__, kernel, kernel.__globals__)
        if not any(each.text.startswith(("import ", "from ")) for each in self._statements):
            raise TypeError(f"{kernel.__name__} uses nothing of NKI, and so is no kernel")
        # An argument may be of a class that the kernel never names.
        for name, value in list(kernel.__globals__.items()):
            if _is_record_class(value) and name == value.__name__ and self._is_own(value) and name not in self._values:
                self._add_if_possible(name, value)

    def text(self) -> str:
        lines: list[str] = []
        starts: dict[_Statement, int] = {}
        for statement in sorted(dict.fromkeys(self._statements), key=lambda each: each.line or sys.maxsize):
            lines += [""] * (statement.line - 1 - len(lines))
            starts[statement] = len(lines) + ast.parse(statement.text).body[0].lineno
            lines += statement.text.split("\n")
        return "\n".join([*lines, f"__pga_order__ = {[starts[each] for each in self._statements]}", ""])

    def _read_history(self) -> Iterator[tuple[ast.stmt, list[str]]]:
        """Each statement of the notebook or the file, with the lines around it."""
        code = self._kernel.__code__
        own = "".join(linecache.getlines(code.co_filename, self._kernel.__globals__))
        for cell in self._kernel.__globals__.get("_ih", [own]):
            try:
                tree = ast.parse(cell)
            except SyntaxError:
                continue
            lines = cell.split("\n")
            within = code.co_firstlineno if cell.strip() == own.strip() else 0
            yield from ((statement, lines) for statement in _statements_in(tree, within))

    def _is_own(self, value: Any) -> bool:
        return getattr(value, "__module__", None) == self._kernel.__globals__.get("__name__")

    def _add_if_possible(self, name: str, value: Any) -> None:
        statements, values = list(self._statements), dict(self._values)
        try:
            self._add(name, value, self._kernel.__globals__)
        except TypeError:
            self._statements, self._values = statements, values

    def _add(self, name: str, value: Any, scope: dict[str, Any]) -> None:
        if name in self._values:
            if unwrapped(self._values[name]) is not unwrapped(value):
                raise TypeError(f"{self._kernel.__name__} uses two different things that are named {name}")
            return
        self._values[name] = value
        self._unfinished.add(name)
        function = unwrapped(value)
        if not inspect.isfunction(function) or function.__globals__ is not self._kernel.__globals__:
            statements = self._imports_of(name, value) or [self._definition_of(name, value, scope)]
        elif function.__name__ == "<lambda>":
            raise TypeError(f"{name} is a lambda, whose source cannot be told from its line; define it with def")
        elif function.__name__ != name:
            scope, statements = {function.__name__: value}, [_Statement(f"{name} = {function.__name__}")]
        else:
            scope = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
            statements = [self._source_of(function)]
        for statement in statements:
            for used in _globals_used_by(statement.text):
                self._add_used(used, scope)
            self._statements.append(statement)
        self._unfinished.remove(name)

    def _add_used(self, name: str, scope: dict[str, Any]) -> None:
        if name in scope and scope[name] is not getattr(builtins, name, self):
            self._add(name, scope[name], scope)
        elif name not in scope and name not in self._values and not hasattr(builtins, name):
            # A decorator or a default value may use what the enclosing function imported.
            for text, value in self._imports_named(name):
                self._values[name] = value
                self._statements.append(_Statement(text))

    def _source_of(self, function: FunctionType) -> _Statement:
        try:
            lines, first = inspect.getsourcelines(function)
        except OSError:
            raise TypeError(f"Python has not kept the source of {function.__name__}; define it in a file or in a "
                            "notebook. To send it to another process, make a pga.Input of it first") from None
        is_in_own_cell = function.__code__.co_filename == self._kernel.__code__.co_filename
        return _Statement(_dedented(lines), first if is_in_own_cell else 0)

    def _imports_named(self, name: str) -> Iterator[tuple[str, Any]]:
        """Each import of the history that may bind this name, and to what."""
        for statement, _ in self._history:
            if isinstance(statement, ast.Import):
                for alias in statement.names:
                    if name == (alias.asname or alias.name.partition(".")[0]) and alias.name in sys.modules:
                        yield f"import {ast.unparse(alias)}", sys.modules[alias.name if alias.asname else name]
            elif isinstance(statement, ast.ImportFrom):
                module = importlib.util.resolve_name("." * statement.level + (statement.module or ""),
                                                     self._kernel.__globals__.get("__package__") or "_")
                members: Mapping[str, Any] = getattr(sys.modules.get(module), "__dict__", {})
                for alias in statement.names:
                    own = name if alias.name == "*" else alias.name
                    if name == (alias.asname or own) and own in members:
                        yield f"from {module} import {own} as {name}", members[own]

    def _imports_of(self, name: str, value: Any) -> list[_Statement]:
        return [_Statement(text) for text, bound in dict(self._imports_named(name)).items() if bound is value]

    def _definition_of(self, name: str, value: Any, scope: dict[str, Any]) -> _Statement:
        """The latest statement that gives this value, or else the value itself."""
        for statement, lines in reversed(self._history):
            if isinstance(statement, ast.ClassDef) and statement.name == name and isinstance(value, type):
                first = min(each.lineno for each in (statement, *statement.decorator_list))
                return _Statement(_dedented(lines[first - 1:statement.end_lineno]))
            for formula in _formulas_for(name, statement):
                text = ast.unparse(formula)
                if self._unfinished.isdisjoint(_globals_used_by(text)) and _gives(formula, value, scope):
                    return _Statement(f"{name} = {text}")
        if isinstance(value, ModuleType):
            return _Statement(f"import {value.__name__} as {name}")
        plain = value.item() if getattr(value, "shape", None) == () else value
        try:
            ast.literal_eval(repr(plain))
        except (SyntaxError, ValueError):
            raise TypeError(f"{self._kernel.__name__} uses {name}, a {type(value).__name__} that cannot be made again "
                            "in another process; make it an argument, or import it from a file") from None
        return _Statement(f"{name} = {plain!r}")
