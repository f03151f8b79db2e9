"""Where a view's elements lie, apart from its offset. Kernels use few layouts many times, so each exists once."""
from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from .dtypes import DType
from .faults import BrokenRule
from .recorder import recorder

Shape = tuple[int, ...]
Pair = tuple[int, int]  # A step and a count.
PARTITIONS = 128


def dense_strides(shape: Sequence[int]) -> Shape:
    return tuple(math.prod(shape[axis + 1:]) for axis in range(len(shape)))


def merged(pairs: Iterable[Pair]) -> list[Pair]:
    """The same elements in the same order, in the fewest pairs."""
    fewer: list[Pair] = []
    for step, count in pairs:
        if fewer and fewer[-1][0] == step * count:
            fewer[-1] = (step, fewer[-1][1] * count)
        elif count != 1:
            fewer.append((step, count))
    return fewer


class Layout:
    """`pitch` is the elements in a partition of the tensor, and 0 in HBM. No pairs are merged across axis `seam`."""
    __slots__ = "dtype", "shape", "strides", "pitch", "seam", "height", "width", "number", "derived"

    def __init__(self, dtype: DType, shape: Shape, strides: Shape, pitch: int, seam: int) -> None:
        self.dtype, self.shape, self.strides, self.pitch, self.seam = dtype, shape, strides, pitch, seam
        self.height = shape[0] if shape else 1
        self.width = math.prod(shape[1:])
        self.number = -1  # Among the patterns, once an instruction has used it.
        self.derived: dict[Any, Layout] = {}  # By the form of a subscript.

    def with_axes(self, shape: Iterable[int], strides: Iterable[int], seam: int = 1) -> Layout:
        return layout_of(self.dtype, tuple(shape), tuple(strides), self.pitch, seam)

    def reach(self, first_axis: int = 0) -> tuple[int, int]:
        """The lowest and the highest element, from the offset."""
        spans = [step * (count - 1) for step, count in zip(self.strides[first_axis:], self.shape[first_axis:])]
        return sum(span for span in spans if span < 0), sum(span for span in spans if span > 0)

    def pairs(self) -> list[Pair]:
        if 0 in self.shape:
            raise BrokenRule(f"an operand of shape {self.shape} is empty")
        pairs = list(zip(self.strides, self.shape)) or [(1, 1)]
        first = (self.pitch, 1) if self.pitch and self.height == 1 else pairs[0]
        if self.pitch and first[0] % self.pitch:
            raise BrokenRule("the first axis of an operand on chip does not walk the partitions")
        kept = merged(pairs[1:self.seam])
        return [first, *kept, *(merged(pairs[self.seam:]) or [(1, 1)])]

    def pairs_past_seam(self) -> int:
        return max(len(merged(zip(self.strides[self.seam:], self.shape[self.seam:]))), 1)

    def enrol(self) -> int:
        self.number = recorder.patterns.number((self.dtype.bir_name, False, *self.pairs()))
        return self.number

    def reshaped(self, shape: Shape) -> Layout | None:
        """Nothing if no strides give that.

        Each axis takes its count off the end of the merged pairs: (1, 24) as 6 by 4 gives 4 the step 1, and leaves
        (4, 6) for the other.
        """
        pairs = merged(zip(self.strides, self.shape))
        strides = []
        for size in reversed(shape):
            step, count = pairs.pop() if pairs else (self.pitch or 1, 1)
            if size < 1 or count % size:
                return None
            strides.append(step)
            if count > size:
                pairs.append((step * size, count // size))
        return None if pairs else self.with_axes(shape, reversed(strides))


@cache
def layout_of(dtype: DType, shape: Shape, strides: Shape, pitch: int, seam: int) -> Layout:
    """On chip a view has its partitions and at least one more axis."""
    if pitch and len(shape) < 2:
        return layout_of(dtype, (shape or (1,)) + (1,), (strides or (pitch,)) + (1,), pitch, 1)
    return Layout(dtype, shape, strides, pitch, seam)


@cache
def dense_layout(dtype: DType, shape: Shape, is_on_chip: bool) -> Layout:
    return layout_of(dtype, shape, dense_strides(shape), math.prod(shape[1:]) if is_on_chip else 0, 1)
