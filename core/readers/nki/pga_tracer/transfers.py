"""The instructions of the DMA engines, as `nki.isa` has them."""
from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import Any

from .faults import BrokenRule
from .operators import alu_of
from .recorder import HBM, Engine, recorder
from .tensor import Tensor


class DgeMode(IntEnum):
    """Who writes a transfer's descriptors: GpSimd, a block of hardware, or the compiler."""
    unknown = 0
    swdge = 1
    hwdge = 2
    none = 3


@cache
def _operation(opcode: str, dge_mode: DgeMode, mode: str, combiner: object) -> int:
    attributes = {"dge_type": "None" if dge_mode == DgeMode.none else "", "mode": mode,
                  "cce_op": alu_of(combiner) if combiner else ""}
    return recorder.operation(opcode, **{key: value for key, value in attributes.items() if value})


def _along(tile: Tensor, array: Tensor) -> Tensor:
    """A view of HBM whose first axis walks the tile's partitions, if there is one."""
    if array.layout.height == tile.layout.height or array.memory is not HBM or array.overruns or array.indirection:
        return array
    layout = array.layout.reshaped(tile.shape)
    return Tensor(array.storage, array.offset, layout) if layout else array


def _transfer(dst: Tensor, sources: list[Tensor], dge_mode: DgeMode, engine: Engine, mode: str = "",
              combiner: object = None) -> None:
    for source in sources:
        if source.size != dst.size:
            raise BrokenRule(f"a transfer takes a shape of {source.shape} to one of {dst.shape}")
    holders = [each.indirection.holder for each in (*sources, dst) if each.indirection]
    reads_hbm, writes_hbm = sources[0].memory is HBM, dst.memory is HBM
    opcode = "DMACopy" if reads_hbm == writes_hbm or mode else "Load" if reads_hbm else "Save"
    if holders and not mode:
        opcode = "IndirectSave" if dst.indirection else "IndirectLoad"
    if holders and any(holder.layout.height > 1 for holder in holders):
        dge_mode = DgeMode.swdge
    recorder.emit(_operation(opcode, DgeMode.unknown if holders else dge_mode, mode, combiner), sources + holders,
                  (dst,), Engine.gpsimd if dge_mode == DgeMode.swdge else engine)


def dma_copy(dst: Tensor, src: Tensor, priority: object = None, oob_mode: object = None,
             dge_mode: DgeMode = DgeMode.unknown, engine: Engine = Engine.unknown, *, dst_rmw_op: object = None,
             **_: Any) -> None:
    if dst.layout.height != src.layout.height:
        dst, src = (dst, _along(dst, src)) if src.memory is HBM else (_along(src, dst), src)
    _transfer(dst, [src], dge_mode, engine, "CCE" if dst_rmw_op else "", dst_rmw_op)


def dma_transpose(dst: Tensor, src: Tensor, axes: object = None, priority: object = None,
                  dge_mode: DgeMode = DgeMode.unknown, **_: Any) -> None:
    _transfer(dst, [src], dge_mode, Engine.unknown, "Transpose")


def dma_compute(dst: Tensor, srcs: Sequence[Tensor], reduce_op: object = "add", scales: object = None,
                **_: Any) -> None:
    """The first source is copied, unless it is the result itself, and each of the others is combined with that."""
    in_place = [each for each in srcs if each.storage is dst.storage and each.offset == dst.offset]
    first, *others = in_place[:1] + [each for each in srcs if each not in in_place[:1]]
    if not in_place:
        dma_copy(dst, first)
    for source in others:
        dma_copy(dst, source, dst_rmw_op=reduce_op)
