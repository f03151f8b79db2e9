// Attention, and the fused layers around it.

#include "core/readers/torch/call.h"

#include "core/readers/import/attention.h"
#include "core/readers/import/layers.h"

#include <array>

namespace pga::torch {
namespace {

using enum Function;

Nodes dotProductAttention(const Call& call)
{
    Composer& graph = call.graph;
    graph.require(call.shape().rank() >= 2, "attention needs a length and features");
    Dims batch = call.shape().dims;
    batch.resize(std::max<std::size_t>(batch.size(), 3) - 3);
    // To [batch, heads, length, features].
    const auto asHeads = [&](NodeId tensor) {
        Dims dims = graph.dimsOf(tensor);
        dims.insert(dims.begin(), 3, 1);
        const Dims last(dims.end() - 3, dims.end());
        Dims all = batch;
        all.insert(all.end(), last.begin(), last.end());
        return graph.reshape(graph.broadcastTo(tensor, all), withAxis(last, 0, productOf(batch)));
    };
    const attention::Heads heads{asHeads(call.factor(0)), asHeads(call.factor(1)), asHeads(call.factor(2))};
    attention::Scoring scoring{.horizon = {call.flag("is_causal")}, .scale = call.number("scale", 0)};
    if (const NodeId mask = call.optional(call.has("attn_bias") ? "attn_bias" : "attn_mask"); mask.valid()) {
        const NodeId perKey =
            graph.broadcastTo(mask, graph.commonDims(graph.dimsOf(mask), {graph.dimsOf(heads.key)[2]}));
        scoring.masks.push_back(batch.size() > 1 ? asHeads(perKey) : perKey);
    }
    return {attention::attend(graph, heads, scoring).context};
}

/// These kernels take [batch, length, heads, features].
Nodes attentionByTokens(const Call& call)
{
    Composer& graph = call.graph;
    const auto turned = [&](NodeId tensor) { return graph.transpose(tensor, {0, 2, 1, 3}); };
    const attention::Heads heads{turned(call.factor(0)), turned(call.factor(1)), turned(call.factor(2))};
    attention::Scoring scoring{.horizon = {call.flag("is_causal") || call.flag("custom_mask_type")},
                               .scale = call.number("scale", 0)};
    if (call.has("bias"))
        scoring.masks.push_back(call.tensor("bias"));
    return {turned(attention::attend(graph, heads, scoring).context)};
}

/// The gradients of the query, the key and the value. As in the kernels, the shares are worked out again.
Nodes attentionGradients(const Call& call)
{
    Composer& graph = call.graph;
    const attention::Heads heads{call.tensor("query"), call.tensor("key"), call.tensor("value")};
    attention::Scoring scoring{.horizon = {call.flag("is_causal")}, .scale = call.number("scale", 0)};
    if (const NodeId mask = call.optional(call.has("attn_bias") ? "attn_bias" : "attn_mask"); mask.valid())
        scoring.masks.push_back(mask);
    const NodeId ungrouped = attention::attend(graph, heads, scoring).scores.back();
    // The queries of heads that share a key are the rows of one matrix.
    const Dims query = graph.dimsOf(heads.query);
    const std::int64_t groups = graph.dimsOf(heads.key)[1];
    const auto grouped = [&](NodeId tensor) {
        graph.require(graph.rankOf(tensor) == 4, "attention needs a batch, heads, a length and features");
        return graph.reshape(tensor, {query[0], groups, query[1] / groups * query[2], graph.dimsOf(tensor)[3]});
    };
    const auto product = [&](NodeId left, std::size_t leftAxis, NodeId right, std::size_t rightAxis) {
        return graph.dot(left, right, {{0, 1}, {0, 1}, {leftAxis}, {rightAxis}}, call.dtype());
    };
    const NodeId shares = grouped(ungrouped);
    const NodeId gradient = grouped(call.input());
    const NodeId along = graph.reduce(graph.apply(Multiply, {gradient, grouped(call.tensor("out"))}), Add, {3});
    const NodeId centred =
        graph.apply(Subtract, {product(gradient, 3, heads.value, 3), graph.spread(along, graph.dimsOf(shares), {3})});
    const NodeId ofScores = scaled(graph, graph.apply(Multiply, {shares, centred}), scoring.scaleFor(query[3]));
    return {product(ofScores, 3, heads.key, 2), product(ofScores, 2, grouped(heads.query), 2),
            product(shares, 2, gradient, 2)};
}

struct Projected {
    NodeId output;
    NodeId shares;
};

/// Attention between its four linear layers. `tokens` has the query, the key and the value before theirs.
Projected projectedAttention(const Call& call, const std::array<NodeId, 3>& tokens, std::int64_t headCount)
{
    Composer& graph = call.graph;
    const std::int64_t width = call.integer("embed_dim", 0);
    const auto headsOf = [&](std::size_t which) {
        const std::int64_t first = static_cast<std::int64_t>(which) * width;
        const NodeId weight = graph.slice(call.tensor("qkv_weight"), {{first, first + width, 1}, {0, width, 1}});
        const NodeId bias = graph.slice(call.tensor("qkv_bias"), {{first, first + width, 1}});
        return attention::splitHeads(graph, linearLayer(graph, tokens[which], weight, bias, call.dtype()), headCount);
    };
    const attention::Heads heads{headsOf(0), headsOf(1), headsOf(2)};
    attention::Scoring scoring;
    if (call.has("mask")) {
        // This mask says what is hidden. Its type 1 has a row of keys for each sequence.
        const NodeId seen = graph.apply(Equal, {call.tensor("mask"), 0.0});
        const Dims keys = graph.dimsOf(heads.key);
        scoring.masks.push_back(call.integer("mask_type", 0) == 1 ? graph.reshape(seen, {keys[0], 1, 1, keys[2]})
                                                                  : seen);
    }
    const auto [context, scores] = attention::attend(graph, heads, scoring);
    return {linearLayer(graph, attention::joinHeads(graph, context), call.tensor("proj_weight"),
                        call.tensor("proj_bias"), call.dtype()),
            scores.back()};
}

Nodes multiHeadAttention(const Call& call)
{
    const auto [output, shares] =
        projectedAttention(call, {call.input(), call.tensor("key"), call.tensor("value")}, call.integer("num_head", 0));
    return {output, call.flag("average_attn_weights", true) ? call.graph.mean(shares, {1}) : shares};
}

NodeId encoderLayer(const Call& call)
{
    Composer& graph = call.graph;
    const auto normalized = [&](NodeId x, std::string_view weight, std::string_view bias) {
        const NodeId normal = layers::standardize(graph, x, {graph.rankOf(x) - 1}, call.number("eps", 0)).value;
        return graph.apply(Add, {graph.apply(Multiply, {normal, call.tensor(weight)}), call.tensor(bias)});
    };
    const auto residual = [&](NodeId x, std::string_view weight, std::string_view bias, const auto& block) {
        if (call.flag("norm_first"))
            return graph.apply(Add, {x, block(normalized(x, weight, bias))});
        return normalized(graph.apply(Add, {x, block(x)}), weight, bias);
    };
    const NodeId attended = residual(call.input(), "norm_weight_1", "norm_bias_1", [&](NodeId x) {
        return projectedAttention(call, {x, x, x}, call.integer("num_heads", 0)).output;
    });
    return residual(attended, "norm_weight_2", "norm_bias_2", [&](NodeId x) {
        const NodeId wide = linearLayer(graph, x, call.tensor("ffn_weight_1"), call.tensor("ffn_bias_1"), call.dtype());
        const NodeId active = graph.apply(call.flag("use_gelu") ? Gelu : Relu, {wide});
        return linearLayer(graph, active, call.tensor("ffn_weight_2"), call.tensor("ffn_bias_2"), call.dtype());
    });
}

constexpr auto attentionImporters = std::to_array<Importer>({
    {"scaled_dot_product_attention _scaled_dot_product_attention_math _scaled_dot_product_flash_attention "
     "_scaled_dot_product_flash_attention_for_cpu _scaled_dot_product_efficient_attention "
     "_scaled_dot_product_cudnn_attention _scaled_dot_product_fused_attention_overrideable "
     "_scaled_dot_product_attention_math_for_mps",
     dotProductAttention},
    {"_flash_attention_forward _efficient_attention_forward", attentionByTokens},
    {"_scaled_dot_product_flash_attention_backward _scaled_dot_product_flash_attention_for_cpu_backward "
     "_scaled_dot_product_efficient_attention_backward _scaled_dot_product_cudnn_attention_backward "
     "_scaled_dot_product_fused_attention_overrideable_backward",
     attentionGradients},
    {"_native_multi_head_attention", multiHeadAttention},
    {"_transformer_encoder_layer_fwd", encoderLayer},
});

} // namespace

std::span<const Importer> attentionOperators()
{
    return attentionImporters;
}

} // namespace pga::torch
