"""What a kernel holds in its variables: a view of a tensor in HBM, SBUF or PSUM."""
from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from .dtypes import DType, dtype_of
from .faults import BrokenRule
from .indices import Box, DynamicIndex, Grid, Index, Mask, slopes_of
from .layout import PARTITIONS, Layout, Shape, dense_layout, layout_of
from .recorder import HBM, Kind, Memory, recorder
from .storage import UNPLACED, Place, Storage
from .subscripts import PICKED, Indirection, Overrun, select


def _operator(name: str, is_reversed: bool = False) -> Callable[[Tensor, Any], Any]:
    def __operator__(self: Tensor, other: Any) -> Any:
        if isinstance(other, Index):
            return DynamicIndex(self, other)
        function = arithmetic.FUNCTIONS[name]
        return function(other, self) if is_reversed else function(self, other)
    return __operator__


class Tensor:
    __slots__ = "storage", "offset", "layout", "overruns", "indirection"

    def __init__(self, storage: Storage, offset: int, layout: Layout, overruns: tuple[Overrun, ...] = (),
                 indirection: Indirection | None = None) -> None:
        self.storage, self.offset, self.layout = storage, offset, layout
        self.overruns, self.indirection = overruns, indirection

    def __class_getitem__(cls, _: object) -> type:
        """For annotations such as `tensor[128, 512]`."""
        return cls

    def __repr__(self) -> str:
        return f"{self.dtype}{list(self.shape)}"

    @property
    def shape(self) -> Shape:
        return self.layout.shape

    @property
    def strides(self) -> Shape:
        return self.layout.strides

    @property
    def dtype(self) -> DType:
        return self.layout.dtype

    @property
    def ndim(self) -> int:
        return len(self.layout.shape)

    @property
    def size(self) -> int:
        return self.layout.height * self.layout.width

    @property
    def itemsize(self) -> int:
        return self.layout.dtype.itemsize

    @property
    def memory(self) -> Memory:
        return self.storage.memory

    @property
    def name(self) -> str:
        return self.storage.name

    @property
    def buffer(self) -> allocation.Buffer:
        return allocation.BUFFERS[self.memory]

    def __len__(self) -> int:
        return self.layout.height

    def __bool__(self) -> bool:
        return True

    def words(self) -> tuple[int, int, int]:
        """As an operand."""
        storage, layout = self.storage, self.layout
        if storage.fill:
            storage.initialise()
        if self.overruns:
            position, size = self.overruns[0]
            lowest, highest = position.start + position.slopes.lowest, position.start + position.slopes.highest
            raise BrokenRule(f"index {lowest if lowest < 0 else highest} is outside an axis of {storage.name}, "
                             f"which has {size}")
        if self.indirection:
            return storage.number, self.offset, self._indirect_pattern(self.indirection)
        return storage.number, self.offset, layout.number if layout.number >= 0 else layout.enrol()

    def _indirect_pattern(self, indirection: Indirection) -> int:
        """In HBM, a first pair names each place that the index may pick. On chip the access may be anywhere."""
        holder, step, count = indirection
        pairs = self.layout.pairs()
        if self.memory is not HBM or step < 1:
            return recorder.patterns.number((self.dtype.bir_name, True, *pairs))
        first = 1 if holder.layout.height > 1 else 0
        room = self.storage.bytes // self.itemsize - 1 - self.offset - self.layout.reach(first)[1]
        return recorder.patterns.number(
            (self.dtype.bir_name, False, (step, max(min(count, room // step + 1), 1)), *pairs[first:]))

    def __getitem__(self, key: Any) -> Tensor:
        """Numbers, plain slices and expressions that stay inside are most of all subscripts, and are done here."""
        layout = self.layout
        if key.__class__ is not tuple:
            return self._selected(key if key.__class__ is Grid else (key,))
        if len(key) != len(layout.shape):
            return self._selected(key)
        offset = self.offset
        form: list[Any] = []
        for item, size, stride in zip(key, layout.shape, layout.strides):
            kind = item.__class__
            if kind is Index and 0 <= item.start + item.slopes.lowest and item.start + item.slopes.highest < size:
                offset += item.start * stride
                form.append(item.slopes)
            elif kind is int and 0 <= item < size:
                offset += item * stride
                form.append(PICKED)
            elif kind is slice and item.step is None:
                start, stop, _ = item.indices(size)
                offset += start * stride
                form.append((1, stop - start))
            else:
                return self._selected(key)
        derived = layout.derived.get(tuple(form))
        if derived is None or self.overruns:
            return self._selected(key)
        return self._part(offset, derived)

    def _selected(self, key: tuple[Any, ...]) -> Tensor:
        if len(key) == 1 and isinstance(key[0], (Mask, bool)):
            return masks.masked(self, key[0])
        offset, layout, overruns, indirection = select(self.layout, key)
        if not overruns and not indirection:
            return self._part(self.offset + offset, layout)
        return Tensor(self.storage, self.offset + offset, layout, self.overruns + overruns,
                      indirection or self.indirection)

    def _part(self, offset: int, layout: Layout) -> Tensor:
        return Tensor(self.storage, offset, layout, self.overruns, self.indirection)

    def __setitem__(self, key: Any, value: Any) -> None:
        results.assign(self[key], value)

    def clipped(self, box: Box, shape: Shape) -> Tensor:
        """Its part in a box of `shape`. An axis that it lacks, or only broadcasts, stays as it is."""
        starts, sizes = [0] * self.ndim, list(self.shape)
        for axis, ((start, stop), own, whole) in enumerate(zip(box, self.shape, shape)):
            if own == whole:
                starts[axis], sizes[axis] = start, stop - start
        overruns = []
        for position, size in self.overruns:
            start = position.start + sum(map(math.prod, zip(starts, position.slopes.steps)))
            slopes = slopes_of(tuple(sizes[:len(position.shape)]), position.slopes.steps)
            if start + slopes.lowest < 0 or start + slopes.highest >= size:
                overruns.append(Overrun(Index(start, slopes), size))
        indirection = self.indirection
        if indirection and indirection.holder.layout.height > 1:
            indirection = indirection._replace(holder=indirection.holder.clipped(box[:1], shape))
        return Tensor(self.storage, self.offset + sum(map(math.prod, zip(starts, self.strides))),
                      self.layout.with_axes(sizes, self.strides), tuple(overruns), indirection)

    def with_axes(self, shape: Sequence[int], strides: Sequence[int], seam: int = 1) -> Tensor:
        return self._part(self.offset, self.layout.with_axes(shape, strides, seam))

    def reshape(self, *sizes: Any, shape: Any = None) -> Tensor:
        wanted = [int(size) for size in shape or (sizes[0] if isinstance(sizes[0], (tuple, list)) else sizes)]
        if -1 in wanted:
            wanted[wanted.index(-1)] = self.size // -math.prod(wanted)
        layout = self.layout.reshaped(tuple(wanted))
        if layout is None:
            raise BrokenRule(f"a view of shape {self.shape} cannot be reshaped to {tuple(wanted)}")
        return self._part(self.offset, layout)

    def permute(self, dims: Sequence[int]) -> Tensor:
        return self.with_axes([self.shape[axis] for axis in dims], [self.strides[axis] for axis in dims])

    def broadcast(self, dim: int, size: int) -> Tensor:
        shape, strides = list(self.shape), list(self.strides)
        if shape[dim] != 1:
            raise ValueError(f"axis {dim} of {self} cannot be broadcast")
        shape[dim], strides[dim] = size, 0
        return self.with_axes(shape, strides)

    def expand_dims(self, axis: int) -> Tensor:
        axis %= self.ndim + 1
        return self.with_axes((*self.shape[:axis], 1, *self.shape[axis:]),
                              (*self.strides[:axis], 1, *self.strides[axis:]))

    def expand_dim(self, dim: int) -> Tensor:
        return self.expand_dims(dim)

    def squeeze_dim(self, dim: int) -> Tensor:
        return self.select(dim, 0)

    def reshape_dim(self, dim: int, shape: Sequence[int]) -> Tensor:
        return self.reshape((*self.shape[:dim], *shape, *self.shape[dim:][1:]))

    def flatten_dims(self, start_dim: int, end_dim: int) -> Tensor:
        return self.reshape((*self.shape[:start_dim], -1, *self.shape[end_dim:][1:]))

    def rearrange(self, src_pattern: Sequence[Any], dst_pattern: Sequence[Any],
                  fixed_sizes: dict[str, int] | None = None) -> Tensor:
        sources, targets = ([(each,) if isinstance(each, str) else each for each in pattern]
                            for pattern in (src_pattern, dst_pattern))
        sizes = dict(fixed_sizes or {})
        for group, whole in zip(sources, self.shape, strict=True):
            rest = whole // math.prod(sizes.get(name, 1) for name in group)
            sizes |= {name: rest for name in group if name not in sizes}
        names = [name for group in sources for name in group]
        permuted = self.reshape([sizes[name] for name in names]).permute(
            [names.index(name) for group in targets for name in group])
        return permuted.reshape([math.prod(sizes[name] for name in group) for group in targets])

    def select(self, dim: int, index: Any) -> Tensor:
        return self._selected((*[slice(None)] * (dim % self.ndim), index))

    def vector_select(self, dim: int, vector_offset: Tensor) -> Tensor:
        layout = self.layout.with_axes((len(vector_offset), *self.shape[1:]), self.strides)
        return Tensor(self.storage, self.offset, layout, (),
                      Indirection(vector_offset, self.strides[dim], self.shape[dim]))

    def indirect(self, index: Tensor, num_elem: int | None = None) -> Tensor:
        layout = self.layout.with_axes((len(self), num_elem or index.layout.width * 16), (self.strides[0], 1))
        return Tensor(self.storage, self.offset, layout, (), Indirection(index, 1, self.layout.width))

    def ap(self, pattern: Sequence[Sequence[int]], offset: int | None = None, scalar_offset: Any = None,
           vector_offset: Tensor | None = None, indirect_dim: int = 0, dtype: object = None) -> Tensor:
        """The pattern and the offset are in elements of `dtype`."""
        viewed = self.dtype if dtype is None else dtype_of(dtype)
        base, pitch = (each * self.itemsize // viewed.itemsize for each in (self.offset, self.layout.pitch))
        layout = layout_of(viewed, tuple(int(count) for _, count in pattern), tuple(int(step) for step, _ in pattern),
                           pitch, 1)
        holder = getattr(scalar_offset, "content", scalar_offset) if vector_offset is None else vector_offset
        step = self.strides[indirect_dim] * self.itemsize // viewed.itemsize
        base += int(offset or 0)
        if holder is None or hasattr(holder, "__index__"):
            return Tensor(self.storage, base + step * int(holder or 0), layout, (), self.indirection)
        return Tensor(self.storage, base, layout, (), Indirection(holder, step, self.shape[indirect_dim]))

    def view(self, dtype: object) -> Tensor:
        viewed = dtype_of(dtype)
        old, new = self.itemsize, viewed.itemsize
        if old != new and (self.strides[-1] != 1 and self.shape[-1] != 1 or self.shape[-1] * old % new):
            raise BrokenRule(f"the last axis of {self} cannot be seen as {viewed}")
        last = self.strides[-1] if old == new else 1
        layout = layout_of(viewed, (*self.shape[:-1], self.shape[-1] * old // new),
                           (*(stride * old // new for stride in self.strides[:-1]), last),
                           self.layout.pitch * old // new, 1)
        return self._part(self.offset * old // new, layout)

    reinterpret_cast = view

    def get_pattern(self) -> list[list[int]]:
        return [[stride, size] for stride, size in zip(self.strides, self.shape)]

    def is_contiguous(self) -> bool:
        return self.layout.reshaped((self.size,)) is not None and (self.strides[-1] == 1 or self.shape[-1] == 1)

    def is_indirect(self) -> bool:
        return self.indirection is not None

    def assert_shape(self, shape: Sequence[int]) -> Tensor:
        assert self.shape == tuple(shape), f"the shape is {self.shape}, and not {tuple(shape)}"
        return self

    def astype(self, dtype: object) -> Tensor:
        return results.copy(self, dtype=dtype)

    def broadcast_to(self, shape: Sequence[int]) -> Tensor:
        return results.broadcast_to(self, shape)

    def __neg__(self) -> Any:
        return self * -1

    def __array_ufunc__(self, function: Any, _: str, *operands: Any, **options: Any) -> Any:
        """`np.exp(tile)`, and a numpy scalar before an operator."""
        return arithmetic.function_of(function)(*operands, **options)

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __pow__, __mod__ = _operator("power"), _operator("mod")
    __and__, __or__, __xor__ = _operator("bitwise_and"), _operator("bitwise_or"), _operator("bitwise_xor")
    __lshift__, __rshift__ = _operator("left_shift"), _operator("right_shift")
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")

    def __iadd__(self, other: Any) -> Any:
        return results.add_to(self, other)

    # It comes last, since it hides the built-in type from the rest of the class.
    def slice(self, dim: int, start: int, end: int, step: int = 1) -> Tensor:
        return self.select(dim, slice(start, end, step))


def new_tensor(shape: Shape, dtype: DType, memory: Memory, name: str = "", place: Place = UNPLACED,
               kind: Kind = Kind.INTERNAL, site: int | None = None) -> Tensor:
    if min(shape, default=1) < 1:
        raise BrokenRule(f"a tensor of shape {shape} is empty")
    layout = dense_layout(dtype, shape, memory is not HBM)
    if memory is not HBM and layout.height > PARTITIONS:
        raise BrokenRule(f"a tile of shape {shape} has more than {PARTITIONS} partitions")
    return Tensor(Storage(name, memory, dtype, layout.height, layout.width, place, kind, site), 0, layout)


from . import masks, results, allocation, arithmetic  # noqa: E402  # They need the class above.
