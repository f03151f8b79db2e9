"""`neuronxcc.nki.isa`: the same instructions as in `nki.isa`, but they take masks and return their results."""
from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from . import engines, matmuls, transfers
from .dtypes import FLOAT32, INT32, UINT32, DType, dtype_of, wider
from .engines import ReduceCmd
from .faults import Lacking
from .indices import Box, Index, Mask
from .layout import Shape
from .masks import MaskedView, overlap, unmasked
from .recorder import PSUM, SBUF, Engine, Memory
from .results import Maker, Result, boxes_of, copy, each_box, fitted, in_sbuf, result_of
from .tensor import Tensor


def _like(data: Tensor, instruction: Maker, dtype: object, mask: Any, *operands: Any) -> Tensor:
    return result_of(instruction, data.layout.shape, dtype or data.layout.dtype, mask, *operands)


def _into(dst: Tensor, instruction: Maker, mask: Any, *operands: Any) -> None:
    each_box(boxes_of(mask, dst.shape), dst.shape, instruction, dst, *operands)


def _beside(first: Tensor, second: Any) -> Any:
    """An engine reads only one operand from PSUM."""
    return in_sbuf(second) if first.memory is PSUM else second


def tensor_copy(src: Tensor, *, mask: Any = None, dtype: object = None, engine: Engine = Engine.unknown,
                **_: Any) -> Tensor:
    return _like(src, engines.tensor_copy, dtype, mask, src, engine)


tensor_copy_dynamic_src = tensor_copy


def tensor_copy_dynamic_dst(*, dst: Tensor, src: Tensor, mask: Any = None, engine: Engine = Engine.unknown,
                            **_: Any) -> None:
    _into(dst, engines.tensor_copy, mask, src, engine)


def tensor_copy_predicated(*, src: Any, dst: Tensor, predicate: Tensor, reverse_pred: bool = False, mask: Any = None,
                           **_: Any) -> None:
    _into(dst, engines.tensor_copy_predicated, mask, src, predicate, reverse_pred)


def memset(shape: Sequence[int], value: Any, dtype: object, *, mask: Any = None, engine: Engine = Engine.unknown,
           **_: Any) -> Tensor:
    return result_of(engines.memset, tuple(map(int, shape)), dtype, mask, value, engine)


def tensor_tensor(data1: Tensor, data2: Tensor, op: object, *, dtype: object = None, mask: Any = None,
                  engine: Engine = Engine.unknown, **_: Any) -> Tensor:
    larger = data1 if data1.size >= data2.size else data2
    return _like(larger, engines.tensor_tensor, dtype or wider(data1.dtype, data2.dtype), mask,
                 fitted(data1, larger.shape), fitted(_beside(data1, data2), larger.shape), op, engine)


def tensor_scalar(data: Tensor, op0: object, operand0: Any, reverse0: bool = False, op1: object = None,
                  operand1: Any = None, reverse1: bool = False, *, dtype: object = None, mask: Any = None,
                  engine: Engine = Engine.unknown, **_: Any) -> Tensor:
    return _like(data, engines.tensor_scalar, dtype, mask, data, op0, _beside(data, operand0), reverse0, op1,
                 _beside(data, operand1), reverse1, engine)


