"""The functions of `nki.language` that work on tiles, as the instructions that the compiler picks for them."""
from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import engines, legacy_isa, results, transfers
from .dtypes import BOOL, FLOAT32, dtype_of, wider
from .faults import Lacking
from .layout import PARTITIONS, Shape
from .masks import MaskedView
from .operators import ACTIVATIONS, ALU, UNARY_ALU, name_of
from .recorder import SBUF, recorder
from .results import fitted, in_sbuf, result_of
from .tensor import Tensor, new_tensor

_COMPARISONS = "equal not_equal less less_equal greater greater_equal".split()


class Function:
    """A kernel may call it, or name it as an instruction's operator."""

    def __init__(self, name: str, apply: Callable[..., Tensor]) -> None:
        self.__name__, self.apply = name, apply

    def __call__(self, *given: Any, **named: Any) -> Any:
        if not named and not any(isinstance(each, Tensor) for each in given):
            return getattr(np, self.__name__)(*given)
        return self.apply(self.__name__, *given, **named)

    def __repr__(self) -> str:
        return self.__name__


def common_shape(*tiles: Tensor) -> Shape:
    """Partitions go with partitions, and the other axes as in numpy."""
    free = itertools.zip_longest(*(tile.shape[:0:-1] for tile in tiles), fillvalue=1)
    shape = (max(map(len, tiles)), *[max(sizes) for sizes in free][::-1])
    return tiles[0].shape if all((len(tile), tile.size) == (len(tiles[0]), tiles[0].size) for tile in tiles) else shape


def _is_scalar_of(operand: Any, other: Any) -> bool:
    return not isinstance(operand, Tensor) or (isinstance(other, Tensor) and operand.layout.width == 1
                                               and other.layout.width > 1)


