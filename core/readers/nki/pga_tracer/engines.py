"""The instructions of the Scalar, Vector and GpSimd engines, as `nki.isa` has them."""
from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from enum import IntEnum
from typing import Any

from .faults import BrokenRule
from .operators import activation_of, alu_of
from .recorder import Engine, plain_number, recorder
from .tensor import Tensor


class ReduceCmd(IntEnum):
    """What an instruction does with its engine's accumulator."""
    idle = 0
    reset = 1
    reduce = 2
    reset_reduce = 3
    load_reduce = 4


_ACCUMULATION = ("Idle", "Zero", "Accumulate", "ZeroAccumulate", "LoadAccumulate")


def _require_alike(dst: Tensor, *tiles: Tensor) -> None:
    for tile in tiles:
        if tile.layout.height != dst.layout.height or tile.layout.width != dst.layout.width:
            raise BrokenRule(f"an operand of shape {tile.shape} does not go with a result of {dst.shape}")


def _scalars(dst: Tensor, *operands: Any) -> list[Any]:
    """Those that are given. Each is a number, or a tile with one for each partition."""
    given = [operand for operand in operands if operand is not None]
    for place, operand in enumerate(given):
        if isinstance(operand, Tensor):
            if operand.layout.width != 1 or operand.layout.height < dst.layout.height:
                raise BrokenRule(f"an operand of shape {operand.shape} is not one number for each of "
                                 f"{dst.layout.height} partitions")
            given[place] = operand if operand.layout.height == dst.layout.height else operand[:dst.layout.height]
    return given


def _emit(opcode: str, dst: Tensor, inputs: Sequence[Any], engine: Engine = Engine.unknown,
          **attributes: Hashable) -> None:
    recorder.emit(recorder.operation(opcode, **attributes), inputs, (dst,), engine)


def _reducing(opcode: str, dst: Tensor, inputs: Sequence[Any], engine: Engine, command: ReduceCmd, operator: object,
              total: Tensor | None, **attributes: Hashable) -> None:
    """One that may also reduce its result, into the accumulator. Reading that takes another instruction."""
    if total is not None and command == ReduceCmd.idle and operator is not None:
        command = ReduceCmd.reset_reduce
    if command != ReduceCmd.idle:
        attributes |= {"acc": _ACCUMULATION[command], "reduce_op": alu_of(operator or "add")}
    _emit(opcode, dst, inputs, engine, **attributes)
    if total is not None:
        _emit("ActivationReadAccumulator" if engine == Engine.scalar else "DveReadAccumulator",
              _scalars(dst, total)[0], (), engine)


def tensor_copy(dst: Tensor, src: Tensor, engine: Engine = Engine.unknown, **_: Any) -> None:
    _require_alike(dst, src)
    if src.indirection:
        _emit("TensorCopyDynamicSrc", dst, (src, src.indirection.holder), engine)
    elif dst.indirection:
        _emit("TensorCopyDynamicDst", dst, (src, dst.indirection.holder), engine)
    else:
        _emit("GenericCopy", dst, (src,), engine)


def memset(dst: Tensor, value: Any, engine: Engine = Engine.unknown, **_: Any) -> None:
    _emit("Memset", dst, (), engine, mode="Const", constant=plain_number(value))


def tensor_copy_predicated(dst: Tensor, src: Any, predicate: Tensor, reverse_pred: bool = False, **_: Any) -> None:
    _require_alike(dst, predicate)
    _emit("CopyPredicated", dst, (predicate, src), reverse_pred=bool(reverse_pred))


def tensor_tensor(dst: Tensor, data1: Tensor, data2: Tensor, op: object, engine: Engine = Engine.unknown,
                  **_: Any) -> None:
    _require_alike(dst, data1, data2)
    _emit("TensorTensor", dst, (data1, data2), engine, op=alu_of(op))


def _operators(op0: object, reverse0: bool, op1: object = None, reverse1: bool = False) -> dict[str, Any]:
    """The order of the operands is kept only where it matters, so that the Scalar engine may take the others."""
    attributes: dict[str, Any] = {}
    for place, (operator, is_reversed) in enumerate(((op0, reverse0), (op1, reverse1))):
        if operator is not None:
            attributes[f"op{place}"] = alu_of(operator)
            if is_reversed and alu_of(operator) not in ("add", "mult", "max", "min"):
                attributes[f"reverse{place}"] = True
    return attributes


def tensor_scalar(dst: Tensor, data: Tensor, op0: object, operand0: Any, reverse0: bool = False, op1: object = None,
                  operand1: Any = None, reverse1: bool = False, engine: Engine = Engine.unknown, **_: Any) -> None:
    _require_alike(dst, data)
    _emit("TensorScalarPtr", dst, (data, *_scalars(dst, operand0, None if op1 is None else operand1)), engine,
          **_operators(op0, reverse0, op1, reverse1))


def tensor_scalar_reduce(dst: Tensor, data: Tensor, op0: object, operand0: Any, reduce_op: object,
                         reduce_res: Tensor | None = None, reverse0: bool = False,
                         reduce_cmd: ReduceCmd = ReduceCmd.reset_reduce, **_: Any) -> None:
    _require_alike(dst, data)
    _reducing("TensorScalarPtr", dst, (data, *_scalars(dst, operand0)), Engine.vector, reduce_cmd, reduce_op,
              reduce_res, **_operators(op0, reverse0))