def tensor_scalar_reduce(*, data: Tensor, op0: object, operand0: Any, reduce_op: object, reduce_res: Tensor,
                         reverse0: bool = False, dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    return _like(data, engines.tensor_scalar_reduce, dtype, mask, data, op0, operand0, reduce_op, reduce_res, reverse0)


def tensor_scalar_cumulative(*, src: Tensor, dst: Tensor, op0: object, op1: object, imm0: Any, imm1: Any = None,
                             reduce_cmd: ReduceCmd = ReduceCmd.reset_reduce, mask: Any = None, **_: Any) -> None:
    _into(dst, engines.tensor_scalar_cumulative, mask, src, op0, op1, imm0, imm1, reduce_cmd)


def scalar_tensor_tensor(*, data: Tensor, op0: object, operand0: Any, op1: object, operand1: Tensor,
                         reverse0: bool = False, reverse1: bool = False, dtype: object = None, mask: Any = None,
                         **_: Any) -> Tensor:
    return _like(data, engines.scalar_tensor_tensor, dtype, mask, data, op0, operand0, op1,
                 fitted(_beside(data, operand1), data.shape), reverse0, reverse1)


def tensor_tensor_scan(data0: Tensor, data1: Tensor, initial: Any, op0: object, op1: object, reverse0: bool = False,
                       reverse1: bool = False, *, dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    return _like(data0, engines.tensor_tensor_scan, dtype or wider(data0.dtype, data1.dtype), mask, data0,
                 _beside(data0, data1), initial, op0, op1, reverse0, reverse1)


def activation(op: object, data: Tensor, *, bias: Any = None, scale: Any = 1.0, reduce_op: object = None,
               reduce_res: Tensor | None = None, reduce_cmd: ReduceCmd = ReduceCmd.idle, mask: Any = None,
               dtype: object = None, **_: Any) -> Tensor:
    return _like(data, engines.activation, dtype, mask, op, data, in_sbuf(bias), in_sbuf(scale), reduce_op, reduce_res,
                 reduce_cmd)


def activation_reduce(op: object, data: Tensor, **named: Any) -> Tensor:
    return activation(op, data, reduce_cmd=ReduceCmd.reset_reduce, **named)


def reciprocal(data: Tensor, *, dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    return _like(data, engines.reciprocal, dtype, mask, data)


def dropout(data: Tensor, prob: Any, *, mask: Any = None, dtype: object = None, **_: Any) -> Tensor:
    return _like(data, engines.PLAIN["dropout"], dtype, mask, data, prob)


def range_select(*, on_true_tile: Tensor, comp_op0: object, comp_op1: object, bound0: Any, bound1: Any,
                 reduce_cmd: ReduceCmd = ReduceCmd.idle, reduce_res: Tensor | None = None,
                 reduce_op: object = "maximum", range_start: int = 0, mask: Any = None, dtype: object = None,
                 **_: Any) -> Tensor:
    return _like(on_true_tile, engines.range_select, dtype, mask, on_true_tile, comp_op0, comp_op1, bound0, bound1,
                 reduce_cmd, reduce_res, reduce_op, range_start)


def select_reduce(*, dst: Tensor, predicate: Tensor, on_true: Tensor, on_false: Any, reduce_res: Tensor | None = None,
                  reduce_cmd: ReduceCmd = ReduceCmd.idle, reduce_op: object = "maximum", reverse_pred: bool = False,
                  mask: Any = None, **_: Any) -> None:
    _into(dst, engines.select_reduce, mask, predicate, on_true, on_false, reduce_res, reduce_cmd, reduce_op,
          reverse_pred)


def nc_match_replace8(*, data: Tensor, vals: Tensor, imm: Any, dst_idx: Tensor | None = None, mask: Any = None,
                      dtype: object = None, **_: Any) -> Tensor:
    return _like(data, engines.nc_match_replace8, dtype, mask, data, vals, imm, dst_idx)


def nc_stream_shuffle(src: Tensor, dst: Tensor, shuffle_mask: Sequence[int], *, mask: Any = None, **_: Any) -> None:
    _into(dst, engines.nc_stream_shuffle, mask, src, shuffle_mask)


def _affine(expression: Index, shape: Shape) -> tuple[list[tuple[int, int]], int, int]:
    """Its pattern, offset and step between partitions, over a tile of that shape."""
    steps = [step * (size > 1) for step, size in zip(expression.slopes.steps, expression.shape)] + [0] * len(shape)
    return list(zip(steps[1:], shape[1:])), expression.start, steps[0]


def iota(expr: Index, dtype: object, *, mask: Any = None, **_: Any) -> Tensor:
    return result_of(lambda dst: engines.iota(dst, *_affine(expr, dst.shape)), expr.shape, dtype, None)


def affine_select(pred: Mask, on_true_tile: Tensor, on_false_value: Any, *, mask: Any = None, dtype: object = None,
                  **_: Any) -> Tensor:
    """Each term of the predicate takes an instruction."""
    def select(dst: Tensor, tile: Tensor) -> None:
        for term in pred.terms:
            pattern, offset, step = _affine(term, dst.shape)
            engines.affine_select(dst, pattern, step, tile, on_false_value, "greater_equal", offset)
            tile = dst
    return _like(on_true_tile, select, dtype, None, in_sbuf(on_true_tile))


def _of_rows(instruction: Maker, data: Tensor, free: Shape, dtype: object, mask: Any, *others: Any) -> Tensor:
    """For a result that has the input's partitions and a width of its own. The mask is of the input."""
    boxes = boxes_of(mask, data.shape)

    def make(dst: Tensor) -> None:
        everywhere: list[Box] = [()]
        for box in everywhere if boxes is None else boxes:
            instruction(dst.clipped(box[:1], data.shape), data.clipped(box, data.shape), *others)
    return Result((len(data), *free), dtype_of(dtype or data.dtype), SBUF, make)


def bn_stats(data: Tensor, *, mask: Any = None, dtype: object = None, **_: Any) -> Tensor:
    return _of_rows(engines.PLAIN["bn_stats"], data, (6,), dtype, mask)


def bn_aggr(data: Tensor, *, mask: Any = None, dtype: object = None, **_: Any) -> Tensor:
    return _of_rows(engines.PLAIN["bn_aggr"], data, (2,), dtype, mask)


def max8(*, src: Tensor, mask: Any = None, dtype: object = None, **_: Any) -> Tensor:
    return _of_rows(engines.PLAIN["max8"], src, (8,), dtype, mask)


def nc_find_index8(*, data: Tensor, vals: Tensor, mask: Any = None, dtype: object = None, **_: Any) -> Tensor:
    return _of_rows(engines.PLAIN["nc_find_index8"], data, (8,), dtype or UINT32, mask, vals)


def sequence_bounds(*, segment_ids: Tensor, dtype: object = None, **_: Any) -> Tensor:
    return _of_rows(engines.PLAIN["sequence_bounds"], segment_ids, (2, segment_ids.layout.width), dtype or INT32, None)


def local_gather(src_buffer: Tensor, index: Tensor, num_elem_per_idx: int = 1, num_valid_indices: int | None = None,
                 *, mask: Any = None, **_: Any) -> Tensor:
    """Each of GpSimd's cores takes the indices of its 16 partitions."""
    return _of_rows(engines.PLAIN["local_gather"], src_buffer,
                    (num_valid_indices or 16 * index.layout.width, num_elem_per_idx), None, None, index)


def tensor_partition_reduce(op: object, data: Tensor, *, mask: Any = None, dtype: object = None, **_: Any) -> Tensor:
    boxes, data = boxes_of(mask, data.shape), in_sbuf(data)
    return Result((1, *data.shape[1:]), dtype_of(dtype or data.dtype), SBUF,
                  lambda dst: each_box(boxes, data.shape, engines.tensor_partition_reduce, dst, op, data))


def tensor_reduce(op: object, data: Tensor, axis: Any, *, mask: Any = None, dtype: object = None, negate: bool = False,
                  keepdims: bool = False, **_: Any) -> Tensor:
    reduced = engines.reduced_axes(data, axis)
    kept = tuple(1 if each in reduced else size for each, size in enumerate(data.shape))
    boxes = boxes_of(mask, data.shape)
    if boxes and len(boxes) > 1:
        raise Lacking("the mask of a reduction must leave a rectangle")
    shape = kept if keepdims else tuple(size for each, size in enumerate(data.shape) if each not in reduced)
    return Result(shape, dtype_of(dtype or data.dtype), SBUF, lambda dst: each_box(
        boxes, data.shape, engines.tensor_reduce, dst if boxes is None else dst.reshape(kept), op, data, reduced,
        negate))


def dma_copy(*, dst: Tensor, src: Tensor, mask: Any = None, **named: Any) -> None:
    _into(dst, lambda part, source: transfers.dma_copy(part, source, **named), mask, src)


def transposed(instruction: Maker, data: Tensor, dtype: DType, home: Memory, mask: Any) -> Tensor:
    """The mask is of the input."""
    shape = (data.layout.width, data.layout.height)
    boxes = boxes_of(mask, data.shape)

    def make(dst: Tensor) -> None:
        for box in boxes or ():
            instruction(dst.clipped(box[::-1], shape), data.clipped(box, data.shape))
    return Result(shape, dtype, home, make if boxes is not None else lambda dst: instruction(dst, data),
                  boxes and [box[::-1] for box in boxes])


def dma_transpose(src: Tensor, *, axes: Sequence[int] | None = None, mask: Any = None, dtype: object = None,
                  **_: Any) -> Tensor:
    if src.ndim == 2:
        return transposed(transfers.dma_transpose, src, dtype_of(dtype or src.dtype), SBUF, mask)
    shape = tuple(src.shape[axis] for axis in axes or (src.ndim - 1, *range(1, src.ndim - 1), 0))
    return result_of(transfers.dma_transpose, shape, dtype or src.dtype, None, src)


def _transpose_in_squares(dst: Tensor, data: Tensor) -> None:
    """The compiler cuts a tile that is too large for the Vector engine."""
    side = matmuls.WIDEST_VECTOR_TRANSPOSE
    data = data.reshape(len(data), -1)
    for row, column in itertools.product(range(0, len(data), side), range(0, len(dst), side)):
        rows, columns = slice(row, row + side), slice(column, column + side)
        matmuls.nc_transpose(dst[columns, rows], data[rows, columns], Engine.vector)


def nc_transpose(data: Tensor, *, mask: Any = None, dtype: object = None, engine: Engine = Engine.unknown,
                 **_: Any) -> Tensor:
    own_type = dtype_of(dtype or data.dtype)
    if matmuls.transposes_on_vector(data, engine):
        return transposed(_transpose_in_squares, data, own_type, SBUF, mask)
    return transposed(matmuls.nc_transpose, in_sbuf(data), own_type, PSUM, mask)


def _of_one_type(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """The compiler widens the narrower operand, and makes floats of integers."""
    if first.layout.dtype is second.layout.dtype and first.layout.dtype.is_float:
        return first, second
    common = wider(first.dtype, second.dtype)
    common = common if common.is_float else FLOAT32
    first, second = (each if each.dtype.is_float and each.itemsize == common.itemsize else copy(each, common)
                     for each in (first, second))
    return first, second


def _masked_factors(stationary: Tensor, moving: Tensor, mask: Any) -> tuple[Tensor, Tensor, Box] | None:
    """A term along the partitions shortens the sum. Another goes with the factor that has its length."""
    if not isinstance(mask, Mask):
        return (stationary, moving, ()) if mask else None
    factors, box = [stationary, moving], [(0, stationary.layout.width), (0, moving.layout.width)]
    for side, factor in enumerate(factors):
        rival = factors[1 - side].shape[-1]
        own = Mask(tuple(term for term in mask.terms if not any(term.slopes.steps[1:])
                         or term.shape[-1] == factor.shape[-1] and (factor.overruns or rival != term.shape[-1])))
        boxes = own.boxes(factor.shape)
        if boxes == []:
            return None
        if boxes:
            factors[side], box[side] = factor.clipped(boxes[0], factor.shape), boxes[0][-1]
    return factors[0], factors[1], tuple(box)


def _common_rows(stationary: Tensor, moving: Tensor) -> tuple[Tensor, Tensor, Box] | None:
    """Of factors that are masked by subscripts: the parts that meet, and the box of their product."""
    (left, left_box), (right, right_box) = unmasked(stationary), unmasked(moving)
    rows = overlap(left_box[0], right_box[0])
    left, right = left.clipped((rows, *left_box[1:]), left.shape), right.clipped((rows, *right_box[1:]), right.shape)
    if not left.size or not right.size:
        return None
    return left, right, (left_box[1] if left.ndim == 2 else (0, left.layout.width), *right_box[1:])


def nc_matmul(stationary: Tensor, moving: Tensor, *, is_transpose: bool = False, mask: Any = None,
              tile_size: object = (), perf_mode: object = "none", **_: Any) -> Tensor:
    rows = 1 if perf_mode == "none" or "double_row" not in str(perf_mode) else 2
    factors: tuple[Tensor, Tensor, Box] | None = (stationary, moving, ())
    if stationary.__class__ is MaskedView or moving.__class__ is MaskedView:
        factors = _common_rows(stationary, moving)
        stationary, moving = unmasked(stationary)[0], unmasked(moving)[0]
    if factors is not None and mask is not None:
        factors = _masked_factors(factors[0], factors[1], mask)
    shape = (stationary.layout.width // rows, *moving.layout.shape[rows:])
    if factors is None:
        return Result(shape, FLOAT32, PSUM, lambda *_: None, [], is_product=True)
    left, right = _of_one_type(in_sbuf(factors[0]), in_sbuf(factors[1]))
    box = factors[2] if len(shape) == len(factors[2]) and rows == 1 else ()

    def make(dst: Tensor, accumulate: bool | None = False) -> None:
        if (dst.layout.height, dst.layout.width) != (left.layout.width // rows, right.layout.width // rows):
            dst = dst.clipped(box or ((0, left.layout.width), (0, right.layout.width)), shape)
        matmuls.nc_matmul(dst, left, right, is_transpose=is_transpose, accumulate=accumulate, tile_size=tile_size,
                          perf_mode=perf_mode)
    return Result(shape, FLOAT32, PSUM, make, [box] if box else None, is_product=True)
