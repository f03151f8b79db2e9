"""Index expressions, as `nl.arange` and `nl.mgrid` give them, and the masks that comparing them gives."""
from __future__ import annotations

import itertools
import operator
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from .faults import Lacking
from .layout import Shape

Box = tuple[tuple[int, int], ...]  # A start and a stop on each axis.


class Slopes:
    """How an expression grows along each of its axes. Each exists once, and so is quick to compare."""
    __slots__ = "shape", "steps", "lowest", "highest"

    def __init__(self, shape: Shape, steps: Shape) -> None:
        self.shape, self.steps = shape, steps
        self.lowest = sum(step * (size - 1) for step, size in zip(steps, shape) if step < 0)
        self.highest = sum(step * (size - 1) for step, size in zip(steps, shape) if step > 0)


slopes_of = cache(Slopes)


@cache
def _sum(first: Slopes, second: Slopes, sign: int) -> Slopes:
    shape, steps = [], []
    for (size, step), (other_size, other_step) in itertools.zip_longest(
            zip(first.shape[::-1], first.steps[::-1]), zip(second.shape[::-1], second.steps[::-1]), fillvalue=(1, 0)):
        if 1 not in (size, other_size) and size != other_size:
            raise ValueError(f"indices of shapes {first.shape} and {second.shape} do not go together")
        shape.append(max(size, other_size))
        steps.append((step if size > 1 else 0) + (sign * other_step if other_size > 1 else 0))
    return slopes_of(tuple(shape[::-1]), tuple(steps[::-1]))


@cache
def _scaled(slopes: Slopes, factor: int) -> Slopes:
    return slopes_of(slopes.shape, tuple(step * factor for step in slopes.steps))


@cache
def _expanded(slopes: Slopes, is_new: tuple[bool, ...]) -> Slopes:
    old = iter(zip(slopes.shape, slopes.steps))
    return slopes_of(*zip(*[(1, 0) if each else next(old) for each in is_new], *old))


_WHOLE = slice(None)


class Index:
    """`start`, plus a multiple of the position on each axis."""
    __slots__ = "start", "slopes"
    __array_ufunc__ = None  # So that numpy's integers leave their operators to ours.

    def __init__(self, start: int, slopes: Slopes) -> None:
        self.start, self.slopes = start, slopes

    @property
    def shape(self) -> Shape:
        return self.slopes.shape

    def __getitem__(self, key: Any) -> Index:
        is_new = []
        for item in key if isinstance(key, tuple) else (key,):
            if item is not None and item != _WHOLE:
                raise Lacking("an index expression takes only : and None as subscripts")
            is_new.append(item is None)
        return Index(self.start, _expanded(self.slopes, tuple(is_new)))

    def __add__(self, other: Any) -> Any:
        if isinstance(other, Index):
            return Index(self.start + other.start, _sum(self.slopes, other.slopes, 1))
        if hasattr(other, "layout"):
            return DynamicIndex(other, self)
        return Index(self.start + _whole(other), self.slopes)

    def __sub__(self, other: Any) -> Index:
        if isinstance(other, Index):
            return Index(self.start - other.start, _sum(self.slopes, other.slopes, -1))
        return Index(self.start - _whole(other), self.slopes)

    def __mul__(self, other: Any) -> Index:
        return Index(self.start * _whole(other), _scaled(self.slopes, _whole(other)))

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __neg__(self) -> Index:
        return self * -1

    def __floordiv__(self, other: Any) -> Index:
        raise Lacking("an index expression must be affine, and // and % are not")

    __mod__ = __floordiv__

    def __ge__(self, other: Any) -> Mask:
        return Mask((self - other,))

    def __gt__(self, other: Any) -> Mask:
        return Mask((self - other - 1,))

    def __le__(self, other: Any) -> Mask:
        return Mask((-self + other,))

    def __lt__(self, other: Any) -> Mask:
        return Mask((-self + other - 1,))

    def __eq__(self, other: Any) -> Mask:  # type: ignore[override]
        return Mask((self - other, -self + other))


def _whole(number: Any) -> int:
    return int(number) if isinstance(number, float) and number.is_integer() else operator.index(number)


