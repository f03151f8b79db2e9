"""The memory behind a tensor and all its views: one of BIR's tensors."""
from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .dtypes import DType
from .recorder import Kind, Memory, recorder

Place = tuple[int, int]  # A partition, and a byte in it.
UNPLACED: Place = (0, -1)
_WORDS = 9  # Of an entry in Recorder.tensors.


class Fill(NamedTuple):
    """A tensor's first value. It is written when the tensor is first used, by `write`."""
    value: float
    write: Callable[[], None]


class Storage:
    __slots__ = "number", "name", "memory", "kind", "bytes", "is_written", "fill", "sums"

    def __init__(self, name: str, memory: Memory, dtype: DType, rows: int, columns: int, place: Place = UNPLACED,
                 kind: Kind = Kind.INTERNAL, site: int | None = None) -> None:
        site = recorder.site() if site is None else site
        self.number = len(recorder.tensors) // _WORDS
        self.name = name or recorder.sites[site].variable or "tile"
        self.memory, self.kind = memory, kind
        self.bytes = rows * columns * dtype.itemsize
        self.is_written = False
        self.fill: Fill | None = None
        self.sums: list[tuple[int, int, int, int]] | None = None  # The rows and bytes that matmuls have written.
        recorder.tensors.extend((site, recorder.names.number(self.name), memory, kind,
                                 recorder.names.number(dtype.bir_name), rows, columns, *place))

    def initialise(self) -> None:
        fill, self.fill = self.fill, None
        if fill:
            fill.write()

    def become_output(self) -> None:
        self.kind = recorder.tensors[self.number * _WORDS + 3] = Kind.OUTPUT
