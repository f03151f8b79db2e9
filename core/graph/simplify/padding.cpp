#include "core/graph/simplify/rules.h"

#include <algorithm>

namespace pga::rules {
namespace {

/// Null unless the node adds zeros, and drops no element.
const op::Pad* zeroPaddingOf(const Rewriter& graph, const Node& node)
{
    const auto* pad = node.as<op::Pad>();
    const auto crops = [](const PadDim& dim) { return dim.low < 0 || dim.high < 0; };
    return pad && graph.uniformValueOf(node.operands[1]) == 0 && graph.elementsOf(node.operands[0]) > 0
            && std::ranges::none_of(pad->dims, crops)
        ? pad
        : nullptr;
}

bool addsNothing(const PadDim& dim)
{
    return dim.low == 0 && dim.high == 0 && dim.interior == 0;
}

/// The padding that does what `inner` and then `outer` do.
PadDim composed(const PadDim& inner, const PadDim& outer)
{
    const std::int64_t spacing = outer.interior + 1;
    return {outer.low + inner.low * spacing, outer.high + inner.high * spacing, (inner.interior + 1) * spacing - 1};
}

struct Unpadded {
    NodeId array;
    std::vector<PadDim> padding;
};

/// A value as an array with zeros added, also where a transpose or an axis of size 1 came after those.
std::optional<Unpadded> withoutZeros(Rewriter& graph, NodeId id, int viewsLeft = 4)
{
    const Node node = graph.nodeOf(id);
    if (const op::Pad* pad = zeroPaddingOf(graph, node))
        return Unpadded{node.operands[0], pad->dims};
    const auto* transpose = node.as<op::Transpose>();
    const bool keepsAxes = transpose != nullptr || movesOnlyUnitAxes(graph.graph(), node);
    const auto inner = keepsAxes && viewsLeft > 0 ? withoutZeros(graph, node.operands[0], viewsLeft - 1) : std::nullopt;
    if (!inner)
        return std::nullopt;
    const Axes from = transpose ? transpose->permutation : axesAboveOne(graph.dimsOf(node.operands[0]));
    const Axes to = transpose ? otherAxes(node.shape.rank(), {}) : axesAboveOne(node.shape.dims);
    Dims dims = node.shape.dims;
    std::vector<PadDim> padding(dims.size());
    for (std::size_t which = 0; which < from.size(); ++which) {
        padding[to[which]] = inner->padding[from[which]];
        dims[to[which]] = graph.dimsOf(inner->array)[from[which]];
    }
    return Unpadded{transpose ? graph.transpose(inner->array, from) : graph.reshape(inner->array, dims), padding};
}

NodeId concatenationAsPad(Rewriter& graph, const Node& node, std::size_t axis)
{
    NodeId data;
    std::optional<double> filling;
    PadDim padding;
    for (const NodeId part : node.operands) {
        const std::optional<double> value = graph.uniformValueOf(part);
        if (value ? value != filling.value_or(*value) : std::exchange(data, part).valid())
            return {};
        if (value) {
            filling = value;
            (data.valid() ? padding.high : padding.low) += graph.dimsOf(part)[axis];
        }
    }
    return data.valid() && filling ? graph.padAlong(data, axis, padding, *filling) : NodeId();
}

/// [n, 1] padded to [n, 3] and then reshaped to [3 n] has two zeros after each element.
NodeId reshapeAsDilation(Rewriter& graph, const Node& node)
{
    const Node padded = graph.nodeOf(node.operands[0]);
    const op::Pad* pad = zeroPaddingOf(graph, padded);
    if (!pad)
        return {};
    const Dims given = graph.dimsOf(padded.operands[0]);
    Dims dims;
    std::vector<PadDim> padding;
    Dims result;
    for (std::size_t axis = 0; axis < given.size(); ++axis) {
        const PadDim own = pad->dims[axis];
        if (axis > 0 && given[axis] == 1 && !addsNothing(own)) {
            padding.back() = composed(padding.back(), {own.low, own.high, own.low + own.high});
            result.back() *= padded.shape.dims[axis];
        } else {
            dims.push_back(given[axis]);
            padding.push_back(own);
            result.push_back(padded.shape.dims[axis]);
        }
    }
    if (dims.size() == given.size() || result.size() > node.shape.rank())
        return {};
    return graph.reshape(graph.pad(graph.reshape(padded.operands[0], dims), padded.operands[1], padding),
                         node.shape.dims);
}

} // namespace

NodeId plainerPadding(Rewriter& graph, const Node& node)
{
    if (const auto* concatenate = node.as<op::Concatenate>())
        return concatenationAsPad(graph, node, concatenate->axis);
    if (node.is<op::Reshape>())
        return reshapeAsDilation(graph, node);
    const op::Pad* outer = zeroPaddingOf(graph, node);
    const op::Pad* inner = outer ? zeroPaddingOf(graph, graph.graph()[node.operands[0]]) : nullptr;
    if (!inner)
        return {};
    std::vector<PadDim> both(outer->dims.size());
    std::ranges::transform(inner->dims, outer->dims, both.begin(), composed);
    return graph.pad(graph.graph()[node.operands[0]].operands[0], node.operands[1], std::move(both));
}

NodeId interleavingAsChoice(Rewriter& graph, const Node& node)
{
    constexpr std::int64_t longestPeriod = 16;
    const auto* concatenate = node.as<op::Concatenate>();
    if (!concatenate || node.operands.size() < 2 || node.shape.rank() == Shape::maxRank)
        return {};
    const std::size_t axis = concatenate->axis;
    Dims dims = graph.dimsOf(node.operands[0]);
    const std::int64_t period = stridesOf(dims)[axis] * node.shape.dims[axis];
    if (period > longestPeriod || node.shape.elements() < longestPeriod * period
        || !std::ranges::all_of(node.operands, [&](NodeId part) { return graph.dimsOf(part) == dims; }))
        return {};
    const auto count = std::ssize(node.operands);
    dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis), count);
    const NodeId places = graph.iota({DType::Int32, {count}}, 0);
    NodeId chosen;
    for (std::size_t place = 0; place < node.operands.size(); ++place) {
        const NodeId part = graph.broadcast(node.operands[place], dims, otherAxes(dims.size(), {axis}));
        const NodeId isHere =
            graph.broadcast(graph.with(places, Function::Equal, static_cast<double>(place)), dims, {axis});
        chosen = chosen.valid() ? graph.elementwise(Function::Select, {isHere, part, chosen}) : part;
    }
    return graph.reshape(chosen, node.shape.dims);
}

