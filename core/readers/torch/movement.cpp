// Operators that copy elements to places that are known before the model runs.

#include "core/readers/torch/call.h"

#include "core/readers/import/borders.h"
#include "core/readers/torch/storages.h"

#include <array>

namespace pga::torch {
namespace {

Nodes partsOf(const Call& call)
{
    Nodes parts = call.tensors("tensors");
    for (NodeId& part : parts)
        part = call.graph.convert(part, call.dtype());
    return parts;
}

NodeId concatenated(const Call& call)
{
    return concatenateNonEmpty(call.graph, partsOf(call), call.integer("dim", 0));
}

NodeId stacked(const Call& call)
{
    return stack(call.graph, partsOf(call), call.graph.axisAt(call.integer("dim", 0), call.shape().rank()));
}

NodeId repeated(const Call& call)
{
    Dims dims = call.dims();
    Dims repeats = call.shape().dims;
    call.graph.require(dims.size() <= repeats.size(), "the result has fewer dimensions than the input");
    dims.insert(dims.begin(), repeats.size() - dims.size(), 1);
    for (std::size_t axis = 0; axis < dims.size(); ++axis)
        repeats[axis] /= std::max<std::int64_t>(dims[axis], 1);
    return call.graph.tile(call.graph.reshape(call.input(), dims), repeats);
}

NodeId interleaved(const Call& call)
{
    call.graph.require(!call.optional("repeats").valid() && call.has("self"), "the counts depend on data");
    const std::size_t after = call.has("dim") ? call.axis() + 1 : call.rank();
    return call.graph.spread(call.input(), withAxis(call.dims(), after, call.integer("repeats", 1)), {after});
}

NodeId rolled(const Call& call)
{
    Composer& graph = call.graph;
    NodeId result = call.has("dims") ? call.input() : graph.reshape(call.input(), {graph.elementsOf(call.input())});
    const Axes axes = call.has("dims") ? call.axes("dims") : Axes{0};
    const Dims shifts = call.list("shifts", axes.size(), 0);
    for (std::size_t index = 0; index < axes.size(); ++index) {
        const std::size_t axis = axes[index];
        const std::int64_t size = std::max<std::int64_t>(graph.dimsOf(result)[axis], 1);
        if (const std::int64_t cut = (size - shifts[index] % size) % size; cut != 0)
            result = graph.concatenate(
                {graph.sliceAlong(result, axis, {cut, size, 1}), graph.sliceAlong(result, axis, {0, cut, 1})}, axis);
    }
    return result;
}

/// PyTorch lists the amounts from the last axis to the first.
NodeId padded(const Call& call, std::string_view mode)
{
    const Dims amounts = call.integers(call.has("pad") ? "pad" : "padding");
    const std::size_t rank = call.rank();
    call.graph.require(amounts.size() % 2 == 0 && amounts.size() <= 2 * rank,
                       "there must be two amounts for each padded axis");
    std::vector<PadDim> padding(rank);
    for (std::size_t index = 0; index < amounts.size(); index += 2)
        padding[rank - 1 - index / 2] = {amounts[index], amounts[index + 1], 0};
    if (mode == "constant")
        return call.graph.pad(call.input(), call.graph.scalar(call.number("value", 0), call.dtype()), padding);
    const Border repeating = mode == "circular" ? Border::Wrap : Border::Edge;
    return padFromWithin(call.graph, call.input(), padding, mode == "reflect" ? Border::Reflect : repeating);
}

/// The input, with `src` in the place of one of its views.
template <NodeId (*View)(const Call&)>
NodeId withSource(const Call& call)
{
    Composer& graph = call.graph;
    Call ofView = call;
    ofView.results = {graph.shapeOf(call.tensor("src"))};
    const NodeId view = View(ofView);
    Storages storages(graph);
    const TensorId whole = storages.fresh(call.input());
    storages.write(storages.view(view, whole), graph.reshape(call.operand("src", call.dtype()), graph.dimsOf(view)));
    return storages.read(whole);
}

NodeId differences(const Call& call)
{
    Composer& graph = call.graph;
    const std::size_t axis = call.axis("dim", -1);
    Nodes parts{call.optional("prepend"), call.input(), call.optional("append")};
    std::erase(parts, NodeId());
    NodeId result = graph.concatenate(parts, axis);
    for (std::int64_t round = 0; round < call.integer("n", 1); ++round) {
        graph.spend(1);
        const std::int64_t size = graph.dimsOf(result)[axis];
        result = graph.apply(
            Function::Subtract,
            {graph.sliceAlong(result, axis, {1, size, 1}), graph.sliceAlong(result, axis, {0, size - 1, 1})});
    }
    return result;
}

/// Between [..., channels × factor², rows, columns] and [..., channels, rows × factor, columns × factor].
NodeId pixelsShuffled(const Call& call)
{
    Composer& graph = call.graph;
    const bool grows = call.has("upscale_factor");
    const std::int64_t factor = call.integer(grows ? "upscale_factor" : "downscale_factor", 1);
    const Dims coarse = grows ? call.dims() : call.shape().dims;
    graph.require(coarse.size() >= 3 && factor > 0, "it needs three dimensions and a factor");
    const Dims planes{productOf({coarse.begin(), coarse.end() - 2}) / factor / factor, factor, factor,
                      coarse[coarse.size() - 2], coarse.back()};
    const Axes order{0, 3, 1, 4, 2};
    return graph.transpose(graph.reshape(call.input(), grows ? planes : pick(planes, order)),
                           grows ? order : inverseOf(order));
}

NodeId channelsShuffled(const Call& call)
{
    const Dims dims = call.dims();
    const std::int64_t groups = call.integer("groups", 1);
    call.graph.require(dims.size() >= 2 && groups > 0, "it needs channels and groups");
    const Dims grouped{dims[0], groups, dims[1] / groups, productOf({dims.begin() + 2, dims.end()})};
    return call.graph.transpose(call.graph.reshape(call.input(), grouped), {0, 2, 1, 3});
}

Nodes broadcastTogether(const Call& call)
{
    Nodes parts = call.tensors("tensors");
    const bool isGrid = call.type == "meshgrid";
    const std::size_t flips = call.text("indexing") == "xy" && parts.size() > 1 ? 1 : 0;
    for (std::size_t index = 0; index < parts.size(); ++index) {
        parts[index] = isGrid
            ? call.graph.broadcast(parts[index], call.shape().dims, {index < 2 ? index ^ flips : index})
            : call.graph.broadcastTo(parts[index], call.shape().dims);
    }
    return parts;
}

constexpr auto movementImporters = std::to_array<Importer>({
    {"cat concat concatenate", concatenated},
    {"stack", stacked},
    {"repeat tile", repeated},
    {"repeat_interleave", interleaved},
    {"flip", [](const Call& call) { return call.graph.reverse(call.input(), call.axes("dims")); }},
    {"roll", rolled},
    {"pad constant_pad_nd", [](const Call& call) { return padded(call, call.text("mode", "constant")); }},
    {"reflection_pad1d reflection_pad2d reflection_pad3d", [](const Call& call) { return padded(call, "reflect"); }},
    {"replication_pad1d replication_pad2d replication_pad3d",
     [](const Call& call) { return padded(call, "replicate"); }},
    {"slice_scatter select_scatter", withSource<sliceOf>},
    {"diagonal_scatter", withSource<diagonalOf>},
    {"diff", differences},
    {"pixel_shuffle pixel_unshuffle", pixelsShuffled},
    {"channel_shuffle", channelsShuffled},
    {"broadcast_tensors meshgrid", broadcastTogether},
});

} // namespace

std::span<const Importer> movementOperators()
{
    return movementImporters;
}

} // namespace pga::torch