def tensor_scalar_cumulative(dst: Tensor, src: Tensor, op0: object, op1: object, imm0: Any, imm1: Any = None,
                             reduce_cmd: ReduceCmd = ReduceCmd.reset_reduce, **_: Any) -> None:
    _require_alike(dst, src)
    _reducing("TensorScalarCache", dst, (src, *_scalars(dst, imm0, imm1)), Engine.vector, reduce_cmd, op1, None,
              **_operators(op0, False, op1))


def scalar_tensor_tensor(dst: Tensor, data: Tensor, op0: object, operand0: Any, op1: object, operand1: Tensor,
                         reverse0: bool = False, reverse1: bool = False, **_: Any) -> None:
    _require_alike(dst, data, operand1)
    _emit("TensorScalarPtr", dst, (data, *_scalars(dst, operand0), operand1), is_scalar_tensor_tensor=True,
          **_operators(op0, reverse0, op1, reverse1))


def tensor_tensor_scan(dst: Tensor, data0: Tensor, data1: Tensor, initial: Any, op0: object, op1: object,
                       reverse0: bool = False, reverse1: bool = False, **_: Any) -> None:
    _require_alike(dst, data0, data1)
    _emit("TensorScalarPtr", dst, (data0, *_scalars(dst, initial), data1), is_tensor_tensor_scan=True,
          **_operators(op0, reverse0, op1, reverse1))


def reduced_axes(data: Tensor, axis: Any) -> list[int]:
    return sorted({int(each) % data.ndim for each in (axis if isinstance(axis, (list, tuple, range)) else [axis])})


def tensor_reduce(dst: Tensor, op: object, data: Tensor, axis: Any, negate: bool = False, keepdims: bool = False,
                  **_: Any) -> None:
    """The engine reduces the last pairs of its input, so those axes go last."""
    reduced = reduced_axes(data, axis)
    if 0 in reduced:
        raise BrokenRule("the Vector engine cannot reduce across the partitions")
    kept = [each for each in range(data.ndim) if each not in reduced]
    if (dst.layout.height, dst.size) != (data.layout.height, math.prod(data.shape[each] for each in kept)):
        raise BrokenRule(f"reducing axes {reduced} of {data.shape} does not give a result of {dst.shape}")
    ordered = data.with_axes([data.shape[each] for each in kept + reduced],
                             [data.strides[each] for each in kept + reduced], len(kept))
    _emit("TensorReduce", dst, (ordered,), Engine.unknown, op=alu_of(op),
          axis="XYZW"[:ordered.layout.pairs_past_seam()], **({"negate": True} if negate else {}))


def tensor_partition_reduce(dst: Tensor, op: object, data: Tensor, **_: Any) -> None:
    _emit("TensorReduce", dst, (data,), op=alu_of(op), axis="C")


def activation(dst: Tensor, op: object, data: Tensor, bias: Any = None, scale: Any = 1.0, reduce_op: object = None,
               reduce_res: Tensor | None = None, reduce_cmd: ReduceCmd = ReduceCmd.idle, **_: Any) -> None:
    _require_alike(dst, data)
    _reducing("Activation", dst, (data, *_scalars(dst, 0 if bias is None else bias, scale)), Engine.scalar, reduce_cmd,
              reduce_op, reduce_res, func=activation_of(op))


def activation_reduce(dst: Tensor, op: object, data: Tensor, reduce_op: object, reduce_res: Tensor, bias: Any = None,
                      scale: Any = 1.0, **_: Any) -> None:
    activation(dst, op, data, bias, scale, reduce_op, reduce_res, ReduceCmd.reset_reduce)


def activate2(dst: Tensor, op: object, data: Tensor, imm0: Any, imm1: Any, op0: object, op1: object,
              relu_param: Any = 0.0, reverse0: bool = False, reverse1: bool = False, reduce_op: object = None,
              reduce_res: Tensor | None = None, reduce_cmd: ReduceCmd = ReduceCmd.idle, **_: Any) -> None:
    _require_alike(dst, data)
    _reducing("Activation", dst, (data, *_scalars(dst, imm1, imm0)), Engine.scalar, reduce_cmd, reduce_op, reduce_res,
              func=activation_of(op), **_operators(op0, reverse0, op1, reverse1))


def exponential(dst: Tensor, src: Tensor, max_value: Any = 0.0, reduce_res: Tensor | None = None,
                reduce_cmd: ReduceCmd = ReduceCmd.idle, **_: Any) -> None:
    _require_alike(dst, src)
    _reducing("Exponential", dst, (src, *_scalars(dst, max_value)), Engine.vector, reduce_cmd, None, reduce_res)


def reciprocal(dst: Tensor, data: Tensor, **_: Any) -> None:
    _require_alike(dst, data)
    _emit("Reciprocal", dst, (data,))