NodeId paddingIntoConvolution(Rewriter& graph, const Node& node)
{
    if (!node.is<op::Convolution>())
        return {};
    for (const std::size_t side : {0U, 1U}) {
        Node result = node;
        auto& convolution = std::get<op::Convolution>(result.primitive);
        const Axes& axes = side == 0 ? convolution.inputAxes : convolution.kernelAxes;
        const std::optional<Unpadded> operand = withoutZeros(graph, node.operands[side]);
        if (!operand || !addsNothing(operand->padding[axes[0]]) || !addsNothing(operand->padding[axes[1]]))
            continue;
        for (std::size_t which = 0; which < convolution.window.size(); ++which) {
            WindowDim& window = convolution.window[which];
            const std::int64_t size = graph.dimsOf(operand->array)[axes[which + 2]];
            PadDim own = operand->padding[axes[which + 2]];
            own.interior = size > 1 ? own.interior : 0;
            if (side == 0) {
                own = composed(own, {window.padLow, window.padHigh, window.inputDilation - 1});
                window = {window.size, window.stride, own.low, own.high, own.interior + 1, window.windowDilation};
            } else {
                window.size = size;
                window.padLow -= own.low * window.windowDilation;
                window.padHigh -= own.high * window.windowDilation;
                window.windowDilation *= own.interior + 1;
            }
        }
        result.operands[side] = operand->array;
        return graph.convolution(result.operands[0], result.operands[1], convolution, node.shape.dtype);
    }
    return {};
}

} // namespace pga::rules