class DynamicIndex(NamedTuple):
    """An index with an offset that a tile or a register holds."""
    holder: Any
    rest: Any


class Span(NamedTuple):
    """What `nl.ds` gives. Unlike a slice, it is not cut to the tensor's size."""
    start: Any
    size: int


class Mask:
    """It holds where none of its terms is negative."""
    __slots__ = "terms",
    __array_ufunc__ = None

    def __init__(self, terms: tuple[Index, ...]) -> None:
        self.terms = terms

    def __and__(self, other: Any) -> Mask:
        if isinstance(other, Mask):
            return Mask(self.terms + other.terms)
        return self if other else Mask((Index(-1, slopes_of((), ())),))

    __rand__ = __and__

    def __invert__(self) -> Mask:
        if len(self.terms) > 1:
            return self | self
        return Mask((-self.terms[0] - 1,))

    def __or__(self, other: Any) -> Mask:
        raise Lacking("masks can be joined with &, and not with |")

    def boxes(self, shape: Shape) -> list[Box] | None:
        """Where it holds in an operand of that shape. Nothing if that is everywhere."""
        terms = [(term.start, _steps_over(term.slopes, shape)) for term in self.terms
                 if term.start + term.slopes.lowest < 0]
        return list(_boxes_within(tuple((0, size) for size in shape), terms)) if terms else None


def _steps_over(slopes: Slopes, shape: Shape) -> Shape:
    """A term's axis is the operand's in the same place, unless only another has its size."""
    steps = [0] * len(shape)
    for axis, (size, step) in enumerate(zip(slopes.shape, slopes.steps)):
        if step and size > 1:
            if shape[axis:axis + 1] != (size,) and size in shape:
                axis = shape.index(size)
            steps[min(axis, len(shape) - 1)] += step
    return tuple(steps)


def _boxes_within(box: Box, terms: list[tuple[int, Shape]]) -> Iterator[Box]:
    """A term on one axis shortens it. One on several halves the box until it holds in all of each part, or in none.

    So 4*i + j < 10, over 3 by 4, gives rows 0 and 1 whole and then the first half of row 2.
    """
    for start, steps in terms:
        ends = [(step * low, step * (high - 1)) for step, (low, high) in zip(steps, box)]
        most = start + sum(max(each) for each in ends)
        if most < 0:
            return
        if start + sum(min(each) for each in ends) >= 0:
            continue
        varying = [axis for axis, (first, last) in enumerate(ends) if first != last]
        axis = max(varying, key=lambda each: abs(steps[each]))
        low, high = box[axis]
        if len(varying) > 1:
            parts = [(low, (low + high) // 2), ((low + high) // 2, high)]
        else:
            length = most // abs(steps[axis]) + 1
            parts = [(high - length, high) if steps[axis] > 0 else (low, low + length)]
        for part in parts:
            yield from _boxes_within(box[:axis] + (part,) + box[axis + 1:], terms)
        return
    yield box


@cache
def arange(*bounds: int) -> Index:
    values = range(*map(_whole, bounds))
    return Index(values.start, slopes_of((len(values),), (values.step,)))


class Grid(tuple[Index, ...]):
    """Its axes also go by the names p, x, y and z."""

    def __getattr__(self, name: str) -> Index:
        if name not in ("p", "x", "y", "z"):
            raise AttributeError(name)
        return self["pxyz".index(name)]


class GridMaker:
    """`nl.mgrid`"""

    def __getitem__(self, key: Any) -> Index | Grid:
        if not isinstance(key, tuple):
            return arange(key.start or 0, key.stop, key.step or 1)
        return _grid(tuple((each.start or 0, each.stop, each.step or 1) for each in key))


@cache
def _grid(bounds: tuple[tuple[int, int, int], ...]) -> Grid:
    ranges = [range(*map(_whole, each)) for each in bounds]
    shape = tuple(map(len, ranges))
    axes = range(len(shape))
    return Grid(Index(values.start, slopes_of(shape, tuple(values.step * (other == axis) for other in axes)))
                for axis, values in enumerate(ranges))
