#include "core/readers/import/borders.h"

#include "core/readers/import/arrays.h"

#include <utility>

namespace pga {
namespace {

/// What goes before, or after, `input` along `axis`.
NodeId marginOf(Composer& graph, NodeId input, Border border, std::size_t axis, std::int64_t width, bool isBefore)
{
    Dims dims = graph.dimsOf(input);
    const std::int64_t size = std::exchange(dims[axis], width);
    if (border == Border::Edge)
        return graph.spread(unstack(graph, input, axis, isBefore ? 0 : size - 1), dims, {axis});
    if (width >= size) // It wraps or reflects more than once.
        return graph.takeAlong(input, axis, graph.weights("pad_indices", {DType::Int32, {width}}));
    if (border == Border::Wrap)
        return graph.sliceAlong(input, axis, isBefore ? SliceDim{size - width, size, 1} : SliceDim{0, width, 1});
    const std::int64_t start = isBefore ? 1 : size - 1 - width;
    return graph.reverse(graph.sliceAlong(input, axis, {start, start + width, 1}), {axis});
}

} // namespace

NodeId padFromWithin(Composer& graph, NodeId input, const std::vector<PadDim>& padding, Border border)
{
    for (std::size_t axis = 0; axis < padding.size(); ++axis) {
        const auto [low, high, interior] = padding[axis];
        input = graph.padAlong(input, axis, {std::min<std::int64_t>(low, 0), std::min<std::int64_t>(high, 0), 0}, 0);
        std::vector<NodeId> parts{input};
        if (low > 0)
            parts.insert(parts.begin(), marginOf(graph, input, border, axis, low, true));
        if (high > 0)
            parts.push_back(marginOf(graph, input, border, axis, high, false));
        input = graph.concatenate(std::move(parts), axis);
    }
    return input;
}

} // namespace pga
