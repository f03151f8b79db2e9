#include "core/readers/import/attention.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/arrays.h"
#include "core/readers/import/layers.h"

#include <fmt/format.h>

#include <cmath>

namespace pga::attention {
namespace {

using enum Function;

NodeId masked(Composer& graph, NodeId scores, NodeId mask)
{
    if (isFloat(graph.typeOf(mask)))
        return graph.apply(Add, {scores, mask});
    return graph.apply(Select, {mask, scores, rangeOf(graph.typeOf(scores)).lowest});
}

NodeId withinHorizon(Composer& graph, NodeId scores, const Horizon& horizon)
{
    const Dims dims = graph.dimsOf(scores);
    const Shape matrix{DType::Int32, {dims[2], dims[3]}};
    const auto keysAgainst = [&](Function comparison, std::int64_t offset) {
        const NodeId bound = graph.apply(Add, {graph.iota(matrix, 0), static_cast<double>(offset)});
        return graph.apply(comparison, {graph.iota(matrix, 1), bound});
    };
    if (horizon.isCausal && horizon.past + 1 < dims[3])
        scores = masked(graph, scores, keysAgainst(LessEqual, horizon.past));
    if (horizon.window > 0 && horizon.window < dims[3])
        scores = masked(graph, scores, keysAgainst(Greater, horizon.past - horizon.window));
    return scores;
}

NodeId capped(Composer& graph, NodeId scores, double cap)
{
    return cap > 0 ? scaled(graph, graph.apply(Tanh, {scaled(graph, scores, 1 / cap)}), cap) : scores;
}

} // namespace

NodeId splitHeads(Composer& graph, NodeId input, std::int64_t heads)
{
    const Dims dims = graph.dimsOf(input);
    if (dims.size() == 4)
        return input;
    if (dims.size() != 3 || heads < 1)
        graph.refuse(fmt::format("{} cannot be split into {} heads", dimsText(dims), heads));
    return graph.transpose(graph.reshape(input, {dims[0], dims[1], heads, dims[2] / heads}), {0, 2, 1, 3});
}

NodeId joinHeads(Composer& graph, NodeId input)
{
    const NodeId tokens = graph.transpose(input, {0, 2, 1, 3});
    const Dims dims = graph.dimsOf(tokens);
    return graph.reshape(tokens, {dims[0], dims[1], dims[2] * dims[3]});
}

double Scoring::scaleFor(std::int64_t features) const
{
    return scale != 0 ? scale : 1 / std::sqrt(static_cast<double>(features));
}

/// Query heads that share a key head are multiplied with it together, so the keys are not repeated.
Attended attend(Composer& graph, const Heads& heads, const Scoring& scoring)
{
    for (const NodeId part : {heads.query, heads.key, heads.value})
        graph.require(graph.rankOf(part) == 4, "attention needs a batch, heads, a length and features");
    const Dims query = graph.dimsOf(heads.query);
    const Dims keys = graph.dimsOf(heads.key);
    graph.require(keys[1] > 0, "there are no heads");
    const DType dtype = graph.typeOf(heads.query);
    const std::int64_t rows = query[1] / keys[1] * query[2];
    const NodeId grouped = graph.reshape(heads.query, {query[0], keys[1], rows, query[3]});
    const NodeId products = graph.reshape(graph.dot(grouped, heads.key, {{0, 1}, {0, 1}, {3}, {3}}, dtype),
                                          {query[0], query[1], query[2], keys[2]});
    const NodeId raw = scaled(graph, products, scoring.scaleFor(query[3]));
    const NodeId bounded = capped(graph, raw, scoring.cap);
    NodeId scores = bounded;
    for (const NodeId mask : scoring.masks)
        scores = masked(graph, scores, mask);
    scores = withinHorizon(graph, scores, scoring.horizon);
    const NodeId shares = layers::softmax(graph, scores, {3});
    const NodeId context = graph.dot(graph.reshape(shares, {query[0], keys[1], rows, keys[2]}), heads.value,
                                     {{0, 1}, {0, 1}, {3}, {2}}, dtype);
    return {graph.reshape(context, {query[0], query[1], query[2], graph.dimsOf(context)[3]}),
            {raw, scores, bounded, shares}};
}

} // namespace pga::attention
