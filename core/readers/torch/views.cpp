// Operators whose results share the storage of their input. The file states their sizes, so few arguments are needed.

#include "core/readers/torch/call.h"

#include "core/graph/ir/arithmetic.h"

#include <array>

namespace pga::torch {
namespace {

NodeId reshaped(const Call& call)
{
    // Viewing the bytes as another type is a cast at no more cost.
    return call.graph.reshape(call.cast(), call.shape().dims);
}

NodeId swapped(const Call& call, std::int64_t first, std::int64_t second)
{
    if (call.rank() < 2)
        return call.input();
    Axes order = axesBetween(0, call.rank());
    std::swap(order[call.graph.axisAt(first, order.size())], order[call.graph.axisAt(second, order.size())]);
    return call.graph.transpose(call.input(), std::move(order));
}

NodeId reversedAxes(const Call& call)
{
    const Axes all = axesBetween(0, call.rank());
    return call.graph.transpose(call.input(), {all.rbegin(), all.rend()});
}

NodeId movedAxes(const Call& call)
{
    const Axes from = call.axes("source");
    const Axes to = call.axes("destination");
    const Axes sources = joined(from, otherAxes(call.rank(), from));
    const Axes places = joined(to, otherAxes(call.rank(), to));
    call.graph.require(sources.size() == call.rank() && places.size() == call.rank() && from.size() == to.size(),
                       "the axes do not match");
    Axes order(call.rank());
    for (std::size_t index = 0; index < order.size(); ++index)
        order[places[index]] = sources[index];
    return call.graph.transpose(call.input(), std::move(order));
}

Nodes pieces(const Call& call)
{
    const std::size_t axis = call.axis();
    Nodes parts;
    std::int64_t start = 0;
    for (const Shape& result : call.results) {
        const std::int64_t length = result.rank() == call.rank() ? result.dims[axis] : 1;
        parts.push_back(call.graph.sliceAlong(call.input(), axis, {start, start + length, 1}));
        start += length;
    }
    return parts;
}

/// The axes from the largest stride to the smallest.
Axes storedOrder(const Dims& strides)
{
    Axes order = axesBetween(0, strides.size());
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t axis) { return strides[axis]; });
    return order;
}

/// The input's elements in the order in which they are stored, which is taken to have no gaps.
NodeId asStored(const Call& call)
{
    Dims strides(call.rank());
    for (std::size_t axis = 0;
         call.inputType != nullptr && axis < std::min(strides.size(), call.inputType->strides.size()); ++axis)
        strides[axis] = wholeNumber(call.symbols.valueOf(call.inputType->strides[axis]));
    return call.graph.reshape(call.graph.transpose(call.input(), storedOrder(strides)),
                              {call.graph.elementsOf(call.input())});
}

/// Strides that only reorder the elements make a view, and others a gather.
NodeId strided(const Call& call)
{
    Composer& graph = call.graph;
    const Dims& dims = call.shape().dims;
    const Dims strides = call.list("stride", dims.size(), 1);
    const Axes order = storedOrder(strides);
    const Dims stored = pick(dims, order);
    bool isDense = call.shape().elements() == graph.elementsOf(call.input());
    for (auto size = stored.begin(); size != stored.end(); ++size)
        isDense = isDense
            && (*size == 1
                || strides[order[static_cast<std::size_t>(size - stored.begin())]]
                    == productOf({size + 1, stored.end()}));
    if (isDense)
        return graph.transpose(graph.reshape(asStored(call), stored), inverseOf(order));

    NodeId places = graph.splat(call.number("storage_offset", 0), {DType::Int32, dims});
    for (std::size_t axis = 0; axis < dims.size(); ++axis)
        places = graph.apply(
            Function::Add,
            {places, scaled(graph, graph.iota({DType::Int32, dims}, axis), static_cast<double>(strides[axis]))});
    return graph.takeAlong(asStored(call), 0, places);
}