def _binary(name: str, x: Any, y: Any, dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    tiles = [each for each in (x, y) if isinstance(each, Tensor)]
    shape = common_shape(*tiles)
    dtype = dtype or (BOOL if name in _COMPARISONS else wider(tiles[0].dtype, tiles[-1].dtype))
    if name == "divide":  # The engines have no division.
        name, y = "multiply", legacy_isa.reciprocal(y, dtype=FLOAT32) if isinstance(y, Tensor) else 1 / y
    for data, scalar, is_reversed in ((x, y, False), (y, x, True)):
        if _is_scalar_of(scalar, data):
            scalar = fitted(scalar, (shape[0], 1)) if isinstance(scalar, Tensor) else scalar
            return legacy_isa.tensor_scalar(fitted(data, shape), name, scalar, is_reversed, dtype=dtype, mask=mask)
    return legacy_isa.tensor_tensor(fitted(x, shape), fitted(y, shape), name, dtype=dtype, mask=mask)


def _unary(name: str, x: Any = None, dtype: object = None, mask: Any = None, *, src: Any = None, **_: Any) -> Tensor:
    if name == "copy":
        return results.copy(src if x is None else x, dtype, mask)
    if name == "reciprocal":
        return legacy_isa.reciprocal(x, dtype=dtype, mask=mask)
    if name == "negative":
        return _binary("multiply", x, -1, dtype, mask)
    if name in UNARY_ALU and name not in ACTIVATIONS:
        return legacy_isa.tensor_scalar(x, name, 0, dtype=dtype, mask=mask)
    return legacy_isa.activation(name, x, dtype=dtype, mask=mask)


def _reduction(name: str, x: Tensor, axis: Any, dtype: object = None, keepdims: bool = False, mask: Any = None,
               **_: Any) -> Any:
    if name not in ("mean", "var"):
        return legacy_isa.tensor_reduce(name, x, axis, dtype=dtype, keepdims=keepdims, mask=mask)
    share = 1 / math.prod(x.shape[each] for each in engines.reduced_axes(x, axis))
    summed = x if name == "mean" else _unary("square", x - _reduction("mean", x, axis, FLOAT32, True, mask), mask=mask)
    return _binary("multiply", _reduction("sum", summed, axis, FLOAT32, keepdims, mask), share, dtype or x.dtype)


FUNCTIONS = {**{name: Function(name, _binary) for name in ALU},
             **{name: Function(name, _unary) for name in [*UNARY_ALU, *ACTIVATIONS, "negative"]},
             **{name: Function(name, _reduction) for name in "sum prod max min all mean var".split()}}


def function_of(operator: object) -> Function:
    if name_of(operator) not in FUNCTIONS:
        raise Lacking(f"{name_of(operator)} is not known as a function of tiles")
    return FUNCTIONS[name_of(operator)]


def softmax(x: Tensor, axis: Any = -1, dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    powers = _unary("exp", x - _reduction("max", x, axis, None, True, mask), FLOAT32, mask)
    return _binary("divide", powers, _reduction("sum", powers, axis, None, True, mask), dtype or x.dtype, mask)


def rms_norm(x: Tensor, w: Tensor, axis: Any, n: int, epsilon: float = 1e-6, dtype: object = None,
             compute_dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    squares = _reduction("sum", _unary("square", x, FLOAT32, mask), axis, None, True, mask)
    scale = legacy_isa.activation("rsqrt", squares, bias=epsilon, scale=1 / n)
    return _binary("multiply", _binary("multiply", x, scale, FLOAT32, mask), w, dtype or x.dtype, mask)


def where(condition: Tensor, x: Any, y: Any, dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    tiles = [each for each in (x, y, condition) if isinstance(each, Tensor)]
    shape = common_shape(*tiles)
    return result_of(engines.select_reduce, shape, dtype or tiles[0].dtype, mask,
                     *(fitted(each, shape) if isinstance(each, Tensor) else each for each in (condition, x, y)))


def dropout(x: Tensor, rate: Any, dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    return result_of(engines.PLAIN["dropout"], x.shape, dtype or x.dtype, mask, x, rate)


def gather_flattened(data: Tensor, indices: Tensor, axis: int = 0, dtype: object = None, **_: Any) -> Tensor:
    return result_of(engines.PLAIN["nc_n_gather"], indices.shape, dtype or data.dtype, None, in_sbuf(data), indices)


def transpose(x: Tensor, dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    return legacy_isa.nc_transpose(x, dtype=dtype, mask=mask)


def matmul(x: Tensor, y: Tensor, transpose_x: bool = False, mask: Any = None, **_: Any) -> Tensor:
    if transpose_x:
        return legacy_isa.nc_matmul(x, y, mask=mask)
    if not isinstance(x, MaskedView):
        return legacy_isa.nc_matmul(transpose(x, mask=mask), y)
    turned = MaskedView(new_tensor(x.whole.shape[::-1], x.dtype, SBUF), x.box[::-1])
    if x.size:
        results.assign(turned, transpose(x))
    return legacy_isa.nc_matmul(turned, y)


def load_transpose2d(src: Tensor, dtype: object = None, mask: Any = None, **_: Any) -> Tensor:
    """From NeuronCore-v3 on, the DMA engines transpose elements of two bytes. Otherwise the Tensor engine must."""
    own_type = dtype_of(dtype or src.dtype)

    def through_psum(dst: Tensor, array: Tensor) -> None:
        for start in range(0, len(array), PARTITIONS):
            rows = slice(start, start + PARTITIONS)
            results.assign(dst[:, rows], transpose(results.load(array[rows], own_type)))
    if recorder.generation > 2 and src.itemsize == own_type.itemsize == 2:
        return legacy_isa.transposed(transfers.dma_transpose, src, own_type, SBUF, mask)
    return legacy_isa.transposed(through_psum, src, own_type, SBUF, mask)


_reduced: dict[int, set[int]] = {}  # The offsets that have a value, in each tensor that loop_reduce first wrote.


def loop_reduce(x: Tensor, op: object, loop_indices: object = None, dtype: object = None, mask: Any = None,
                **_: Any) -> Tensor:
    """It combines `x` with the tile that it is assigned to. Where that has no value yet, `x` is the first."""
    def combine(dst: Tensor, tile: Tensor) -> None:
        if not dst.storage.is_written and not dst.storage.fill:
            _reduced[dst.storage.number] = set()
        begun = _reduced.get(dst.storage.number, {dst.offset})
        if dst.offset in begun:
            engines.tensor_tensor(dst, dst, tile, op)
        else:
            engines.tensor_copy(dst, tile)
        begun.add(dst.offset)
    return result_of(combine, x.shape, FLOAT32, mask, x)


def atomic_rmw(dst: Tensor, value: Tensor, op: object, mask: Any = None, **_: Any) -> None:
    legacy_isa.dma_copy(dst=dst, src=in_sbuf(value), mask=mask, dst_rmw_op=op)


def static_cast(input_data: Any, dtype: object) -> Any:
    if isinstance(input_data, Tensor):
        return results.copy(input_data, dtype)
    return np.asarray(input_data).astype(dtype_of(dtype).dtype)
