"""Loops, and the registers that bound those of the run time. Every loop is unrolled."""
from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .dtypes import INT32
from .recorder import SBUF, Engine, recorder
from .tensor import Tensor, new_tensor

TRIPS = "trips"  # The parameter that says how often a loop runs whose end is not known.
assumed = {TRIPS: 1}


def static_range(*bounds: Any, directives: object = None, **named: Any) -> range:
    given = [bound for bound in (*bounds, *map(named.get, ("start", "stop", "step"))) if bound is not None]
    return range(*(int(bound) if isinstance(bound, float) and bound.is_integer() else bound for bound in given))


class RolledLoop:
    """A loop of the older interface. The real front end runs its body once, for all trips.

    That shows where the body counts addresses up in a variable: each trip has those of the first.
    """
    is_used = False
    outermost: RolledLoop | None = None

    def __init__(self, *bounds: Any, **named: Any) -> None:
        RolledLoop.is_used = True
        self.trips = static_range(*bounds, **named)
        self.addresses: dict[tuple[int, int], int] = {}  # By the site, and by how often the trip has been there.
        self.visits: Counter[int] = Counter()

    def __len__(self) -> int:
        return len(self.trips)

    def __iter__(self) -> Iterator[int]:
        return iter(self.trips) if RolledLoop.outermost is not None else self._as_outermost()

    def _as_outermost(self) -> Iterator[int]:
        RolledLoop.outermost = self
        try:
            for trip in self.trips:
                self.visits.clear()
                yield trip
        finally:
            RolledLoop.outermost = None


def address_in_first_trip(address: int) -> int:
    loop, site = RolledLoop.outermost, recorder.site()
    if loop is None:
        return address
    loop.visits[site] += 1
    return loop.addresses.setdefault((site, loop.visits[site]), address)


class Register:
    """It has a number that the kernel put there, or else stands for the tile that it was loaded from."""

    def __init__(self, x: Any = None, **_: Any) -> None:
        self.content: Any = 0
        self.trips = 0  # So far, of the `while` that tests it.
        self.take(0 if x is None else x)

    def take(self, source: Any) -> None:
        self.content = source.content if isinstance(source, Register) else source

    def __bool__(self) -> bool:
        """For `while register:`"""
        goes_on = self.trips < _assumed_trips() if isinstance(self.content, Tensor) else bool(self.content)
        self.trips = self.trips + 1 if goes_on else 0
        return goes_on


def content_of(value: Any) -> Any:
    return value.content if isinstance(value, Register) else value


def register_move(dst: Register, src: Any = None, imm: Any = None, **_: Any) -> None:
    dst.take(imm if src is None else src)


def register_load(dst: Register, src: Tensor, **_: Any) -> None:
    word = new_tensor((1, 1), INT32, SBUF, "register")
    recorder.emit(recorder.operation("RegisterLoad"), (src,), (word,), Engine.sync)
    dst.take(word)


def register_store(dst: Tensor, src: Register, **_: Any) -> None:
    recorder.emit(recorder.operation("RegisterLoad"), (src.content,), (dst,), Engine.sync)


def _assumed_trips() -> int:
    recorder.warn(f"a loop ends on data, and is taken to run {assumed[TRIPS]} times; --arg {TRIPS}=N says otherwise")
    return assumed[TRIPS]


def dynamic_range(start: Any, stop: Any = None, step: int = 1, **_: Any) -> Iterable[int]:
    start, stop = map(content_of, (0, start) if stop is None else (start, stop))
    if isinstance(start, Tensor) or isinstance(stop, Tensor):
        start = 0 if isinstance(start, Tensor) else start
        stop = start + step * _assumed_trips()
    return range(start, stop, step)


def fori_loop(lower: Any, upper: Any, body_fun: Callable[[int], object], step: int = 1) -> None:
    for trip in dynamic_range(lower, upper, step):
        body_fun(trip)


def while_loop(init: Any, body_fun: Callable[[Any], Any]) -> None:
    for _ in range(_assumed_trips()):
        init = body_fun(init)


class NoReorder:
    """A context, or a loop's directive."""

    def __init__(self) -> None:
        recorder.warn("no_reorder is not followed: the scheduler may still move instructions")

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        pass