/// Windows along one axis. Those that overlap are stacked, by window or by tap, whichever are fewer.
NodeId unfolded(const Call& call)
{
    Composer& graph = call.graph;
    const std::size_t axis = call.axis("dimension");
    const std::int64_t size = call.integer("size", 1);
    const std::int64_t step = call.integer("step", 1);
    graph.require(call.shape().rank() == call.rank() + 1 && size == call.shape().dims.back() && step > 0,
                  "the windows do not fit the result");
    const std::int64_t count = call.shape().dims[axis];
    graph.checkShape({DType::Bool, {count, step}});
    if (step == size) {
        const NodeId covered = graph.sliceAlong(call.input(), axis, {0, count * size, 1});
        Dims dims = call.dims();
        dims[axis] = size;
        return graph.moveAxis(graph.reshape(covered, withAxis(dims, axis, count)), axis + 1, call.rank());
    }
    Nodes parts;
    for (std::int64_t index = 0; index < std::min(size, count); ++index) {
        graph.spend(1);
        parts.push_back(graph.sliceAlong(call.input(), axis,
                                         size < count ? SliceDim{index, index + (count - 1) * step + 1, step}
                                                      : SliceDim{index * step, index * step + size, 1}));
    }
    return size < count ? stack(graph, parts, call.rank())
                        : graph.moveAxis(stack(graph, parts, axis), axis + 1, call.rank());
}

constexpr auto viewImporters = std::to_array<Importer>({
    {"view _unsafe_view view_as reshape reshape_as _reshape_alias flatten unflatten ravel squeeze unsqueeze resize "
     "atleast_1d atleast_2d atleast_3d alias detach contiguous lift_fresh to type_as resolve_conj resolve_neg positive "
     "real imag view_as_real view_as_complex conj _conj _c10d_functional.wait_tensor",
     reshaped},
    {"expand expand_as broadcast_to",
     [](const Call& call) { return call.graph.broadcastTo(call.input(), call.shape().dims); }},
    {"permute", [](const Call& call) { return call.graph.transpose(call.input(), call.axes("dims")); }},
    {"transpose swapdims",
     [](const Call& call) { return swapped(call, call.integer("dim0", 0), call.integer("dim1", 0)); }},
    {"swapaxes", [](const Call& call) { return swapped(call, call.integer("axis0", 0), call.integer("axis1", 0)); }},
    {"t mT mH adjoint matrix_H", [](const Call& call) { return swapped(call, -2, -1); }},
    {"numpy_T", reversedAxes},
    {"movedim moveaxis", movedAxes},
    {"slice narrow select", sliceOf},
    {"split split_with_sizes chunk unbind tensor_split unsafe_split unsafe_chunk unsafe_split_with_sizes", pieces},
    {"diagonal", diagonalOf},
    {"as_strided", strided},
    {"unfold", unfolded},
});

} // namespace

/// With the two axes last and joined, a diagonal is a slice with a stride of one more than a row.
NodeId diagonalOf(const Call& call)
{
    Composer& graph = call.graph;
    const Axes pair{call.axis("dim1", 0), call.axis("dim2", 1)};
    const NodeId matrices = graph.transpose(call.input(), joined(otherAxes(call.rank(), pair), pair));
    Dims dims = graph.dimsOf(matrices);
    const std::int64_t columns = dims.back();
    dims.pop_back();
    dims.back() *= columns;
    graph.require(call.shape().rank() == dims.size(), "a diagonal has one dimension less than its input");
    const std::int64_t offset = call.integer("offset", 0);
    const std::int64_t start = offset >= 0 ? offset : saturatingProduct(-offset, columns);
    const std::int64_t span = saturatingProduct(call.shape().dims.back(), columns + 1);
    return graph.sliceAlong(graph.reshape(matrices, dims), dims.size() - 1,
                            {start, std::min(saturatingSum(start, span), dims.back()), columns + 1});
}

NodeId sliceOf(const Call& call)
{
    const Dims dims = call.dims();
    const std::size_t axis = call.axis();
    const std::int64_t size = dims[axis];
    const auto position = [&](std::int64_t number) {
        return std::clamp<std::int64_t>(number < 0 ? number + size : number, 0, size);
    };
    SliceDim range{position(call.integer("start", 0)), position(call.integer("end", size)), call.integer("step", 1)};
    if (call.has("index")) {
        range.start = std::min(position(call.integer("index", 0)), size - 1);
        range.limit = range.start + 1;
    } else if (call.has("length")) {
        range.limit = range.start + call.integer("length", 0);
    }
    range.limit = std::max(range.limit, range.start);
    return call.graph.sliceAlong(call.input(), axis, range);
}

std::span<const Importer> viewOperators()
{
    return viewImporters;
}

} // namespace pga::torch
