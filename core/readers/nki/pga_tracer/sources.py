"""Runs the user's files: the kernel's own, and the helpers that it imports."""
from __future__ import annotations

import __future__
import ast
import importlib
import importlib.abc
import importlib.util
import linecache
import site
import sys
import sysconfig
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from .absent import FRAMEWORKS, run_import
from .constants import GIVEN, replace_constants
from .launch import CalledOnImport

_INSTALLED = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]


def _is_users(name: str, spec: ModuleSpec | None) -> bool:
    """Other packages are left to Python. AWS's library of kernels is the user's wherever it lies."""
    if not spec or not spec.origin or not spec.origin.endswith(".py"):
        return False
    return name.startswith("nkilib") or not any(Path(spec.origin).is_relative_to(each) for each in _INSTALLED)


def _only_defines(statement: ast.stmt) -> bool:
    return (isinstance(statement, (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom))
            or not any(isinstance(each, ast.Call) for each in ast.walk(statement)))


def _in_running_order(body: list[ast.stmt]) -> list[ast.stmt]:
    """A notebook's kernel keeps the line numbers of its cell, so what must run before it may stand below it. Its file
    then ends with a list of the lines on which the statements start."""
    match body[-1:]:
        case [ast.Assign(targets=[ast.Name(id="__pga_order__")], value=listed)]:
            by_line = {statement.lineno: statement for statement in body}
            return [by_line[line] for line in ast.literal_eval(listed)]
    return body


class Sources(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """`texts` has each file by its path. One that is there from the start is not read again."""

    def __init__(self, main: str, texts: dict[str, str], function: str, given: dict[str, Any],
                 value_of: Callable[[str, dict[str, Any]], Any]) -> None:
        self.main, self.texts, self.function, self.given, self.value_of = main, texts, function, given, value_of
        self.modules: dict[str, ModuleType] = {}
        self.trees: dict[str, ast.Module] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = None if name in sys.stdlib_module_names else PathFinder.find_spec(name, path)
        if spec is None or not _is_users(name, spec):
            return None
        spec.loader = self
        return spec

    def text_of(self, file: str) -> str:
        if file not in self.texts:
            self.texts[file] = importlib.util.decode_source(Path(file).read_bytes())
        linecache.cache[file] = (len(self.texts[file]), None, self.texts[file].split("\n"), file)
        return self.texts[file]

    def exec_module(self, module: ModuleType) -> None:
        """A statement at a time, so that an import that fails, or a test that calls the kernel, spoils no other."""
        file, names = str(module.__file__), vars(module)
        self.modules[file] = module
        self.trees[file] = ast.parse(self.text_of(file), file)
        tree = ast.parse(self.text_of(file), file) if self.given else self.trees[file]
        self._set_constants(tree, file)
        names[GIVEN] = self.value_of
        is_testing = False
        for statement in _in_running_order(tree.body):
            try:
                if isinstance(statement, (ast.Import, ast.ImportFrom)):
                    run_import(statement, file, names)
                elif not is_testing or _only_defines(statement):
                    alone = ast.Module([statement], [])
                    exec(compile(alone, file, "exec", __future__.annotations.compiler_flag), names)
            except CalledOnImport:
                is_testing = True
            except Exception:
                if not is_testing:
                    raise

    def _set_constants(self, tree: ast.Module, file: str) -> None:
        """A name stands for the nearest that has it: the function, its file, or else a helper."""
        given = dict(self.given)
        for node in self.trees[self.main].body if self.main in self.trees else []:
            if isinstance(node, ast.FunctionDef) and node.name == self.function:
                for argument in node.args.args + node.args.kwonlyargs:
                    given.pop(argument.arg, None)
        for node in tree.body if file == self.main else []:
            if isinstance(node, ast.FunctionDef) and node.name == self.function:
                replace_constants(node, given)
        replace_constants(tree, given)

    def load_main(self) -> ModuleType:
        """As a member of its package if it has one, so that its relative imports work."""
        folder = Path(self.main).parent
        package: list[str] = []
        while (folder / "__init__.py").is_file() and folder != folder.parent:
            package.insert(0, folder.name)
            folder = folder.parent
        sys.path[:0] = [str(Path(self.main).parent), str(folder)]
        sys.meta_path.insert(0, self)
        self.trees[self.main] = ast.parse(self.text_of(self.main), self.main)
        if package:
            importlib.import_module(".".join(package))
        if self.main not in self.modules:
            name = ".".join([*package, Path(self.main).stem if package else "__kernel__"])
            module = sys.modules[name] = importlib.util.module_from_spec(ModuleSpec(name, self, origin=self.main))
            module.__file__ = self.main
            self.exec_module(module)
        return self.modules[self.main]

    def names(self) -> dict[str, str]:
        """Of each file, the part of its path that its module's name gives."""
        return {file: "/".join(Path(file).parts[-1 - module.__name__.count(".") - hasattr(module, "__path__"):])
                for file, module in self.modules.items()}

    def import_the_rest(self) -> None:
        """What the files import within their functions, so that it is known before a cell needs it."""
        seen: set[str] = set()
        while unseen := [file for file in self.modules if file not in seen]:
            seen.update(unseen)
            for file in unseen:
                for node in ast.walk(self.trees[file]):
                    if isinstance(node, (ast.Import, ast.ImportFrom)) and node.col_offset > 0:
                        self._import_if_users(node, file)

    def _import_if_users(self, node: ast.Import | ast.ImportFrom, file: str) -> None:
        is_relative = isinstance(node, ast.ImportFrom) and node.level > 0
        root = (node.names[0].name if isinstance(node, ast.Import) else node.module or "").partition(".")[0]
        if is_relative or (root not in FRAMEWORKS and self.find_spec(root, None)):
            try:
                run_import(node, file, dict(vars(self.modules[file])))
            except Exception:
                return  # If the kernel does import it, it will fail there, with its own traceback.
