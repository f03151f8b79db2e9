// Matrix products, attention, and recurrent layers.

#include "core/readers/torch/call.h"

#include "core/readers/import/grouped_dot.h"

#include <array>

namespace pga::torch {
namespace {

using enum Function;
using onnx::scaled;

/// Under autocast the file states a narrower result than operands, and the cast is implied.
NodeId factorAt(const Call& call, std::size_t position)
{
    call.graph.require(position < call.arguments.size(), "a factor is missing");
    const NodeId factor = call.tensor(call.arguments[position].stated.name);
    return sizeOf(call.graph.typeOf(factor)) > sizeOf(call.dtype()) ? call.graph.convert(factor, call.dtype()) : factor;
}

/// Decomposed, a linear layer may be a bmm with one matrix expanded over the batch of `left`. This gives that matrix.
NodeId withoutRepeats(Composer& graph, NodeId right, const Dims& left)
{
    const Node node = graph.graph()[right];
    const Dims& dims = node.shape.dims;
    if (!node.is<op::Broadcast>() || dims.size() != 3 || left.size() != 3 || left[0] != dims[0])
        return right;
    const Dims stored = graph.dimsOf(node.operands[0]);
    const Dims matrix{dims[1], dims[2]};
    return stored == matrix || stored == withAxis(matrix, 0, 1) ? graph.reshape(node.operands[0], matrix) : right;
}

NodeId productFrom(const Call& call, std::size_t first)
{
    const NodeId left = factorAt(call, first);
    return call.graph.matmul(left, withoutRepeats(call.graph, factorAt(call, first + 1), call.graph.dimsOf(left)),
                             call.dtype());
}

NodeId plusBias(const Call& call, NodeId product)
{
    return call.has("bias") ? call.graph.apply(Add, {product, call.tensor("bias")}) : product;
}

NodeId linear(const Call& call)
{
    const NodeId input = factorAt(call, 0);
    const NodeId weight = factorAt(call, 1);
    return plusBias(
        call,
        call.graph.dot(input, weight, {{}, {}, {call.rank() - 1}, {call.graph.rankOf(weight) - 1}}, call.dtype()));
}

/// beta × self + alpha × the product of the next two.
NodeId addedProduct(const Call& call)
{
    const NodeId product = scaled(call.graph, productFrom(call, 1), call.number("alpha", 1));
    const double beta = call.number("beta", 1);
    return beta == 0 ? product : call.graph.apply(Add, {product, scaled(call.graph, call.input(), beta)});
}

NodeId scaledProduct(const Call& call)
{
    const NodeId product = call.graph.apply(Multiply, {productFrom(call, 0), call.tensor("scale_a")});
    return plusBias(call, call.graph.apply(Multiply, {product, call.tensor("scale_b")}));
}

NodeId outerProduct(const Call& call)
{
    return call.graph.apply(Multiply, {call.graph.broadcast(call.cast(), call.shape().dims, {0}), call.tensor("vec2")});
}

NodeId tensorProduct(const Call& call)
{
    op::Dot dot;
    for (const std::int64_t axis : call.integers("dims_self"))
        dot.lhsContracting.push_back(call.graph.axisAt(axis, call.rank()));
    for (const std::int64_t axis : call.integers("dims_other"))
        dot.rhsContracting.push_back(call.graph.axisAt(axis, call.graph.rankOf(call.tensor("other"))));
    const NodeId left = factorAt(call, 0);
    return call.graph.dot(left, factorAt(call, 1), std::move(dot), call.dtype());
}

NodeId einsum(const Call& call)
{
    Nodes factors = call.tensors("tensors");
    for (NodeId& factor : factors)
        factor = call.graph.convert(factor, call.dtype());
    return call.onnx(
        "Einsum", factors,
        {{"equation", call.text("equation")}, {"path", call.has("path") ? call.integers("path") : Dims()}});
}

/// Rows in groups against a matrix for each group; or, for the weights' gradient, two matrices cut along their sum.
NodeId groupedProduct(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId left = factorAt(call, 0);
    const NodeId right = factorAt(call, 1);
    if (graph.rankOf(left) == 3 && graph.rankOf(right) == 3)
        return graph.matmul(left, right, call.dtype());
    const std::int64_t groups = graph.elementsOf(call.tensor("offs"));
    return groupedDot(graph, left, right,
                      graph.rankOf(right) == 3 ? GroupedDot{{{}, {}, {1}, {1}}, 0, 0, groups}
                                               : GroupedDot{{{}, {}, {1}, {0}}, 1, {}, groups},
                      call.dtype());
}

Nodes attention(const Call& call)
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
    Nodes inputs{asHeads(factorAt(call, 0)), asHeads(factorAt(call, 1)), asHeads(factorAt(call, 2))};
    if (const NodeId mask = call.optional(call.has("attn_bias") ? "attn_bias" : "attn_mask"); mask.valid()) {
        const NodeId perKey =
            graph.broadcastTo(mask, graph.commonDims(graph.dimsOf(mask), {graph.dimsOf(inputs[1])[2]}));
        inputs.push_back(batch.size() > 1 ? asHeads(perKey) : perKey);
    }
    return {call.onnx("Attention", inputs,
                      {{"is_causal", Dims{call.integer("is_causal", 0)}}, {"scale", call.number("scale", 0)}})};
}

/// One layer of an RNN, a GRU or an LSTM, with its weights in the order and the form that ONNX gives them.
class RecurrentLayers {
public:
    explicit RecurrentLayers(const Call& call)
        : m_call(call)
        , m_graph(call.graph)
        , m_parameters(call.tensors("params"))
        , m_directions(call.flag("bidirectional") ? 2 : 1)
        , m_each(call.flag("has_biases") ? 4 : 2)
    {
        m_graph.require(std::cmp_equal(m_parameters.size() / (m_directions * m_each), call.integer("num_layers", 1))
                            && m_parameters.size() % (m_directions * m_each) == 0 && call.rank() == 3,
                        "it has projections, or packed sequences");
    }

