#include "core/lower/parts/digits.h"

#include "core/graph/ir/free_loops.h"

#include <algorithm>

namespace pga::parting {
namespace {

bool slicesGroups(const Node& node, const Slicing& slicing)
{
    return node.is<op::Convolution>() && node.as<op::Convolution>()->groups() > 1 && slicing.result
        && slicing.operands[1];
}

/// The digit that has as many elements before it, if it lies within one axis.
Sliced reshapedDigit(Digit digit, std::int64_t size, const Dims& from, const Dims& to)
{
    std::int64_t before = digit.outer;
    for (std::size_t axis = 0; axis < digit.axis; ++axis)
        before *= from[axis];
    for (std::size_t axis = 0; axis < to.size(); ++axis) {
        if (to[axis] % (before * size) == 0)
            return Digit{axis, before};
        if (before % to[axis] != 0)
            break;
        before /= to[axis];
    }
    return std::nullopt;
}

} // namespace

std::optional<Slicing> slicingOf(const Graph& graph, const Node& node, std::optional<std::size_t> operand, Digit digit,
                                 std::int64_t size)
{
    if (node.shape.elements() == 0)
        return std::nullopt;
    if (node.is<op::Reshape>()) {
        const Dims& inner = graph.operandShape(node, 0).dims;
        const Sliced other = operand ? reshapedDigit(digit, size, inner, node.shape.dims)
                                     : reshapedDigit(digit, size, node.shape.dims, inner);
        if (!other)
            return std::nullopt;
        return operand ? Slicing{other, {digit}} : Slicing{digit, {other}};
    }
    for (const FreeLoop& loop : freeLoopsOf(graph, node)) {
        if (std::ranges::count(loop, LoopAxis{operand, digit.axis}) == 0)
            continue;
        Slicing slicing{.operands = std::vector<Sliced>(node.operands.size())};
        for (const LoopAxis& place : loop)
            (place.operand ? slicing.operands[*place.operand] : slicing.result) = Digit{place.axis, digit.outer};
        const bool cutsAGroup =
            slicesGroups(node, slicing) && node.as<op::Convolution>()->groups() % (digit.outer * size) != 0;
        return cutsAGroup ? std::nullopt : std::optional(slicing);
    }
    return std::nullopt;
}

Node sliceOf(Node node, const Slicing& slicing, SliceSize size)
{
    node.shape = size.of(std::move(node.shape), slicing.result);
    if (auto* slice = std::get_if<op::Slice>(&node.primitive); slice && slicing.result)
        slice->dims[slicing.result->axis] = {0, node.shape.dims[slicing.result->axis], 1};
    if (slicesGroups(node, slicing)) {
        auto& own = std::get<op::Convolution>(node.primitive);
        std::int64_t& groups = own.batchGroups > 1 ? own.batchGroups : own.featureGroups;
        groups = groups / size.size * size.kept;
    }
    if (auto* gather = std::get_if<op::Gather>(&node.primitive); gather && slicing.operands[0] && !slicing.operands[1])
        gather->sliceSizes[slicing.operands[0]->axis] = node.shape.dims[slicing.result->axis];
    return node;
}

std::optional<Function> combinerOf(const Node& node)
{
    if (const auto* reduce = node.as<op::Reduce>())
        return reduce->combiner;
    return node.is<op::Scatter>() ? std::nullopt : std::optional(Function::Add);
}

} // namespace pga::parting
