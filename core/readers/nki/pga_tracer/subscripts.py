"""What a subscript selects. The form of one says all but where it starts, and gives the layout."""
from __future__ import annotations

import operator
from typing import Any, NamedTuple

from .indices import DynamicIndex, Index, Slopes, Span, slopes_of
from .layout import Layout

# An entry of a form is PICKED for a number, a step and a count for a slice, Slopes for an expression, or None.
PICKED = 0
Form = list[Any]


class Overrun(NamedTuple):
    """An index that leaves its axis. That is allowed, if a mask keeps it in."""
    position: Index
    size: int


class Indirection(NamedTuple):
    """`holder` has an index, or one for each partition, into `places` that lie `step` elements apart."""
    holder: Any
    step: int
    places: int


class Selected(NamedTuple):
    offset: int
    layout: Layout
    overruns: tuple[Overrun, ...]
    indirection: Indirection | None


def select(layout: Layout, key: tuple[Any, ...]) -> Selected:
    offset = axis = 0
    form: Form = []
    strays: list[tuple[int, int]] = []  # The entries that leave their axes, and where each starts.
    indirection = None
    for item in _spelled_out(key, len(layout.shape)):
        if item is None:
            form.append(None)
            continue
        size, stride = layout.shape[axis], layout.strides[axis]
        holder, item = _static_part(item, key)
        if holder is not None:
            indirection = Indirection(holder, stride, size)
        if isinstance(item, Index):
            start, entry = item.start, item.slopes
            lowest, highest = start + item.slopes.lowest, start + item.slopes.highest
        elif isinstance(item, (slice, Span)):
            values = range(item.start, item.start + item.size) if isinstance(item, Span) else range(size)[item]
            start, entry = values.start, (values.step, len(values))  # type: ignore[assignment]
            lowest, highest = sorted((start, start + values.step * (len(values) - 1)))
        else:
            start, entry = operator.index(item), PICKED  # type: ignore[assignment]
            lowest = highest = start = start + size if -size <= start < 0 else start
        if (lowest < 0 or highest >= size) and holder is None:
            strays.append((len(form), start))
        form.append(entry)
        offset += start * stride
        axis += 1
    derived = derive(layout, tuple(form))
    return Selected(offset, derived, tuple(_overrun(layout, form, *stray) for stray in strays), indirection)


def _spelled_out(key: tuple[Any, ...], rank: int) -> list[Any]:
    items = [item for item in key if item is not Ellipsis]
    missing = rank - sum(item is not None for item in items)
    if missing < 0:
        raise IndexError(f"{rank - missing} indices are too many for a tensor of {rank} axes")
    place = next((place for place, item in enumerate(key) if item is Ellipsis), len(items))
    return items[:place] + [slice(None)] * missing + items[place:]


def _static_part(item: Any, key: tuple[Any, ...]) -> tuple[Any, Any]:
    """What holds an item's offset at run time, if anything, and the rest of it."""
    item = getattr(item, "content", item)  # Of a register.
    if isinstance(item, Span):
        item = Span(getattr(item.start, "content", item.start), item.size)
    if isinstance(item, DynamicIndex):
        return item
    if isinstance(item, Span) and not hasattr(item.start, "__index__"):
        return item.start, Span(0, item.size)
    if hasattr(item, "layout") and item.layout.height > 1:
        # Its partitions are the first axis, however many axes the expressions beside it have.
        rank = max([2, *(len(each.shape) for each in key if isinstance(each, Index))])
        return item, Index(0, slopes_of((item.layout.height, *[1] * (rank - 1)), (0,) * rank))
    return (item, 0) if hasattr(item, "layout") else (None, item)


def _axes_of(form: Form | tuple[Any, ...], is_on_chip: bool) -> tuple[list[int], list[dict[int, int]]]:
    """The shape of a selection, and for each entry its step along the axes on which it varies.

    Expressions share their axes, as in numpy. Among slices, each of those stands where it is first used.
    """
    expressions = [entry for entry in form if isinstance(entry, Slopes)]
    rank = max((len(each.shape) for each in expressions), default=0)
    sizes = [max(each.shape[axis] if -axis <= len(each.shape) else 1 for each in expressions)
             for axis in range(-rank, 0)]
    is_mixed = any(entry is None or isinstance(entry, tuple) for entry in form)
    shape = [] if is_mixed else sizes.copy()
    places = {} if is_mixed else {axis: axis for axis in range(rank)}
    if is_on_chip and form[0] == PICKED and shape[:1] != [1]:
        shape.insert(0, 1)
        places = {axis: place + 1 for axis, place in places.items()}
    steps: list[dict[int, int]] = []
    for entry in form:
        steps.append({})
        if isinstance(entry, Slopes):
            for axis, (size, step) in enumerate(zip(entry.shape, entry.steps), rank - len(entry.shape)):
                if size > 1 and axis not in places and (step or not any(entry.steps)):
                    places[axis] = len(shape)
                    shape.append(size)
                if size > 1 and step:
                    steps[-1][places[axis]] = step
            if is_on_chip and not shape:
                shape.append(1)
        elif entry != PICKED:
            steps[-1][len(shape)] = entry[0] if entry else 0
            shape.append(entry[1] if entry else 1)
    return shape, steps


def derive(layout: Layout, form: tuple[Any, ...]) -> Layout:
    if form not in layout.derived:
        shape, steps = _axes_of(form, layout.pitch > 0)
        taken = [step for step, entry in zip(steps, form) if entry is not None]
        layout.derived[form] = layout.with_axes(
            shape, (sum(step.get(axis, 0) * stride for step, stride in zip(taken, layout.strides))
                    for axis in range(len(shape))))
    return layout.derived[form]


def _overrun(layout: Layout, form: Form, place: int, start: int) -> Overrun:
    shape, steps = _axes_of(form, layout.pitch > 0)
    slopes = slopes_of(tuple(shape), tuple(steps[place].get(axis, 0) for axis in range(len(shape))))
    return Overrun(Index(start, slopes), layout.shape[sum(entry is not None for entry in form[:place])])