    Nodes run() const
    {
        const Axes timeFirst = m_call.flag("batch_first") ? Axes{1, 0, 2} : Axes{0, 1, 2};
        const Nodes initial = m_call.tensors("hx");
        NodeId sequence = m_graph.transpose(m_call.input(), timeFirst);
        std::vector<Nodes> finals(std::min<std::size_t>(initial.size(), 2));
        for (std::size_t layer = 0; layer < m_parameters.size() / (m_directions * m_each); ++layer) {
            const NodeId biases =
                m_each == 4 ? m_graph.concatenate({parameter(layer, 2), parameter(layer, 3)}, 1) : NodeId();
            Nodes inputs{sequence, parameter(layer, 0), parameter(layer, 1), biases, NodeId()};
            const auto first = static_cast<std::int64_t>(layer * m_directions);
            for (const NodeId state : initial)
                inputs.push_back(
                    m_graph.sliceAlong(state, 0, {first, first + static_cast<std::int64_t>(m_directions), 1}));
            const Nodes results = m_call.allOfOnnx(
                onnxType(), inputs,
                {{"direction", m_directions == 2 ? "bidirectional" : "forward"}, {"linear_before_reset", Dims{1}}});
            const Dims dims = m_graph.dimsOf(results[0]);
            sequence =
                m_graph.reshape(m_graph.transpose(results[0], {0, 2, 1, 3}), {dims[0], dims[2], dims[1] * dims[3]});
            for (std::size_t index = 0; index < finals.size(); ++index)
                finals[index].push_back(results[index + 1]);
        }
        Nodes results{m_graph.transpose(sequence, timeFirst)};
        for (const Nodes& states : finals)
            results.push_back(m_graph.concatenate(states, 0));
        return results;
    }

private:
    std::string_view onnxType() const
    {
        if (m_call.type == "lstm")
            return "LSTM";
        return m_call.type == "gru" ? "GRU" : "RNN";
    }

    /// PyTorch's gates are input, forget, cell, output; and reset, update, new.
    Dims gateOrder() const
    {
        if (m_call.type == "lstm")
            return {0, 3, 1, 2};
        return m_call.type == "gru" ? Dims{1, 0, 2} : Dims{0};
    }

    NodeId parameter(std::size_t layer, std::size_t which) const
    {
        const Dims order = gateOrder();
        Nodes directions;
        for (std::size_t direction = 0; direction < m_directions; ++direction) {
            const NodeId stored = m_parameters[(layer * m_directions + direction) * m_each + which];
            m_graph.require(m_graph.rankOf(stored) > 0, "a weight is a scalar");
            const std::int64_t width = m_graph.dimsOf(stored).front() / std::ssize(order);
            Nodes gates(order.size());
            std::ranges::transform(order, gates.begin(), [&](std::int64_t gate) {
                return m_graph.sliceAlong(stored, 0, {gate * width, (gate + 1) * width, 1});
            });
            directions.push_back(m_graph.concatenate(gates, 0));
        }
        return onnx::stack(m_graph, directions, 0);
    }

    const Call& m_call;
    Composer& m_graph;
    Nodes m_parameters;
    std::size_t m_directions;
    std::size_t m_each; // Parameters for each direction of a layer.
};

constexpr auto matrixImporters = std::to_array<Importer>({
    {"matmul mm bmm mv dot _int_mm linalg_matmul", [](const Call& call) { return productFrom(call, 0); }},
    {"linear", linear},
    {"addmm addmv baddbmm", addedProduct},
    {"_scaled_mm", scaledProduct},
    {"outer ger", outerProduct},
    {"tensordot", tensorProduct},
    {"einsum", einsum},
    {"_grouped_mm transformers.grouped_mm_fallback", groupedProduct},
    {"scaled_dot_product_attention _scaled_dot_product_attention_math _scaled_dot_product_flash_attention "
     "_scaled_dot_product_flash_attention_for_cpu _scaled_dot_product_efficient_attention "
     "_scaled_dot_product_cudnn_attention",
     attention},
    {"lstm gru rnn_tanh rnn_relu", [](const Call& call) { return RecurrentLayers(call).run(); }},
});

} // namespace

std::span<const Importer> matrixOperators()
{
    return matrixImporters;
}

} // namespace pga::torch
