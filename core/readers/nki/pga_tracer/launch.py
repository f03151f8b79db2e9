"""`nki.jit` and its like, and the programs of a launch grid. One core runs those one after another."""
from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

from .recorder import recorder
from .tensor import Tensor

_ON_ONE_CORE = "the programs of all cores run on one, one after another"


class CalledOnImport(BaseException):
    """A script calls its kernel at the top level, to test it."""


class Launch:
    """The one under way."""

    def __init__(self) -> None:
        self.is_allowed = False  # Not while files are imported.
        self.is_running = False
        self.skips_rewrites = False
        self.spans_cores = False
        self.grid: tuple[int, ...] = ()
        self.program: tuple[int, ...] = ()
        self.shared: list[Tensor] = []  # What the first program made in shared HBM. The others get the same.
        self.next_shared = 0


current = Launch()


def shared(is_shared: bool, make: Callable[[], Tensor]) -> Tensor:
    if not is_shared or not current.grid:
        return make()
    if current.next_shared == len(current.shared):
        current.shared.append(make())
    current.next_shared += 1
    return current.shared[current.next_shared - 1]


class Cores(int):
    """`nl.nc`: an axis of a grid that is spread over cores."""

    def __new__(cls, count: int) -> Cores:
        recorder.warn(_ON_ONE_CORE)
        return super().__new__(cls, count)


def spmd_dim(*sizes: int) -> int:
    return functools.reduce(operator.mul, sizes, 1)


class Kernel:
    grid_is_of_cores = False

    def __init__(self, function: Callable[..., Any], grid: tuple[int, ...] = ()) -> None:
        self.func, self.grid = function, grid
        functools.update_wrapper(self, function, updated=())

    def __getitem__(self, grid: Any) -> Kernel:
        sizes = grid if isinstance(grid, (tuple, list)) else (grid,)
        return type(self)(self.func, tuple(max(operator.index(size), 1) for size in sizes))

    def __call__(self, *given: Any, **named: Any) -> Any:
        if not current.is_allowed:
            raise CalledOnImport("the stand-in for NKI computes nothing; give the kernel to pga.sweep or pga.inspect")
        if current.is_running:
            return self.func(*given, **named)
        current.is_running, current.grid, current.shared = True, self.grid, []
        current.spans_cores = self.grid_is_of_cores and spmd_dim(*self.grid) > 1
        for current.program in itertools.product(*map(range, self.grid)):
            current.next_shared = 0
            returned = self.func(*given, **named)
        current.is_running, current.grid = False, ()
        return returned


class KernelOnCores(Kernel):
    """In the newer interface each program has a core of its own."""
    grid_is_of_cores = True


def jit(func: Any = None, *_: Any, made: type[Kernel] = Kernel, **named: Any) -> Any:
    """With or without parentheses."""
    func = func or named.get("kernel") or named.get("fn")
    if func is None:
        return functools.partial(jit, made=made)
    return func if isinstance(func, Kernel) else made(func)


def simulate_kernel(kernel: Any, *given: Any, **named: Any) -> Any:
    return jit(kernel)(*given, **named)


def skip_middle_end_transformations(func: Any = None) -> Any:
    if func is None:
        return skip_middle_end_transformations

    @functools.wraps(func, updated=())
    def skipping(*given: Any, **named: Any) -> Any:
        current.skips_rewrites = True
        return func(*given, **named)
    return Kernel(skipping)


def unchanged(func: Any = None, *_: Any, **__: Any) -> Any:
    """A decorator that only instructs the compiler."""
    return func if callable(func) else unchanged


def program_id(axis: int = 0) -> int:
    if current.spans_cores:
        recorder.warn(_ON_ONE_CORE)
    return current.program[axis] if axis < len(current.grid) else 0


def num_programs(axes: Any = None) -> int:
    wanted = range(len(current.grid)) if axes is None else axes if isinstance(axes, (tuple, list)) else [axes]
    return spmd_dim(*(current.grid[axis] for axis in wanted if axis < len(current.grid)))


def program_ndim() -> int:
    return len(current.grid)
