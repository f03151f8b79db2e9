"""Calls that return a tile, as all of the older interface's do, and the assignments that say where it goes.

In `a[i] = nisa.tensor_copy(b)` the compiler makes one instruction, which writes to `a[i]`. So a call only returns a
Result, and its instructions are recorded when that is assigned. If anything else comes first, it gets its own tile.
"""
from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from . import engines, matmuls, transfers
from .dtypes import FLOAT32, DType, dtype_of
from .faults import BrokenRule
from .indices import Box, Mask
from .layout import Layout, Shape, dense_layout
from .recorder import HBM, PSUM, SBUF, Memory, recorder
from .tensor import Tensor, new_tensor

Maker = Callable[..., None]  # Records the instructions that write to its first argument.


class Result(Tensor):
    """`boxes` are where a mask lets it be written, or None for everywhere."""
    __slots__ = "home", "make", "site", "boxes", "is_product", "position"

    def __init__(self, shape: Shape, dtype: DType, home: Memory, make: Maker, boxes: list[Box] | None = None,
                 is_product: bool = False) -> None:
        recorder.settle()
        self.offset, self.overruns, self.indirection = 0, (), None
        self.layout = dense_layout(dtype, shape, True)
        self.home, self.make, self.boxes, self.is_product = home, make, boxes, is_product
        self.position: int | None = None  # Where its instructions would go, once it has been assigned.
        self.site = recorder.site()
        recorder.pending = self

    def __getattr__(self, name: str) -> Any:
        if name != "storage":
            raise AttributeError(f"a tile has no attribute '{name}'")
        self.settle()
        return self.storage

    @property
    def memory(self) -> Memory:
        return self.home

    def _part(self, offset: int, layout: Layout) -> Tensor:
        return self if layout is self.layout and not offset else super()._part(offset, layout)

    def _record(self, make: Callable[[], None]) -> None:
        if recorder.pending is self:
            recorder.pending = None
        outer, recorder.fixed_site = recorder.fixed_site, self.site
        make()
        recorder.settle()
        recorder.fixed_site = outer

    def settle(self) -> None:
        """Gives it a tile of its own. One that is used again after an assignment needs that too, from back then."""
        self._record(self._make_own_tile)

    def _make_own_tile(self) -> None:
        tile = new_tensor(self.layout.shape, self.layout.dtype, self.home)
        self.storage = tile.storage
        if self.position is None:
            self.make(tile)
        else:
            recorder.insert(self.position, lambda: self.make(tile))

    def go_to(self, dst: Tensor, accumulates: bool = False) -> None:
        if dst.layout.shape != self.layout.shape:
            dst = dst.reshape(self.layout.shape)
        if accumulates:
            self._record(lambda: self.make(dst, None))
        else:
            self._record(lambda: self.make(dst))
            boxes = self.boxes
            self.make = lambda tile: _move_boxes(tile, dst, boxes)
        self.position = len(recorder.words)


def boxes_of(mask: Any, shape: Shape) -> list[Box] | None:
    if isinstance(mask, Mask):
        return mask.boxes(shape)
    return None if mask is None or mask else []


def each_box(boxes: list[Box] | None, shape: Shape, instruction: Maker, *operands: Any) -> None:
    """Records the instruction for each box, on the parts of its tiles that lie there."""
    if boxes is None:
        instruction(*operands)
        return
    for box in boxes:
        instruction(*(each.clipped(box, shape) if isinstance(each, Tensor) else each for each in operands))


def result_of(instruction: Maker, shape: Shape, dtype: Any, mask: Any, *operands: Any) -> Result:
    """Of an instruction that works element by element, and takes its result first."""
    boxes = None if mask is None else boxes_of(mask, shape)
    return Result(shape, dtype_of(dtype), SBUF, lambda dst: each_box(boxes, shape, instruction, dst, *operands), boxes)


def fitted(tile: Tensor, shape: Shape) -> Tensor:
    """A view of it in `shape`, by numpy's broadcasting or else by reshaping. Partitions take instructions to copy."""
    if tile.layout.shape == shape:
        return tile
    if tile.size == math.prod(shape):
        return tile if tile.overruns else tile.reshape(shape)
    if tile.memory is not HBM and tile.layout.height == 1 and shape[0] > 1:
        return fitted(_across_partitions(tile, shape[0]), shape)
    while tile.ndim < len(shape):
        tile = tile.expand_dims(0 if tile.memory is HBM else 1)
    if tile.ndim > len(shape) or any(own not in (1, size) for own, size in zip(tile.shape, shape)):
        raise BrokenRule(f"a tile of shape {tile.shape} does not go with one of {shape}")
    return tile.with_axes(shape, [stride * (own == size) for stride, own, size in zip(tile.strides, tile.shape, shape)])


