"""What a file imports for its tests, such as torch. It may be anything until the kernel itself needs it."""
from __future__ import annotations

import ast
from typing import Any

from . import launch
from .faults import Lacking, lacking_call

# They are never imported, even if they are installed: that takes seconds, and some would look for a chip.
FRAMEWORKS = frozenset("""torch torch_xla torch_neuronx torchvision jax jaxlib jax_neuronx neuronx_distributed scipy
                          ml_dtypes pytest matplotlib pandas transformers pga""".split())


class Absent:
    def __init__(self, name: str, why: Exception) -> None:
        self.__name__ = name  # A type is known by this, as in torch.bfloat16.
        self._why = why

    def __getattr__(self, name: str) -> Absent:
        if name.startswith("__") or name in ("layout", "content", "dtype"):
            raise AttributeError(name)
        return Absent(name, self._why)

    def _use(self, *given: Any, **_: Any) -> Any:
        if launch.current.is_allowed:
            raise self._why
        return given[0] if len(given) == 1 and callable(given[0]) else self  # As a decorator, it changes nothing.

    __call__ = __getitem__ = __or__ = __ror__ = __add__ = __sub__ = __mul__ = __truediv__ = __matmul__ = _use

    def __iter__(self) -> Any:
        raise self._why

    def __mro_entries__(self, _: object) -> tuple[type, ...]:
        return ()


def run_import(statement: ast.Import | ast.ImportFrom, file: str, names: dict[str, Any]) -> None:
    """Binds each of its names, to an Absent if it cannot be imported."""
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            alone: ast.stmt = ast.Import([alias])
            root = alias.name.partition(".")[0]
        else:
            alone = ast.ImportFrom(statement.module, [alias], statement.level)
            root = "" if statement.level else (statement.module or "").partition(".")[0]
        why: Exception = Lacking(f"{root} is left out, so the kernel itself cannot use it")
        try:
            if root not in FRAMEWORKS:
                exec(compile(ast.Module([ast.copy_location(alone, statement)], []), file, "exec"), names)
                continue
        except ImportError as failure:
            why = failure
            if isinstance(statement, ast.ImportFrom) and root in ("nki", "neuronxcc"):
                why = lacking_call(str(statement.module), alias.name)
        names[alias.asname or alias.name.partition(".")[0]] = Absent(alias.name, why)
