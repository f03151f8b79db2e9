#include "core/lower/parts/piece.h"

#include "core/base/support/fingerprint.h"
#include "core/lower/parts/survey.h"

#include <algorithm>
#include <utility>

namespace pga::parting {
namespace {

/// An output cannot stay on chip, so whatever reads it in its own part would wait for HBM, as each step of a recurrent
/// layer would for the one before. A small value is therefore handed over as a copy.
constexpr Bytes mostBytesCopiedOut{256 << 10};

/// Hashes the fields of a primitive that decide how it is lowered, and that its shape does not give.
struct FieldHasher {
    std::uint64_t hash = 0;

    template <typename... Fields>
    void mix(const Fields&... fields)
    {
        (mixOne(fields), ...);
    }

    template <typename Number>
    void mixOne(Number number)
    {
        hash = mixInto(hash, static_cast<std::uint64_t>(number));
    }
    template <typename Element>
    void mixOne(const std::vector<Element>& list)
    {
        mixOne(list.size());
        for (const Element& element : list)
            mixOne(element);
    }
    void mixOne(const SliceDim& dim) { mix(dim.stride); }
    void mixOne(const PadDim& dim) { mix(dim.low, dim.high, dim.interior); }
    void mixOne(const WindowDim& dim)
    {
        mix(dim.size, dim.stride, dim.padLow, dim.padHigh, dim.inputDilation, dim.windowDilation);
    }
    void mixOne(const op::Indexing& own)
    {
        mix(own.windowAxes, own.collapsedAxes, own.indexedAxes, own.indexVectorAxis);
    }

    void operator()(const auto& /*withoutSuchFields*/) { }
    void operator()(const op::Parameter& own) { mix(own.isDonated); }
    void operator()(const op::Iota& own) { mix(own.axis); }
    void operator()(const op::Elementwise& own) { mix(own.function); }
    void operator()(const op::Broadcast& own) { mix(own.axes); }
    void operator()(const op::Transpose& own) { mix(own.permutation); }
    void operator()(const op::Slice& own) { mix(own.dims); }
    void operator()(const op::Reverse& own) { mix(own.axes); }
    void operator()(const op::Pad& own) { mix(own.dims); }
    void operator()(const op::Concatenate& own) { mix(own.axis); }
    void operator()(const op::Dot& own) { mix(own.lhsBatch, own.rhsBatch, own.lhsContracting, own.rhsContracting); }
    void operator()(const op::Convolution& own)
    {
        mix(own.inputAxes, own.kernelAxes, own.outputAxes, own.window, own.featureGroups, own.batchGroups);
    }
    void operator()(const op::Reduce& own) { mix(own.combiner, own.axes); }
    void operator()(const op::ReduceWindow& own) { mix(own.combiner, own.window); }
    void operator()(const op::Gather& own) { mix(own.indexing, own.sliceSizes); }
    void operator()(const op::Scatter& own) { mix(own.indexing, own.combiner.has_value()); }
    void operator()(const op::Opaque& own) { mix(own.collective.empty(), own.resultCount); }
};

} // namespace

Graph standaloneGraphOf(const Piece& piece, const Graph& model)
{
    Graph graph = piece.graph;
    std::map<SourceId, SourceId> sources;
    for (const Node& node : graph.nodes)
        sources.try_emplace(node.source);
    bool isFolded = false;
    for (auto& [inModel, own] : sources) {
        own = graph.sources.add(model.sources[inModel]);
        isFolded = std::exchange(graph.sources[own].repeats, 1) > 1 || isFolded;
    }
    // What trips carry keeps the layout that it begins with, even where another would pay.
    const auto isCarried = [&](const Node& input) {
        const auto isLikeIt = [&](const GraphOutput& output) { return graph[output.node].shape == input.shape; };
        return (isFolded || piece.isJoined) && std::ranges::any_of(graph.outputs, isLikeIt);
    };
    for (Node& node : graph.nodes) {
        node.source = sources[node.source];
        if (auto* parameter = std::get_if<op::Parameter>(&node.primitive); parameter && parameter->name.empty())
            *parameter = {graph.sources[node.source].name, parameter->isDonated,
                          parameter->isFromACut && !isCarried(node)};
    }
    IdVector<NodeId, bool> isRead(graph.nodes.size());
    for (const Node& node : graph.nodes) {
        for (const NodeId operand : node.operands)
            isRead[operand] = true;
    }
    for (GraphOutput& output : graph.outputs) {
        const Node share = graph[output.node];
        output.isForACut = output.name.empty();
        if (output.isForACut)
            output.name = graph.sources[share.source].name;
        if (const auto total = piece.totals.find(output.node); total != piece.totals.end()) {
            const NodeId soFar = graph.nodes.add(
                {op::Parameter{.name = output.name + "_so_far", .isFromACut = true}, share.shape, {}, share.source});
            output.node =
                graph.nodes.add({op::Elementwise{total->second}, share.shape, {output.node, soFar}, share.source});
        } else if (output.isForACut && isRead[output.node] && bytesOf(share.shape) <= mostBytesCopiedOut
                   && share.shape.rank() > 0 && !isUpdate(share)) {
            output.node = graph.nodes.add({op::Concatenate{}, share.shape, {output.node}, share.source});
        }
    }
    return graph;
}

std::uint64_t likenessOf(const Node& node)
{
    FieldHasher hasher;
    hasher.mix(node.primitive.index(), node.shape.dtype, node.shape.dims);
    std::visit(hasher, node.primitive);
    return hasher.hash;
}

std::uint64_t likenessOf(const Piece& piece)
{
    std::uint64_t hash = piece.graph.nodes.size();
    for (const Node& node : piece.graph.nodes) {
        hash = mixInto(hash, likenessOf(node));
        for (const NodeId operand : node.operands)
            hash = mixInto(hash, operand.value);
    }
    for (const GraphOutput& output : piece.graph.outputs)
        hash = mixInto(mixInto(hash, output.node.value), piece.totals.count(output.node));
    return hash;
}

} // namespace pga::parting
