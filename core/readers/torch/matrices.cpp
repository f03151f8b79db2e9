// Matrix products.

#include "core/readers/torch/call.h"

#include "core/readers/import/einsum.h"
#include "core/readers/import/grouped_dot.h"

#include <array>

namespace pga::torch {
namespace {

using enum Function;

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
    const NodeId left = call.factor(first);
    return call.graph.matmul(left, withoutRepeats(call.graph, call.factor(first + 1), call.graph.dimsOf(left)),
                             call.dtype());
}

NodeId plusBias(const Call& call, NodeId product)
{
    return call.has("bias") ? call.graph.apply(Add, {product, call.tensor("bias")}) : product;
}

NodeId linear(const Call& call)
{
    const NodeId input = call.factor(0);
    const NodeId weight = call.factor(1);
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
    const NodeId left = call.factor(0);
    return call.graph.dot(left, call.factor(1), std::move(dot), call.dtype());
}

NodeId summedByLetters(const Call& call)
{
    Nodes factors = call.tensors("tensors");
    for (NodeId& factor : factors)
        factor = call.graph.convert(factor, call.dtype());
    return einsum(call.graph, std::string(call.text("equation")), factors, call.integers("path"));
}

/// Rows in groups against a matrix for each group; or, for the weights' gradient, two matrices cut along their sum.
NodeId groupedProduct(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId left = call.factor(0);
    const NodeId right = call.factor(1);
    if (graph.rankOf(left) == 3 && graph.rankOf(right) == 3)
        return graph.matmul(left, right, call.dtype());
    const std::int64_t groups = graph.elementsOf(call.tensor("offs"));
    return groupedDot(graph, left, right,
                      graph.rankOf(right) == 3 ? GroupedDot{{{}, {}, {1}, {1}}, 0, 0, groups}
                                               : GroupedDot{{{}, {}, {1}, {0}}, 1, {}, groups},
                      call.dtype());
}

constexpr auto matrixImporters = std::to_array<Importer>({
    {"matmul mm bmm mv dot _int_mm linalg_matmul", [](const Call& call) { return productFrom(call, 0); }},
    {"linear", linear},
    {"addmm addmv baddbmm", addedProduct},
    {"_scaled_mm", scaledProduct},
    {"outer ger", outerProduct},
    {"tensordot", tensorProduct},
    {"einsum", summedByLetters},
    {"_grouped_mm transformers.grouped_mm_fallback", groupedProduct},
});

} // namespace

std::span<const Importer> matrixOperators()
{
    return matrixImporters;
}

} // namespace pga::torch