def _across_partitions(row: Tensor, height: int) -> Tensor:
    """A matmul with ones does it, for floats."""
    row = in_sbuf(row)
    tile = new_tensor((height, *row.shape[1:]), row.dtype, SBUF)
    if not row.dtype.is_float or row.layout.reshaped((1, row.size)) is None:
        transfers.dma_copy(tile, row.broadcast(0, height))
        return tile
    for start in range(0, row.size, matmuls.WIDEST_MOVING):
        strip = slice(start, start + matmuls.WIDEST_MOVING)
        moving = row.reshape(1, -1)[:, strip]
        bank = new_tensor((height, moving.size), FLOAT32, PSUM)
        matmuls.nc_matmul(bank, matmuls.ones(row.dtype)[:, :height], moving)
        recorder.emit(recorder.operation("AbstractCopy"), (bank,), (tile.reshape(height, -1)[:, strip],))
    return tile


def broadcast_to(src: Any = None, shape: Sequence[int] = (), dtype: object = None, *, x: Any = None,
                 **_: Any) -> Tensor:
    tile = fitted(src if x is None else x, tuple(shape))
    return tile if dtype is None or tile.dtype == dtype else copy(tile, dtype)


def in_sbuf(tile: Any) -> Any:
    """For the instructions that cannot reach PSUM. The compiler adds the copy."""
    if not isinstance(tile, Tensor) or tile.memory is not PSUM:
        return tile
    copied = new_tensor(tile.shape, tile.dtype, SBUF)
    _move_boxes(copied, tile, tile.boxes if isinstance(tile, Result) else None)
    return copied


def move(dst: Tensor, src: Tensor) -> None:
    """By whatever can reach both."""
    if src.memory is HBM and dst.memory is PSUM:
        engines.tensor_copy(dst, load(src))
    elif HBM in (src.memory, dst.memory):
        transfers.dma_copy(dst, in_sbuf(src))
    else:
        engines.tensor_copy(dst, src)


def _move_boxes(dst: Tensor, src: Tensor, boxes: list[Box] | None) -> None:
    each_box(boxes, src.shape, move, dst, src)


def assign(dst: Tensor, value: Any, mask: Any = None) -> None:
    if not isinstance(value, Tensor):
        each_box(boxes_of(mask, dst.shape), dst.shape, engines.memset, dst, value)
        return
    pending = recorder.pending
    if pending is not None and value is pending and mask is None and _can_write(pending, dst):
        pending.go_to(dst)
    elif value.offset != dst.offset or value.layout is not dst.layout or value.storage is not dst.storage:
        if dst.size == value.size and not dst.overruns and dst.layout.reshaped(value.shape) and mask is None:
            dst = dst.reshape(value.shape)
        boxes = value.boxes if isinstance(value, Result) and mask is None else boxes_of(mask, dst.shape)
        is_whole = boxes is None and dst.size == value.size
        _move_boxes(dst, value if is_whole else fitted(value, dst.shape), boxes)


def _can_write(result: Result, dst: Tensor) -> bool:
    """Only the Tensor engine's results must go to PSUM. A transfer's must not, and a cast is kept."""
    own, other = result.layout, dst.layout
    return (dst.memory is result.home and own.height == other.height and own.width == other.width
            and (own.dtype is other.dtype or own.dtype.itemsize >= other.dtype.itemsize and not result.is_product)
            and (own.shape == other.shape or not dst.overruns and other.reshaped(own.shape) is not None)
            and dst.indirection is None)


def add_to(dst: Tensor, value: Any) -> Tensor:
    """`+=`, which for a product and a tile in PSUM is the Tensor engine's own accumulation."""
    if value is recorder.pending and value is not None and value.is_product and _can_write(value, dst):
        value.go_to(dst, accumulates=True)
    else:
        assign(dst, dst + value)
    return dst


def copy(src: Tensor, dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    return result_of(move, src.layout.shape, dtype or src.layout.dtype, mask, src)


def load(src: Tensor, dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    if src.memory is not HBM:
        raise BrokenRule(f"{src.name} is loaded, but is not in HBM")
    while src.ndim < 2:
        src = src.with_axes((*src.shape, 1), (*src.strides, 1))
    return result_of(transfers.dma_copy, src.layout.shape, dtype or src.layout.dtype, mask, src)


def store(dst: Tensor, value: Any, mask: Any = None, **_: Any) -> None:
    if dst.memory is not HBM:
        raise BrokenRule(f"{dst.name} is stored to, but is not in HBM")
    if isinstance(value, Result):
        value = Tensor(value.storage, 0, value.layout)  # Its own mask does not limit the store.
    assign(dst, value, mask)
