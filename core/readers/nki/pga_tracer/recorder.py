"""The instructions and tensors so far, as the words that `trace_reader.cpp` takes."""
from __future__ import annotations

import linecache
import math
import re
import sys
from array import array
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any, NamedTuple

from .faults import PastLimit

if TYPE_CHECKING:
    from .results import Result


# These three are in the order of the C++ enumerations.
class Memory(IntEnum):
    HBM = 0
    SBUF = 1
    PSUM = 2


class Kind(IntEnum):
    INTERNAL = 0
    INPUT = 1
    OUTPUT = 2
    CONSTANT = 3


class Engine(IntEnum):
    unknown = 0
    tensor = 1
    scalar = 2
    vector = 3
    gpsimd = 4
    sync = 5
    dma = 6


HBM, SBUF, PSUM = Memory.HBM, Memory.SBUF, Memory.PSUM


class Site(NamedTuple):
    """A line of the user's that makes tensors or instructions."""
    file: str
    line: int
    function: str
    call: str  # The first of ours on that line.
    variable: str  # What the line assigns to, if anything.


class Table:
    """Numbers each distinct entry."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}

    def number(self, entry: Hashable) -> int:
        return self.numbers.setdefault(entry, len(self.numbers))


def plain_number(value: Any) -> float | str:
    """JSON has no numbers for the infinite ones."""
    number = float(value)
    return number if math.isfinite(number) else str(number)


class Recorder:
    """An instruction is: operation, site, engine, inputs, outputs, and then three words for each operand.

    Those are its tensor, offset and pattern, or -1, its number among the immediates, and 0.
    """

    def __init__(self) -> None:
        self.words = array("q")
        self.tensors = array("q")  # Site, name, memory, kind, type, rows, columns, partition and address of each.
        self.count = 0
        self.most_instructions = 0
        self.generation = 2  # Of the NeuronCore.
        self.sbuf_bytes = 0  # That a kernel may use of each partition.
        self.operations, self.patterns, self.immediates, self.names = Table(), Table(), Table(), Table()
        self.sites: list[Site] = []
        self.warnings: dict[str, int] = {}  # With the site of each.
        self.pending: Result | None = None  # It has yet to learn where it goes.
        self.fixed_site: int | None = None  # While instructions are made for an earlier line.
        self._by_line: dict[tuple[str, int], int] = {}
        self._by_position: dict[tuple[int, int], tuple[int, CodeType]] = {}
        self._insertions: list[tuple[int, array[int]]] = []

    def operation(self, opcode: str, **attributes: Hashable) -> int:
        return self.operations.number((opcode, *attributes.items()))

    def site(self) -> int:
        if self.fixed_site is not None:
            return self.fixed_site
        frame = called = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame, called = frame.f_back, frame
        # A frame takes long to work out its line, and code long to hash. The entry keeps the id from being used again.
        position = (id(frame.f_code), frame.f_lasti)
        if position not in self._by_position:
            self._by_position[position] = (self._site_of(frame, called), frame.f_code)
        return self._by_position[position][0]

    def _site_of(self, frame: FrameType, called: FrameType) -> int:
        file, line = frame.f_code.co_filename, frame.f_lineno
        call = called.f_code.co_name
        if call.startswith("__"):
            call = getattr(called.f_locals.get("self"), "__name__", "") if call == "__call__" else ""
        number = self._by_line.setdefault((file, line), len(self.sites))
        if number == len(self.sites):
            assigned = re.match(r"\s*(?:\w+\.)*(\w+)\s*(?:\[.*?\]\s*|:[^=]*)?=(?!=)", linecache.getline(file, line))
            self.sites.append(Site(file, line, frame.f_code.co_name, call, assigned[1] if assigned else ""))
        return number

    @contextmanager
    def at(self, site: int) -> Iterator[None]:
        outer, self.fixed_site = self.fixed_site, site
        yield
        self.fixed_site = outer

    def warn(self, text: str) -> None:
        """Says it once, of the first line that gives cause."""
        if text not in self.warnings:
            self.warnings[text] = self.site()

    def settle(self) -> None:
        if self.pending is not None:
            self.pending.settle()

    def emit(self, operation: int, inputs: Sequence[Any], outputs: Sequence[Any], engine: int = Engine.unknown) -> None:
        self.settle()
        words = [operation, self.site(), engine, len(inputs), len(outputs)]
        for operand in inputs:
            if hasattr(operand, "layout"):
                words += operand.words()
            else:
                words += (-1, self.immediates.number(plain_number(operand)), 0)
        for operand in outputs:
            words += operand.words()
            operand.storage.is_written = True
        self.words.extend(words)
        self.count += 1
        if self.count > self.most_instructions:
            raise PastLimit(f"the kernel has more than the limit of {self.most_instructions} instructions")

    def insert(self, position: int, make: Callable[[], None]) -> None:
        """Puts what `make` emits where the words ended at `position`."""
        self.settle()
        words, self.words = self.words, array("q")
        make()
        self._insertions.append((position, self.words))
        self.words = words

    def finish(self) -> list[memoryview]:
        """The words, in pieces."""
        self.settle()
        pieces, start = [], 0
        for position, inserted in sorted(self._insertions, key=lambda insertion: insertion[0]):
            pieces += [memoryview(self.words)[start:position], memoryview(inserted)]
            start = position
        return [*pieces, memoryview(self.words)[start:]]


recorder = Recorder()
