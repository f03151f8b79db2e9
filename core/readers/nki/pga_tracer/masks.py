"""A mask as a subscript, as in `lhs[i < 64]`. That is how the older interface masks the operands of a matmul."""
from __future__ import annotations

from .faults import Lacking
from .indices import Box, Mask
from .tensor import Tensor


class MaskedView(Tensor):
    """The part of `whole` that lies in `box`. A product of such views still has the shape of the wholes' product."""
    __slots__ = "whole", "box"

    def __init__(self, whole: Tensor, box: Box) -> None:
        part = whole.clipped(box, whole.shape)
        super().__init__(part.storage, part.offset, part.layout, part.overruns, part.indirection)
        self.whole, self.box = whole, box


def unmasked(tile: Tensor) -> tuple[Tensor, Box]:
    return (tile.whole, tile.box) if isinstance(tile, MaskedView) else (tile, tuple((0, size) for size in tile.shape))


def overlap(first: tuple[int, int], second: tuple[int, int]) -> tuple[int, int]:
    start = max(first[0], second[0])
    return start, max(start, min(first[1], second[1]))


def masked(tile: Tensor, mask: Mask | bool) -> Tensor:
    """A mask on loop counters alone has become True or False."""
    whole, box = unmasked(tile)
    boxes = mask.boxes(whole.shape) if isinstance(mask, Mask) else None if mask else []
    if boxes is None:
        return tile
    if len(boxes) > 1:
        raise Lacking("a mask as a subscript must leave a rectangle")
    return MaskedView(whole, tuple(map(overlap, box, boxes[0] if boxes else [(0, 0)] * len(box))))
