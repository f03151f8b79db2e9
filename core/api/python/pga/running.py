"""Runs one use of the engine, and waits for it."""
from __future__ import annotations

import atexit
import difflib
import importlib.util
import os
import re
import select
import sys
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

from . import _engine
from .errors import Error, InputWarning
from .kernels import Kernel
from .settings import Settings, setting_table

if TYPE_CHECKING:
    from ._engine import Ending

Progress = Callable[[int, int], object]

_PROGRESS_MS = 100


def _python_for_kernels() -> str:
    """This one has the user's own packages. Without numpy it will not do, and the system's may."""
    return sys.executable if sys.executable and importlib.util.find_spec("numpy") else ""


def _wait_for(call: _engine.Call, progress: Progress | None) -> None:
    ended = select.poll()
    ended.register(call, select.POLLIN)
    shown = (0, 0)
    has_ended = False
    while not has_ended:
        has_ended = bool(ended.poll(_PROGRESS_MS))
        if progress and (now := call.progress()) != shown:
            progress(*(shown := now))


def _hints_for(error: Error, settings: Settings) -> str:
    """The engine takes a mistyped setting for a dimension, and so blames the model."""
    known = [row["name"].replace("-", "_") for row in setting_table()] + ["rows", "columns", "levels", "thresholds"]
    blamed = [name for name in settings if name.replace("-", "_") not in known and error.kind == "bad_setting"
              and re.search(rf"\b{re.escape(name)}\b", f"{error.place} {error.cause}")]
    return "".join(f"\n  No setting is named {name}. Did you mean {close}?"
                   for name in blamed for close in difflib.get_close_matches(name, known, 1, 0.75))


def run(start: Callable[[_engine.Call], None], settings: Settings, kernel: Kernel | None, jobs: int | None,
        progress: Progress | None) -> Ending:
    """Any exception while it waits, such as KeyboardInterrupt, stops the engine and the kernels that it runs."""
    if kernel:
        settings = Settings({"launch-grid": ",".join(map(str, kernel.launch_grid)) or None}, settings,
                            function=kernel.function)
    call = _engine.Call(settings._pairs(), jobs, os.fsencode(_python_for_kernels()),
                        [os.fsencode(folder) for folder in (kernel.import_folders if kernel else ())])
    # A daemon thread may still be here when the interpreter ends, and the engine must not outlive that.
    stop = call.stop
    atexit.register(stop)
    try:
        start(call)
        _wait_for(call, progress)
    finally:
        stop()
        atexit.unregister(stop)
    try:
        ending = call.ending()
    except Error as error:
        error.args = (f"{error}{_hints_for(error, settings)}",)
        raise
    for warning in ending["warnings"]:
        warnings.warn(warning, InputWarning, stacklevel=3)
    if not ending["json"] or ending["all_failed"]:
        raise Error("\n".join(filter(None, [ending["note"], ending["text"].rstrip()])), "no_result")
    return ending
