"""Writes HLO text, with just the operators that the training's networks need."""
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Dims = Sequence[int]


@dataclass(frozen=True)
class Value:
    name: str
    dims: Dims


def listed(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def without(dims: Dims, axes: Dims) -> list[int]:
    return [size for axis, size in enumerate(dims) if axis not in axes]


class Module:
    """All of its values have one type."""

    def __init__(self, dtype: str) -> None:
        self.dtype = dtype
        self.scope = ""  # What an exporter would call the layer that is being written.
        self.lines: list[str] = []
        self.parameter_count = 0

    def op(self, opcode: str, dims: Dims, operands: Iterable[Value] | str, *attributes: str) -> Value:
        name = f"{opcode}.{len(self.lines)}"
        inside = operands if isinstance(operands, str) else ", ".join(operand.name for operand in operands)
        self.lines.append(", ".join([f"  {name} = {self.dtype}[{listed(dims)}] {opcode}({inside})", *attributes,
                                     f'metadata={{op_name="net/{self.scope}/{opcode}"}}']))
        return Value(name, dims)

    def parameter(self, *dims: int) -> Value:
        self.parameter_count += 1
        return self.op("parameter", dims, str(self.parameter_count - 1))

    def spread(self, value: Value, dims: Dims, axes: Iterable[int]) -> Value:
        return self.op("broadcast", dims, [value], f"dimensions={{{listed(axes)}}}")

    def each(self, opcode: str, first: Value, *others: Value | float) -> Value:
        return self.op(opcode, first.dims, [first, *(
            other if isinstance(other, Value) else self.spread(self.op("constant", [], str(other)), first.dims, [])
            for other in others)])

    def reduce(self, how: str, value: Value, *axes: int) -> Value:
        return self.op("reduce", without(value.dims, axes), [value, self.identity(how)],
                       f"dimensions={{{listed(axes)}}}", f"to_apply=by_{how}")

    def identity(self, how: str) -> Value:
        return self.op("constant", [], "0" if how == "add" else "-inf")

    def dot(self, left: Value, right: Value, over: tuple[Dims, Dims], batch: tuple[Dims, Dims] = ([], [])) -> Value:
        dims = [*(left.dims[axis] for axis in batch[0]), *without(left.dims, [*over[0], *batch[0]]),
                *without(right.dims, [*over[1], *batch[1]])]
        return self.op("dot", dims, [left, right], *(f"{side}_{role}_dims={{{listed(axes[index])}}}"
                                                     for index, side in enumerate(("lhs", "rhs"))
                                                     for role, axes in (("batch", batch), ("contracting", over))))

    def text(self, *results: Value) -> str:
        scalar = f"{self.dtype}[]"
        types = ", ".join(f"{self.dtype}[{listed(result.dims)}]" for result in results)
        return "\n".join([
            "HloModule network",
            *(f"by_{how} {{\n  a = {scalar} parameter(0)\n  b = {scalar} parameter(1)\n"
              f"  ROOT c = {scalar} {how}(a, b)\n}}" for how in ("add", "maximum")),
            "ENTRY main {", *self.lines,
            f"  ROOT results = ({types}) tuple({', '.join(result.name for result in results)})", "}", ""])
