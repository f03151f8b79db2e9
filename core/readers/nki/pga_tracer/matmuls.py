"""The instructions of the Tensor engine, as `nki.isa` has them, and what can be made of them."""
from __future__ import annotations

from functools import cache
from typing import Any

from . import engines
from .dtypes import DType
from .faults import BrokenRule
from .layout import PARTITIONS
from .recorder import HBM, SBUF, Engine, Kind, recorder
from .tensor import Tensor, new_tensor
from .transfers import dma_copy

WIDEST_MOVING = 512
WIDEST_VECTOR_TRANSPOSE = 32


@cache
def _operation(opcode: str, accumulates: bool, is_transpose: bool = False, is_double_row: bool = False) -> int:
    more: dict[str, Any] = {"is_transpose": True} if is_transpose else {}
    if is_double_row:
        more["perf_mode"] = "DoubleRow"
    return recorder.operation(opcode, accumulation_flag=0 if accumulates else 1, **more)


def _accumulates(dst: Tensor, wanted: bool | None) -> bool:
    """Left to the compiler, the first matmul into a part of PSUM overwrites it, and the others add to it.

    So zeros that only wait to be added to are never written.
    """
    storage, layout = dst.storage, dst.layout
    if storage.sums is None:
        storage.sums = []
        if storage.fill and storage.fill.value == 0:
            storage.fill = None
        if storage.is_written or storage.fill:
            storage.sums.append((0, PARTITIONS, 0, storage.bytes))
    row, column = divmod(dst.offset, layout.pitch or 1)
    size = layout.dtype.itemsize
    part = (row, row + layout.height, column * size, (column + layout.width) * size)
    is_begun = part in storage.sums or any(
        top < part[1] and row < bottom and left < part[3] and part[2] < right
        for top, bottom, left, right in storage.sums if _is_solid(dst))
    if not is_begun:
        storage.sums.append(part)
    return is_begun if wanted is None else bool(wanted)


def _is_solid(tile: Tensor) -> bool:
    """Strided tiles interleave, and so may share a span but no element."""
    return tile.layout.reach(1)[1] + 1 == tile.layout.width


def _require_shapes(dst: Tensor, stationary: Tensor, moving: Tensor, rows: int) -> None:
    left, right, result = stationary.layout, moving.layout, dst.layout
    if left.height != right.height or left.width != result.height * rows or right.width != result.width * rows:
        raise BrokenRule(f"a stationary tile of {left.shape} and a moving one of {right.shape} do not give a result "
                         f"of {result.shape}")


def nc_matmul(dst: Tensor, stationary: Tensor, moving: Tensor, is_stationary_onezero: bool = False,
              is_moving_onezero: bool = False, is_transpose: bool = False, accumulate: bool | None = None,
              tile_position: object = (), tile_size: Any = (), perf_mode: object = "none", **_: Any) -> None:
    is_double_row = perf_mode != "none" and "double_row" in str(perf_mode)
    _require_shapes(dst, stationary, moving, 2 if is_double_row else 1)
    if tile_size and tuple(tile_size) != (PARTITIONS, PARTITIONS):
        recorder.warn("matmuls on different tiles of the Tensor engine are timed one after another")
    accumulates = _accumulates(dst, False if is_transpose else accumulate)
    recorder.emit(_operation("Matmult", accumulates, is_transpose, is_double_row), (moving, stationary), (dst,),
                  Engine.tensor)


def nc_matmul_mx(dst: Tensor, stationary: Tensor, moving: Tensor, stationary_scale: Tensor, moving_scale: Tensor,
                 tile_position: object = None, tile_size: object = None, accumulate: bool | None = None,
                 **_: Any) -> None:
    _require_shapes(dst, stationary, moving, 1)
    recorder.emit(_operation("MatmultMx", _accumulates(dst, accumulate)),
                  (moving, stationary, moving_scale, stationary_scale), (dst,), Engine.tensor)


@cache
def identity(dtype: DType) -> Tensor:
    """The compiler's own, which all transposes of a type share."""
    shape = (PARTITIONS, PARTITIONS)
    tile = new_tensor(shape, dtype, SBUF, "identity")
    dma_copy(tile, new_tensor(shape, dtype, HBM, "identity_matrix", kind=Kind.CONSTANT))
    return tile


@cache
def ones(dtype: DType) -> Tensor:
    tile = new_tensor((1, PARTITIONS), dtype, SBUF, "ones")
    engines.memset(tile, 1)
    return tile


def transposes_on_vector(data: Tensor, engine: Engine) -> bool:
    is_small = max(data.layout.height, data.layout.width) <= WIDEST_VECTOR_TRANSPOSE
    return engine == Engine.vector or (engine == Engine.unknown and is_small)


def nc_transpose(dst: Tensor, data: Tensor, engine: Engine = Engine.unknown, **_: Any) -> None:
    height, width = data.layout.height, data.layout.width
    if (dst.layout.height, dst.layout.width) != (width, height):
        raise BrokenRule(f"the transpose of {data.shape} does not have the shape {dst.shape}")
    if engine != Engine.vector and (dst.memory is not SBUF and data.memory is SBUF or engine == Engine.tensor):
        nc_matmul(dst, data, identity(data.dtype)[:height, :height], is_transpose=True)
    elif max(height, width) <= WIDEST_VECTOR_TRANSPOSE:
        recorder.emit(recorder.operation("StreamTranspose"), (data,), (dst,), Engine.vector)
    else:
        raise BrokenRule(f"only the Tensor engine transposes a tile of {data.shape}, and only from SBUF to PSUM")