def _affine(dst: Tensor, pattern: Sequence[Sequence[int]], offset: int, channel_multiplier: int) -> dict[str, Any]:
    pairs = tuple((int(step), int(count)) for step, count in pattern)
    if math.prod(count for _, count in pairs) != dst.layout.width:
        raise BrokenRule(f"the pattern {list(pattern)} does not go with a result of {dst.shape}")
    return {"pattern": pairs, "base": int(offset), "channel_multiplier": int(channel_multiplier)}


def iota(dst: Tensor, pattern: Sequence[Sequence[int]], offset: int = 0, channel_multiplier: int = 0,
         **_: Any) -> None:
    _emit("Iota", dst, (), **_affine(dst, pattern, offset, channel_multiplier))


def affine_select(dst: Tensor, pattern: Sequence[Sequence[int]], channel_multiplier: int, on_true_tile: Tensor,
                  on_false_value: Any, cmp_op: object = "equal", offset: int = 0, **_: Any) -> None:
    _require_alike(dst, on_true_tile)
    _emit("TensorScalarAffineSelect", dst, (on_true_tile, on_false_value), compare_op=alu_of(cmp_op),
          **_affine(dst, pattern, offset, channel_multiplier))


def range_select(dst: Tensor, on_true_tile: Tensor, comp_op0: object, comp_op1: object, bound0: Any, bound1: Any,
                 reduce_cmd: ReduceCmd = ReduceCmd.reset_reduce, reduce_res: Tensor | None = None,
                 reduce_op: object = "maximum", range_start: int = 0, on_false_value: Any = None, **_: Any) -> None:
    _require_alike(dst, on_true_tile)
    _reducing("RangeSelect", dst, (on_true_tile, *_scalars(dst, bound0, bound1)), Engine.vector, reduce_cmd, reduce_op,
              reduce_res, compare_op0=alu_of(comp_op0), compare_op1=alu_of(comp_op1), base=int(range_start))


def select_reduce(dst: Tensor, predicate: Tensor, on_true: Any, on_false: Any, reduce_res: Tensor | None = None,
                  reduce_cmd: ReduceCmd = ReduceCmd.idle, reduce_op: object = "maximum", reverse_pred: bool = False,
                  **_: Any) -> None:
    _require_alike(dst, predicate)
    _reducing("Select", dst, (predicate, on_false, on_true) if reverse_pred else (predicate, on_true, on_false),
              Engine.vector, reduce_cmd, reduce_op, reduce_res)


def nc_stream_shuffle(dst: Tensor, src: Tensor, shuffle_mask: Sequence[int], **_: Any) -> None:
    _emit("StreamShuffle", dst, (src,), mask=tuple(map(int, shuffle_mask)))


def nc_match_replace8(dst: Tensor, data: Tensor, vals: Tensor, imm: Any, dst_idx: Tensor | None = None,
                      **_: Any) -> None:
    _require_alike(dst, data)
    recorder.emit(recorder.operation("MatchReplace" if dst_idx is None else "MaxIndexAndMatchReplace"),
                  (data, vals, imm), (dst,) if dst_idx is None else (dst, dst_idx))


def _plain(name: str, opcode: str, parameters: str, outputs: str = "dst",
           engine: Engine = Engine.unknown) -> Callable[..., None]:
    """One whose cost depends only on its tiles, among `parameters`. Its other arguments are not kept."""
    def __instruction__(*given: Any, **named: Any) -> None:
        named |= zip(parameters.split(), given)
        tiles = {key: named[key] for key in parameters.split() if isinstance(named.get(key), Tensor)}
        results = [tiles.pop(key) for key in outputs.split()]
        recorder.emit(recorder.operation(opcode), list(tiles.values()), results, named.get("engine", engine))
    __instruction__.__name__ = name
    __instruction__.__code__ = __instruction__.__code__.replace(co_name=name)
    return __instruction__


PLAIN = {each.__name__: each for each in [
    _plain("bn_stats", "BNStats", "dst data"),
    _plain("bn_aggr", "BNStatsAggregate", "dst data"),
    _plain("max8", "Max", "dst src"),
    _plain("nc_find_index8", "MaxIndex", "dst data vals"),
    _plain("local_gather", "IndirectCopy", "dst src_buffer index"),
    _plain("nc_n_gather", "Gather", "dst data indices"),
    _plain("dropout", "Dropout", "dst data prob"),
    _plain("quantize_mx", "QuantizeMx", "dst src dst_scale", "dst dst_scale"),
    _plain("sequence_bounds", "GetSequenceBounds", "dst segment_ids", engine=Engine.gpsimd),
    _plain("nonzero_with_count", "NonzeroWithCount", "dst src", engine=Engine.gpsimd),
    _plain("topk", "TopK", "val_dst idx_dst src", "val_dst idx_dst", Engine.gpsimd),
    _plain("rng", "Rng", "dst engine"),
    _plain("rand2", "Rand2", "dst min max"),
    _plain("set_rng_seed", "SetRandState", "src_seeds", ""),
    _plain("rand_set_state", "RandSetState", "src_seeds engine", "", Engine.gpsimd),
    _plain("rand_get_state", "RandGetState", "dst engine", engine=Engine.gpsimd),
]}
