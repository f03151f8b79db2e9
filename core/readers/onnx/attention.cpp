// The transformer layers that ONNX Runtime's optimiser, and opset 23, write as one operator.

#include "core/readers/onnx/site.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/attention.h"

#include <array>
#include <utility>

namespace pga::onnx {
namespace {

using enum Function;
using attention::Heads;
using attention::Horizon;
using attention::joinHeads;
using attention::splitHeads;

/// Cuts the last axis into a query, a key and a value of these widths.
Heads unpacked(const Site& site, NodeId packed, const Dims& widths, std::int64_t queryHeads, std::int64_t keyHeads)
{
    std::int64_t start = 0;
    const auto next = [&](std::int64_t width, std::int64_t heads) {
        start += width;
        return splitHeads(site.graph, site.graph.sliceAlong(packed, 2, {start - width, start, 1}), heads);
    };
    return {next(widths[0], queryHeads), next(widths[1], keyHeads), next(widths[2], keyHeads)};
}

/// Puts the cached keys and values, if there are any, before the new ones.
void prependPast(const Site& site, Heads& heads, std::size_t keyInput)
{
    if (!site.has(keyInput))
        return;
    heads.key = site.graph.concatenate({site.tensor(keyInput), heads.key}, 2);
    heads.value = site.graph.concatenate({site.tensor(keyInput + 1), heads.value}, 2);
}

/// ONNX Runtime's masks start with the batch, and are one length for each sequence if they have no other axis.
NodeId paddingMask(const Site& site, std::size_t input, const Heads& heads)
{
    Composer& graph = site.graph;
    const Dims dims = site.dimsOfRank(input, 1, 4);
    if (dims.size() > 1)
        return graph.reshape(site.tensor(input),
                             {dims[0], 1, dims.size() > 2 ? dims[dims.size() - 2] : 1, dims.back()});
    const Dims keys = graph.dimsOf(heads.key);
    const NodeId lengths = graph.reshape(graph.sliceAlong(site.tensor(input), 0, {0, keys[0], 1}), {keys[0], 1, 1, 1});
    return graph.apply(Less, {graph.iota({site.type(input), {keys[2]}}, 0), lengths});
}

/// In ONNX Runtime the queries are the last of the sequence.
Horizon horizonOf(const Site& site, const Heads& heads, bool isCausal)
{
    return {isCausal, site.graph.dimsOf(heads.key)[2] - site.graph.dimsOf(heads.query)[2],
            site.integer("local_window_size", -1)};
}

attention::Attended attend(const Site& site, const Heads& heads, std::vector<NodeId> masks, const Horizon& horizon)
{
    return attention::attend(site.graph, heads,
                             {std::move(masks), horizon, site.real("scale", 0), site.real("softcap", 0)});
}

/// ONNX Runtime's padding mask at `input`, and its bias at `biasInput`.
std::vector<NodeId> masksAt(const Site& site, const Heads& heads, std::size_t input, std::size_t biasInput)
{
    std::vector<NodeId> masks;
    if (site.has(input))
        masks.push_back(paddingMask(site, input, heads));
    if (site.has(biasInput))
        masks.push_back(site.tensor(biasInput));
    return masks;
}

/// Turns pairs of features: neighbours if `isInterleaved`, and else one from each half. The angles are
/// [batch or 1, length, pairs].
NodeId rotated(Composer& graph, NodeId input, NodeId cosines, NodeId sines, bool isInterleaved)
{
    const Dims angles = graph.dimsOf(cosines);
    if (angles.size() != 3)
        graph.refuse("the rotary tables do not fit the positions");
    const Dims perHead = withAxis(angles, 1, 1);
    const NodeId cosine = graph.reshape(cosines, perHead);
    const NodeId sine = graph.reshape(sines, perHead);
    const std::int64_t half = angles[2];
    const NodeId first = graph.sliceAlong(input, 3, isInterleaved ? SliceDim{0, 2 * half, 2} : SliceDim{0, half, 1});
    const NodeId second =
        graph.sliceAlong(input, 3, isInterleaved ? SliceDim{1, 2 * half, 2} : SliceDim{half, 2 * half, 1});
    const auto times = [&](NodeId part, NodeId factor) { return graph.apply(Multiply, {part, factor}); };
    std::vector<NodeId> parts{graph.apply(Subtract, {times(first, cosine), times(second, sine)}),
                              graph.apply(Add, {times(second, cosine), times(first, sine)})};
    Dims dims = graph.dimsOf(input);
    const std::int64_t width = std::exchange(dims[3], 2 * half);
    if (isInterleaved)
        parts = {graph.reshape(stack(graph, parts, 4), dims)};
    if (width > 2 * half)
        parts.push_back(graph.sliceAlong(input, 3, {2 * half, width, 1}));
    return graph.concatenate(std::move(parts), 3);
}

/// The rows of a table for `positions`, which is [batch, length], or only says where a run of them starts. Without it,
/// the run starts at `first`.
NodeId rowsOf(Composer& graph, NodeId table, const Value& positions, std::int64_t length, std::int64_t first = 0)
{
    if (positions.isTensor() && graph.rankOf(positions.node()) == 2)
        return graph.takeAlong(table, 0, positions.node());
    const Dims dims = graph.dimsOf(table);
    graph.require(dims.size() == 2, "a table of positions must be a matrix");
    const NodeId rows = positions.isTensor()
        ? graph.dynamicSlice(table,
                             {graph.reshape(positions.node(), {}), graph.scalar(0, graph.typeOf(positions.node()))},
                             {length, dims[1]})
        : graph.clampedSlice(table, {static_cast<double>(first), 0}, {length, dims[1]});
    return stack(graph, {rows}, 0);
}

NodeId rotaryEmbedding(const Site& site, std::size_t cosineInput, std::size_t positionInput)
{
    Composer& graph = site.graph;
    const std::int64_t pairs = std::max<std::int64_t>(site.dimsOfRank(cosineInput, 2, 3).back(), 1);
    const std::int64_t stated = site.integer("num_heads", 0);
    const NodeId input =
        splitHeads(graph, site.tensor(0), stated > 0 ? stated : site.dimsOfRank(0, 3, 4).back() / (2 * pairs));
    const auto angles = [&](std::size_t table) {
        return site.has(positionInput)
            ? rowsOf(graph, site.tensor(table), site.inputs[positionInput], graph.dimsOf(input)[2])
            : site.tensor(table);
    };
    const NodeId cosines = angles(cosineInput);
    const NodeId result = rotated(graph, input, cosines, angles(cosineInput + 1), site.flag("interleaved"));
    return site.rank(0) == 4 ? result : joinHeads(graph, result);
}

/// Inputs: query, key, value, mask, past key, past value, and how many keys of each sequence are not padding.
Values standardAttention(const Site& site)
{
    Composer& graph = site.graph;
    const std::int64_t keyHeads = site.integer("kv_num_heads", 0);
    Heads heads{splitHeads(graph, site.tensor(0), site.integer("q_num_heads", 0)),
                splitHeads(graph, site.tensor(1), keyHeads), splitHeads(graph, site.tensor(2), keyHeads)};
    prependPast(site, heads, 4);
    std::vector<NodeId> masks;
    if (site.has(3)) {
        const std::int64_t missing = graph.dimsOf(heads.key)[2] - site.dimsOfRank(3, 1, 4).back();
        const double hidden = isFloat(site.type(3)) ? rangeOf(site.type(3)).lowest : 0;
        masks.push_back(graph.padAlong(site.tensor(3), site.rank(3) - 1, {0, missing, 0}, hidden));
    }
    if (site.has(6))
        masks.push_back(paddingMask(site, 6, heads));
    const auto [context, scores] =
        attend(site, heads, masks, {site.flag("is_causal"), site.has(4) ? site.dims(4)[2] : 0});
    const auto stage =
        static_cast<std::size_t>(std::clamp<std::int64_t>(site.integer("qk_matmul_output_mode", 0), 0, 3));
    return {site.rank(0) == 4 ? context : joinHeads(graph, context), heads.key, heads.value, scores[stage]};
}

/// Inputs: the tokens, the weights and bias of all three projections, mask, past keys and values together, bias.
Values projectedAttention(const Site& site)
{
    Composer& graph = site.graph;
    NodeId packed = graph.matmul(site.tensor(0), site.tensor(1), site.type(0));
    if (site.has(2))
        packed = graph.apply(Add, {packed, site.tensor(2)});
    const Dims widths = site.list("qkv_hidden_sizes", 3, site.dimsOfRank(1, 2, 2)[1] / 3);
    Heads heads = unpacked(site, packed, widths, site.count("num_heads"), site.count("num_heads"));
    if (site.has(4))
        prependPast(site.with({unstack(graph, site.tensor(4), 0, 0), unstack(graph, site.tensor(4), 0, 1)}), heads, 0);
    const NodeId context =
        attend(site, heads, masksAt(site, heads, 3, 5), horizonOf(site, heads, site.flag("unidirectional"))).context;
    return {joinHeads(graph, context), site.wants(1) ? stack(graph, {heads.key, heads.value}, 0) : Value()};
}

/// Inputs: query, key, value, their biases together, mask, bias, past key, past value.
Values multiHeadAttention(const Site& site)
{
    Composer& graph = site.graph;
    std::int64_t start = 0;
    const auto part = [&](std::size_t input) {
        if (site.rank(0) == 5) // [batch, length, heads, 3, features]
            return graph.transpose(unstack(graph, site.tensor(0), 3, static_cast<std::int64_t>(input)), {0, 2, 1, 3});
        if (input > 0 && site.rank(1) == 5)
            return graph.transpose(unstack(graph, site.tensor(1), 3, static_cast<std::int64_t>(input) - 1),
                                   {0, 2, 1, 3});
        NodeId tokens = site.tensor(input);
        if (site.has(3) && site.rank(input) == 3) {
            const std::int64_t width = site.dims(input).back();
            tokens = graph.apply(Add, {tokens, graph.sliceAlong(site.tensor(3), 0, {start, start + width, 1})});
            start += width;
        }
        return splitHeads(graph, tokens, site.count("num_heads"));
    };
    Heads heads{part(0), part(1), part(2)};
    prependPast(site, heads, 6);
    const NodeId context =
        attend(site, heads, masksAt(site, heads, 4, 5), horizonOf(site, heads, site.flag("unidirectional"))).context;
    return {joinHeads(graph, context), heads.key, heads.value};
}

/// Inputs: query, key, value (or all three in the first), past key, past value, two lengths, cosines, sines,
/// positions, bias. Every sequence is taken to fill the cache.
/// Whether the past and the present keys are one buffer of the greatest length. Otherwise the present ones are longer.
bool sharesCache(const Site& site)
{
    if (!site.has(3))
        return false;
    const std::int64_t length = site.dimsOfRank(3, 4, 4)[2];
    if (const std::optional<double> total = site.knownNumber(6))
        return wholeNumber(*total) <= length;
    const std::optional<Shape> present = site.wants(1) && site.declaredShapeOf ? site.declaredShapeOf(1) : std::nullopt;
    return present && present->rank() == 4 && present->dims[2] == length && site.dims(0)[1] <= length;
}

/// Writes the new keys or values into their buffer. Input 5 has each sequence's total length, less one.
NodeId writtenToCache(const Site& site, std::size_t input, NodeId added)
{
    Composer& graph = site.graph;
    const NodeId cache = site.tensor(input);
    if (graph.graph()[cache].is<op::Parameter>())
        graph.donate(cache);
    const NodeId last = unstack(graph, graph.reshape(site.tensor(5), {graph.elementsOf(site.tensor(5))}), 0, 0);
    const NodeId start = graph.apply(Subtract, {last, static_cast<double>(graph.dimsOf(added)[2] - 1)});
    const NodeId zero = graph.scalar(0, graph.typeOf(start));
    return graph.dynamicUpdateSlice(cache, added, {zero, zero, start, zero});
}

Values groupQueryAttention(const Site& site)
{
    Composer& graph = site.graph;
    const std::int64_t queryHeads = site.count("num_heads");
    const std::int64_t keyHeads = site.count("kv_num_heads");
    const std::int64_t features = site.dimsOfRank(0, 3, 3)[2] / (queryHeads + 2 * keyHeads);
    Heads heads = site.has(1)
        ? Heads{splitHeads(graph, site.tensor(0), queryHeads), splitHeads(graph, site.tensor(1), keyHeads),
                splitHeads(graph, site.tensor(2), keyHeads)}
        : unpacked(site, site.tensor(0), {queryHeads * features, keyHeads * features, keyHeads * features}, queryHeads,
                   keyHeads);
    const bool isShared = sharesCache(site);
    const std::int64_t cached = site.has(3) ? site.dimsOfRank(3, 4, 4)[2] : 0;
    // Where data decides how full a shared buffer is, it is taken to be full.
    const std::int64_t total = isShared ? wholeNumber(site.knownNumber(6).value_or(static_cast<double>(cached)))
                                        : cached + graph.dimsOf(heads.key)[2];
    if (site.flag("do_rotary")) {
        const std::int64_t past = total - site.dims(0)[1];
        const NodeId cosines = rowsOf(graph, site.tensor(7), site.optional(9), site.dims(0)[1], past);
        const NodeId sines = rowsOf(graph, site.tensor(8), site.optional(9), site.dims(0)[1], past);
        heads.query = rotated(graph, heads.query, cosines, sines, site.flag("rotary_interleaved"));
        heads.key = rotated(graph, heads.key, cosines, sines, site.flag("rotary_interleaved"));
    }
    if (isShared)
        heads = {heads.query, writtenToCache(site, 3, heads.key), writtenToCache(site, 4, heads.value)};
    else
        prependPast(site, heads, 3);
    const Heads seen{heads.query, graph.sliceAlong(heads.key, 2, {0, total, 1}),
                     graph.sliceAlong(heads.value, 2, {0, total, 1})};
    const std::vector<NodeId> masks = site.has(10) ? std::vector{site.tensor(10)} : std::vector<NodeId>();
    return {joinHeads(graph, attend(site, seen, masks, horizonOf(site, seen, true)).context), heads.key, heads.value};
}

/// Inputs: the ids of words and segments; the tables of words, positions and segments; scale, offset, mask, positions.
Values embedLayerNorm(const Site& site)
{
    Composer& graph = site.graph;
    const Dims ids = site.dimsOfRank(0, 2, 2);
    NodeId sum = graph.apply(
        Add,
        {graph.takeAlong(site.tensor(2), 0, site.tensor(0)), rowsOf(graph, site.tensor(3), site.optional(8), ids[1])});
    if (site.has(1))
        sum = graph.apply(Add, {sum, graph.takeAlong(site.tensor(4), 0, site.tensor(1))});
    const NodeId normal = resultOf("LayerNormalization", site.with({sum, site.tensor(5), site.tensor(6)}));
    return {normal, site.has(7) ? graph.reduce(site.tensor(7), Add, {1}) : graph.splat(0, {DType::Int32, {ids[0]}}),
            sum};
}

constexpr auto attentionImporters = std::to_array<Importer>({
    {"Attention", standardAttention},
    {"RotaryEmbedding", [](const Site& site) { return rotaryEmbedding(site, 1, 3); }},
    {"ms:RotaryEmbedding", [](const Site& site) { return rotaryEmbedding(site, 2, 1); }},
    {"ms:Attention", projectedAttention},
    {"ms:MultiHeadAttention", multiHeadAttention},
    {"ms:GroupQueryAttention", groupQueryAttention},
    {"ms:EmbedLayerNormalization", embedLayerNorm},
});

} // namespace

std::span<const Importer> attentionOperators()
{
    return attentionImporters;
}

} // namespace pga::onnx
