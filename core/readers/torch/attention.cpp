// Attention, and the fused layers around it.

#include "core/readers/torch/call.h"

#include "core/readers/import/attention.h"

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

constexpr auto attentionImporters = std::to_array<Importer>({
    {"scaled_dot_product_attention _scaled_dot_product_attention_math _scaled_dot_product_flash_attention "
     "_scaled_dot_product_flash_attention_for_cpu _scaled_dot_product_efficient_attention "
     "_scaled_dot_product_cudnn_attention",
     dotProductAttention},
});

} // namespace

std::span<const Importer> attentionOperators()
{
    return attentionImporters;
}

} // namespace pga::torch
