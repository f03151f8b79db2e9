"""Finds the source of an NKI function, since the engine traces a kernel in a process of its own."""
from __future__ import annotations

import inspect
import os
import sys
from dataclasses import dataclass
from typing import Any

from .script import Script, unwrapped


@dataclass(frozen=True)
class Kernel:
    file: str
    function: str
    script: str | None  # None if the file is to be read.
    launch_grid: tuple[int, ...]
    import_folders: tuple[str, ...]


def _own_import_folders() -> tuple[str, ...]:
    """Those of this process that no Python has by itself, such as a notebook's own."""
    library = os.path.dirname(os.path.dirname(os.__file__))
    return tuple(os.path.abspath(folder) for folder in sys.path
                 if not folder.startswith(os.path.join(library, "python3"))
                 and not folder.endswith(("site-packages", "dist-packages")))


def kernel_of(given: Any) -> Kernel | None:
    """None if it is no function.

    One that a module defines at its top is read from that module's file, as the command would. Any other gets a script
    of its own: a notebook has no file, and the main program must not run again.
    """
    function = unwrapped(given)
    if not inspect.isfunction(function):
        return None
    grid = tuple(map(int, getattr(given, "grid", None) or ()))
    names = function.__globals__
    file = function.__code__.co_filename
    if names.get("__name__") != "__main__" and names.get("__file__") == file:
        for name in (function.__name__, *names):
            if unwrapped(names.get(name)) is function:
                return Kernel(file, name, None, grid, _own_import_folders())
    shown = os.path.basename(file) if names.get("__file__") == file else function.__name__
    return Kernel(shown, function.__name__, Script(function).text(), grid, _own_import_folders())
