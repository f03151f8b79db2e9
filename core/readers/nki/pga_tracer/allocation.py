"""Making tensors: the buffers, blocks of tiles, and direct allocation."""
from __future__ import annotations

import itertools
import math
import operator
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import engines, launch, loops, results
from .dtypes import FLOAT32, UINT8, DType, dtype_of
from .faults import BrokenRule, Lacking
from .indices import Index
from .layout import Shape, dense_strides
from .recorder import HBM, PSUM, SBUF, Kind, Memory, recorder
from .storage import UNPLACED, Fill, Place
from .tensor import Tensor, new_tensor

BANK_BYTES = 2048
Placer = Callable[[tuple[int, ...], int, int], Place]  # From a block's index, its partitions and its bytes in each.


class Buffer(NamedTuple):
    name: str
    memory: Memory
    placer: Placer | None = None

    def __repr__(self) -> str:
        return self.name


sbuf, psum = Buffer("sbuf", SBUF), Buffer("psum", PSUM)
shared_hbm, private_hbm = Buffer("shared_hbm", HBM), Buffer("private_hbm", HBM)
BUFFERS = {HBM: shared_hbm, SBUF: sbuf, PSUM: psum}


class PartitionSize(int):
    """`nl.par_dim`. The axes before it count blocks."""


class Blocks:
    """Tiles of one shape, each of which is a tensor of its own. One is made when it is first used."""

    def __init__(self, shape: Shape, rank: int, dtype: DType, buffer: Buffer,
                 tile_at: Callable[[tuple[int, ...]], Tensor]) -> None:
        self.shape, self.rank, self.dtype, self.buffer, self.tile_at = shape, rank, dtype, buffer, tile_at
        self.ndim = len(shape)
        self.tiles: dict[tuple[int, ...], Tensor] = {}

    def __getitem__(self, key: Any) -> Any:
        key = key if key.__class__ is tuple else (key,)
        index, rest = key[:self.rank], key[self.rank:]
        if len(index) < self.rank or not all(hasattr(item, "__index__") for item in index):
            return self._several(index, rest)
        tile = self.tiles.get(index)
        if tile is None:
            if not all(0 <= item < size for item, size in zip(index, self.shape)):
                raise BrokenRule(f"block {index} is not among those of {self.shape[:self.rank]}")
            tile = self.tiles[index] = self.tile_at(tuple(map(operator.index, index)))
        return tile[rest] if rest else tile

    def _several(self, index: tuple[Any, ...], rest: tuple[Any, ...]) -> Blocks:
        if any(isinstance(item, Index) for item in index):
            raise Lacking("a block must be picked by a number, and not by an index expression")
        index = tuple(item for item in index if item is not Ellipsis)
        picks = [range(size)[item] for item, size in zip(index + (slice(None),) * self.rank, self.shape[:self.rank])]
        sizes = tuple(len(pick) for pick in picks if isinstance(pick, range))

        def tile_at(own: tuple[int, ...]) -> Any:
            places = iter(own)
            return self[(*(pick[next(places)] if isinstance(pick, range) else pick for pick in picks), *rest)]
        return Blocks(sizes + tile_at((0,) * len(sizes)).shape, len(sizes), self.dtype, self.buffer, tile_at)

    def indices(self) -> Iterator[tuple[int, ...]]:
        return itertools.product(*map(range, self.shape[:self.rank]))

    def __setitem__(self, key: Any, value: Any) -> None:
        part = self[key]
        if isinstance(part, Tensor):
            results.assign(part, value)
            return
        for index in part.indices():
            results.assign(part[index], value[index] if isinstance(value, Blocks) else value)


def _filled(tensor: Tensor, value: Any) -> Tensor:
    if value is not None:
        site = recorder.site()

        def write() -> None:
            with recorder.at(site):
                engines.memset(tensor, value)
        tensor.storage.fill = Fill(float(value), write)
    return tensor


def _allocate(shape: Any, dtype: object, buffer: Buffer | None, name: str, value: Any = None,
              address: Sequence[int] | None = None) -> Any:
    given = tuple(shape) if hasattr(shape, "__iter__") else (shape,)
    sizes = tuple(map(operator.index, given))
    own_type, buffer = dtype_of(dtype), buffer or sbuf
    if buffer.memory is HBM:
        return launch.shared(buffer is shared_hbm, lambda: _filled(new_tensor(sizes, own_type, HBM, name), value))
    rank = next((axis for axis, size in enumerate(given) if size.__class__ is PartitionSize), 0)
    if not rank and not buffer.placer:
        place = UNPLACED if address is None else (int(address[0]), int(address[1]))
        return _filled(new_tensor(sizes, own_type, buffer.memory, name, place), value)
    site, memory, placer = recorder.site(), buffer.memory, buffer.placer

    def tile_at(index: tuple[int, ...]) -> Tensor:
        row_bytes = math.prod(sizes[rank + 1:]) * own_type.itemsize
        place = placer(index, sizes[rank], row_bytes) if placer else UNPLACED
        if value is None:
            return new_tensor(sizes[rank:], own_type, memory, name, place, site=site)
        with recorder.at(site):
            return _filled(new_tensor(sizes[rank:], own_type, memory, name, place), value)
    return Blocks(sizes, rank, own_type, buffer, tile_at) if rank else tile_at(())


