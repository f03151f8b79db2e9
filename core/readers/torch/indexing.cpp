// Gathers and scatters.

#include "core/readers/torch/call.h"

#include "core/readers/import/indexing.h"

#include <array>

namespace pga::torch {
namespace {

using enum Function;

/// The index tensors of `x[:, i, j]`, and the axes that they stand at.
struct Subscripts {
    Nodes indices{};
    Axes axes{};
    Dims dims{}; ///< What the indices broadcast to.

    bool areAdjacent() const { return axes.back() - axes.front() + 1 == axes.size(); }
};

Subscripts subscriptsOf(const Call& call)
{
    Subscripts subscripts;
    const Nodes& given = call.arguments.size() > 1 ? call.arguments[1].tensors : Nodes();
    for (std::size_t axis = 0; axis < given.size(); ++axis) {
        if (!given[axis].valid())
            continue;
        call.graph.require(call.graph.typeOf(given[axis]) != DType::Bool,
                           "a mask picks a number of elements that depends on data");
        subscripts.indices.push_back(given[axis]);
        subscripts.axes.push_back(axis);
        subscripts.dims = call.graph.commonDims(subscripts.dims, call.graph.dimsOf(given[axis]));
    }
    call.graph.require(!subscripts.axes.empty() && given.size() <= call.rank(), "the indices do not fit the input");
    return subscripts;
}

/// NumPy's rule: the indices' axes take the place of the axes that they index if those are adjacent, and else go first.
op::Indexing indexingOf(const Subscripts& subscripts, std::size_t rank)
{
    const std::size_t first = subscripts.areAdjacent() ? subscripts.axes.front() : 0;
    const std::size_t count = subscripts.dims.size();
    return {otherAxes(rank - subscripts.axes.size() + count, axesBetween(first, first + count)), subscripts.axes,
            subscripts.axes, count};
}

NodeId indexVectors(Composer& graph, const Subscripts& subscripts)
{
    Nodes parts = subscripts.indices;
    for (NodeId& part : parts)
        part = graph.broadcastTo(part, subscripts.dims);
    return parts.size() == 1 ? parts.front() : stack(graph, parts, subscripts.dims.size());
}

/// Whether each index runs along axes of its own, after those of the one before, as in `x[rows[:, None], columns]`.
bool spanAGrid(const Composer& graph, const Subscripts& subscripts)
{
    std::size_t reached = 0;
    for (const NodeId index : subscripts.indices) {
        const Dims dims = graph.dimsOf(index);
        const std::size_t before = reached;
        for (std::size_t axis = 0; axis < dims.size(); ++axis) {
            const std::size_t place = subscripts.dims.size() - dims.size() + axis;
            if (dims[axis] != 1 && place < before)
                return false;
            reached = dims[axis] != 1 ? place + 1 : reached;
        }
    }
    return subscripts.areAdjacent();
}

NodeId indexed(const Call& call)
{
    Composer& graph = call.graph;
    const Subscripts subscripts = subscriptsOf(call);
    if (spanAGrid(graph, subscripts)) {
        // One axis at a time fetches whole rows, and not single elements.
        NodeId result = call.input();
        for (std::size_t which = 0; which < subscripts.axes.size(); ++which) {
            const NodeId index = subscripts.indices[which];
            result = graph.takeAlong(result, subscripts.axes[which], graph.reshape(index, {graph.elementsOf(index)}));
        }
        return result;
    }
    Dims sizes = call.dims();
    for (const std::size_t axis : subscripts.axes)
        sizes[axis] = 1;
    return graph.gather(call.input(), indexVectors(graph, subscripts), {indexingOf(subscripts, call.rank()), sizes});
}

NodeId scatteredAt(const Call& call, const Subscripts& subscripts, NodeId values, std::optional<Function> combiner)
{
    Composer& graph = call.graph;
    const op::Indexing indexing = indexingOf(subscripts, call.rank());
    Dims dims = pick(call.dims(), otherAxes(call.rank(), subscripts.axes));
    dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(subscripts.areAdjacent() ? subscripts.axes.front() : 0),
                subscripts.dims.begin(), subscripts.dims.end());
    const NodeId updates =
        graph.elementsOf(values) == productOf(dims) ? graph.reshape(values, dims) : graph.broadcastTo(values, dims);
    return graph.scatter(call.input(), indexVectors(graph, subscripts), updates, {indexing, combiner});
}

NodeId putAtIndices(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId values = call.operand("values", call.dtype());
    const NodeId mask = call.optional("indices");
    const bool accumulates = call.flag("accumulate");
    if (mask.valid() && graph.typeOf(mask) == DType::Bool && call.tensors("indices").size() == 1
        && graph.elementsOf(values) == 1) {
        const NodeId value = graph.reshape(values, {});
        return graph.apply(Select,
                           {graph.broadcast(mask, call.dims(), axesBetween(0, graph.rankOf(mask))),
                            accumulates ? graph.apply(Add, {call.input(), value}) : value, call.input()});
    }
    return scatteredAt(call, subscriptsOf(call), values, accumulates ? std::optional(Add) : std::nullopt);
}

NodeId putAlongAxis(const Call& call)
{
    const NodeId index = call.tensor("index");
    const NodeId values = scaled(call.graph, call.operand(call.has("source") ? "source" : "value", call.dtype()),
                                 call.number("alpha", 1));
    return scatteredAt(call, {{index}, {call.axis()}, call.graph.dimsOf(index)}, values,
                       call.type == "index_add" ? std::optional(Add) : std::nullopt);
}

NodeId gatheredElements(const Call& call)
{
    return gatherElements(call.graph, call.input(), call.axis(), call.tensor(call.has("index") ? "index" : "indices"));
}

NodeId scatteredElements(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId index = call.tensor("index");
    const Dims dims = graph.dimsOf(index);
    const NodeId updates = call.has("src") ? graph.clampedSlice(call.tensor("src"), Elements(dims.size()), dims)
                                           : graph.broadcastTo(call.operand("value", call.dtype()), dims);
    const auto scatter = [&](NodeId into, NodeId values, std::optional<Function> combiner) {
        return scatterElements(graph, into, call.axis(), index, values, combiner);
    };
    const std::string_view reduce = call.type == "scatter_add" ? "add" : call.text("reduce");
    const bool isExtreme = reduce == "amax" || reduce == "amin";
    const bool multiplies = reduce == "prod" || reduce == "multiply";
    const bool keepsSelf = call.flag("include_self", true);
    // Without self, each place starts from a value that changes nothing. For an extreme, any of its updates will do.
    const NodeId start = keepsSelf
        ? call.input()
        : scatter(call.input(), isExtreme ? updates : graph.splat(multiplies ? 1 : 0, {call.dtype(), dims}), {});
    if (reduce.empty())
        return scatter(start, updates, {});
    if (isExtreme)
        return scatter(start, updates, reduce == "amax" ? Maximum : Minimum);
    const NodeId total = scatter(start, updates, multiplies ? Multiply : Add);
    if (reduce != "mean")
        return total;
    const NodeId counts =
        scatter(graph.splat(keepsSelf ? 1 : 0, call.shape()), graph.splat(1, {call.dtype(), dims}), Add);
    return graph.apply(Divide, {total, graph.apply(Maximum, {counts, 1.0})});
}

/// The k-th place that the mask picks takes the k-th value. A mask that is the same along the last axes picks rows.
NodeId scatteredByMask(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId mask = graph.broadcastTo(call.tensor("mask"), call.dims());
    const auto* spread = graph.graph()[mask].as<op::Broadcast>();
    const NodeId narrow = spread != nullptr ? graph.graph()[mask].operands.front() : mask;
    const bool picksRows = graph.rankOf(narrow) == call.rank() && call.rank() > 0 && graph.dimsOf(narrow).back() == 1
        && graph.elementsOf(narrow) * call.dims().back() == call.shape().elements();
    const NodeId picks = picksRows ? narrow : mask;
    const std::int64_t width = std::max<std::int64_t>(picksRows ? call.dims().back() : 1, 1);
    const NodeId counted = graph.convert(graph.reshape(picks, {graph.elementsOf(picks)}), DType::Int32);
    const NodeId places = runningTotals(graph, counted, {.isExclusive = true});
    const NodeId source = call.tensor("source");
    const NodeId taken = graph.takeAlong(graph.reshape(source, {graph.elementsOf(source) / width, width}), 0, places);
    return graph.apply(Select, {mask, graph.reshape(taken, call.dims()), call.input()});
}

Nodes embeddingBags(const Call& call)
{
    Composer& graph = call.graph;
    graph.require(call.shape().rank() == 2 && call.shape().dims[0] > 0, "there are no bags");
    const std::int64_t bags = call.shape().dims[0];
    const std::int64_t count = graph.elementsOf(call.tensor("indices"));
    const auto inBags = [&](NodeId list) {
        const NodeId even = graph.padAlong(graph.reshape(list, {count}), 0, {0, roundUp(count, bags) - count, 0}, 0);
        return graph.reshape(even, {bags, ceilDiv(count, bags)});
    };
    graph.warn("the sizes of an embedding's bags depend on data, so they are taken to be even");
    NodeId rows = graph.takeAlong(call.input(), 0, inBags(call.tensor("indices")));
    if (call.has("per_sample_weights"))
        rows = graph.apply(Multiply,
                           {rows, graph.spread(inBags(call.tensor("per_sample_weights")), graph.dimsOf(rows), {2})});
    const std::int64_t mode = call.integer("mode", 0); // Sum, mean or maximum.
    return {mode == 1 ? graph.mean(rows, {1}) : graph.reduce(rows, mode == 0 ? Add : Maximum, {1})};
}

constexpr auto indexingImporters = std::to_array<Importer>({
    {"embedding", [](const Call& call) { return call.graph.takeAlong(call.input(), 0, call.tensor("indices")); }},
    {"embedding_bag _embedding_bag _embedding_bag_forward_only", embeddingBags},
    {"index_select",
     [](const Call& call) { return call.graph.takeAlong(call.input(), call.axis(), call.tensor("index")); }},
    {"index _unsafe_index", indexed},
    {"index_put _unsafe_index_put", putAtIndices},
    {"index_copy index_add index_fill", putAlongAxis},
    {"gather take_along_dim", gatheredElements},
    {"scatter scatter_add scatter_reduce", scatteredElements},
    {"masked_scatter", scatteredByMask},
});

} // namespace

std::span<const Importer> indexingOperators()
{
    return indexingImporters;
}

} // namespace pga::torch