def ndarray(shape: Any, dtype: object, buffer: Buffer | None = None, name: str = "",
            address: Sequence[int] | None = None, **_: Any) -> Any:
    return _allocate(shape, dtype, buffer, name, address=address)


def full(shape: Any, fill_value: Any, dtype: object, buffer: Buffer | None = None, name: str = "", **_: Any) -> Any:
    return _allocate(shape, dtype, buffer, name, fill_value)


def zeros(shape: Any, dtype: object, buffer: Buffer | None = None, name: str = "", **_: Any) -> Any:
    return _allocate(shape, dtype, buffer, name, 0)


def ones(shape: Any, dtype: object, buffer: Buffer | None = None, name: str = "", **_: Any) -> Any:
    return _allocate(shape, dtype, buffer, name, 1)


def empty_like(a: Any = None, dtype: object = None, buffer: Buffer | None = None, name: str = "", *, x: Any = None,
               **_: Any) -> Any:
    like = x if a is None else a
    return _allocate(like.shape, dtype or like.dtype, buffer or like.buffer, name)


def zeros_like(*given: Any, **named: Any) -> Any:
    return _filled(empty_like(*given, **named), 0)


def rand(shape: Any, dtype: object = FLOAT32, buffer: Buffer | None = None, name: str = "", **_: Any) -> Any:
    tile = _allocate(shape, dtype, buffer, name)
    engines.PLAIN["rng"](tile)
    return tile


def shared_constant(constant: Any, dtype: object = None, **_: Any) -> Tensor:
    """`constant` is an array, or the path of a .npy file that holds one."""
    values = np.load(constant, mmap_mode="r") if isinstance(constant, (str, os.PathLike)) else np.asarray(constant)
    return launch.shared(True, lambda: new_tensor(values.shape, dtype_of(dtype or values.dtype), HBM,
                                                  kind=Kind.CONSTANT))


def identity_in_hbm(n: int, dtype: object = UINT8, **_: Any) -> Tensor:
    """The older interface's `shared_identity_matrix`, which the kernel has to load."""
    return new_tensor((n, n), dtype_of(dtype), HBM, "identity_matrix", kind=Kind.CONSTANT)


def shared_identity_matrix(n: int, dtype: object = UINT8, dst: Tensor | None = None, **_: Any) -> Tensor:
    tile = new_tensor((n, n), dtype_of(dtype), SBUF) if dst is None else dst
    results.move(tile, identity_in_hbm(n, tile.dtype))
    return tile


def _slot_of(index: Sequence[int], counts: Sequence[int]) -> int:
    """Among the physical tiles, of which each axis of blocks has `counts`."""
    return sum(item % count * stride for item, count, stride in zip(index, counts, dense_strides(counts)))


def _modulo_place(index: tuple[int, ...], partitions: int, row_bytes: int, base_partition: int, base_addr: int,
                  num_par_tiles: Sequence[int], num_free_tiles: Sequence[int]) -> Place:
    across = [item // count for item, count in zip(index, num_par_tiles or [1] * len(index))]
    return (base_partition + _slot_of(index, num_par_tiles) * partitions,
            base_addr + _slot_of(across, num_free_tiles) * row_bytes)


class SbufAllocators:
    """`nki.compiler.sbuf`"""

    @staticmethod
    def auto_alloc() -> Buffer:
        return sbuf

    @staticmethod
    def alloc(func: Placer) -> Buffer:
        return sbuf._replace(placer=func)

    @staticmethod
    def mod_alloc(*, base_addr: int, base_partition: int = 0, num_par_tiles: Sequence[int] = (),
                  num_free_tiles: Sequence[int] = ()) -> Buffer:
        address = loops.address_in_first_trip(base_addr)
        return sbuf._replace(placer=lambda index, partitions, row_bytes: _modulo_place(
            index, partitions, row_bytes, base_partition, address, num_par_tiles, num_free_tiles))


class PsumAllocators:
    """`nki.compiler.psum`"""

    @staticmethod
    def auto_alloc() -> Buffer:
        return psum

    @staticmethod
    def alloc(func: Callable[[tuple[int, ...], int, int], tuple[int, int, int]]) -> Buffer:
        def place_of(index: tuple[int, ...], partitions: int, row_bytes: int) -> Place:
            bank, partition, address = func(index, partitions, row_bytes)
            return partition, bank * BANK_BYTES + address
        return psum._replace(placer=place_of)

    @staticmethod
    def mod_alloc(*, base_bank: int, base_addr: int = 0, base_partition: int = 0, num_bank_tiles: Sequence[int] = (),
                  num_par_tiles: Sequence[int] = (), num_free_tiles: Sequence[int] = ()) -> Buffer:
        def place_of(index: tuple[int, ...], partitions: int, row_bytes: int) -> tuple[int, int, int]:
            within = tuple(item // count for item, count in zip(index, num_bank_tiles or [1] * len(index)))
            return (base_bank + _slot_of(index, num_bank_tiles),
                    *_modulo_place(within, partitions, row_bytes, base_partition, base_addr, num_par_tiles,
                                   num_free_tiles))
        return PsumAllocators.alloc(place_of)
