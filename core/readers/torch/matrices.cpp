// Matrix products.

#include "core/readers/torch/call.h"

#include "core/readers/import/block_scales.h"
#include "core/readers/import/einsum.h"
#include "core/readers/import/grouped_dot.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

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
    return linearLayer(call.graph, input, call.factor(1), call.optional("bias"), call.dtype());
}

/// beta × self + alpha × product
NodeId plusSelf(const Call& call, NodeId product)
{
    product = scaled(call.graph, product, call.number("alpha", 1));
    const double beta = call.has("self") ? call.number("beta", 1) : 0;
    return beta == 0 ? product : call.graph.apply(Add, {product, scaled(call.graph, call.input(), beta)});
}

NodeId activatedProduct(const Call& call)
{
    return call.graph.apply(call.flag("use_gelu") ? Gelu : Relu, {plusSelf(call, productFrom(call, 1))});
}

NodeId productSummedOverBatch(const Call& call)
{
    const NodeId left = call.factor(1);
    return plusSelf(call, call.graph.dot(left, call.factor(2), {{}, {}, {0, 2}, {0, 1}}, call.dtype()));
}

/// `rows` has the summed axis last. Scales for blocks of single rows may come in any layout.
NodeId withBlockScales(Composer& graph, NodeId rows, NodeId scales)
{
    const std::int64_t count = std::max<std::int64_t>(graph.dimsOf(rows).front(), 1);
    const std::int64_t each = graph.elementsOf(scales) / count;
    return timesBlockScales(graph, rows,
                            graph.elementsOf(scales) % count == 0 ? graph.reshape(scales, {count, each}) : scales);
}

/// Scales for the whole, for rows or for columns apply to the product, and those for blocks to the factors.
NodeId scaledProduct(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId ofLeft = call.tensor("scale_a");
    const NodeId ofRight = call.tensor("scale_b");
    graph.require(call.rank() == 2 && call.shape().rank() == 2, "it needs two matrices");
    const auto isForAllOf = [&](NodeId scales, std::int64_t size) {
        return graph.elementsOf(scales) == 1 || graph.elementsOf(scales) == size;
    };
    if (isForAllOf(ofLeft, call.shape().dims[0]) && isForAllOf(ofRight, call.shape().dims[1]))
        return plusBias(call, graph.apply(Multiply, {graph.apply(Multiply, {productFrom(call, 0), ofLeft}), ofRight}));
    const auto turned = [&](NodeId matrix) {
        return graph.rankOf(matrix) == 2 ? graph.transpose(matrix, {1, 0}) : matrix;
    };
    const NodeId left = withBlockScales(graph, call.input(), ofLeft);
    const NodeId right = withBlockScales(graph, graph.transpose(call.tensor("mat2"), {1, 0}), turned(ofRight));
    return linearLayer(graph, left, right, call.optional("bias"), call.dtype());
}

NodeId outerProductFrom(const Call& call, std::size_t first)
{
    const NodeId column = call.graph.convert(call.factor(first), call.dtype());
    return call.graph.apply(Multiply, {call.graph.broadcast(column, call.shape().dims, {0}), call.factor(first + 1)});
}

NodeId innerProduct(const Call& call)
{
    const NodeId left = call.factor(0);
    const NodeId right = call.factor(1);
    if (call.graph.rankOf(left) == 0 || call.graph.rankOf(right) == 0)
        return call.graph.apply(Multiply, {left, right});
    return linearLayer(call.graph, left, right, {}, call.dtype());
}

NodeId vectorProducts(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId products = graph.apply(Multiply, {call.cast(), call.tensor("y")});
    return graph.reduce(products, Add, {graph.axisAt(call.integer("dim", -1), graph.rankOf(products))});
}

/// Each axis of the result is one of the left factor's, and then one of the right's.
NodeId kroneckerProduct(const Call& call)
{
    const auto spaced = [&](NodeId factor, std::size_t side) {
        const Dims dims = call.graph.commonDims(call.graph.dimsOf(factor), Dims(call.shape().rank(), 1));
        Dims pairs(2 * dims.size(), 1);
        for (std::size_t axis = 0; axis < dims.size(); ++axis)
            pairs[2 * axis + side] = dims[axis];
        return call.graph.reshape(factor, pairs);
    };
    return call.graph.apply(Multiply, {spaced(call.cast(), 0), spaced(call.factor(1), 1)});
}

NodeId bilinear(const Call& call)
{
    return plusBias(call, einsum(call.graph, "...i,oij,...j->...o", {call.factor(0), call.factor(2), call.factor(1)}));
}

/// Each factor lacks the axes that its `expand` lists, and the result lacks those of `sumdim`.
NodeId trilinear(const Call& call)
{
    const std::size_t rank = call.rank() + call.integers("expand1").size();
    call.graph.require(rank <= Shape::maxRank, "there are too many axes");
    const auto lettersWithout = [&](std::string_view name) {
        Axes lacking;
        for (const std::int64_t number : call.integers(name))
            lacking.push_back(call.graph.axisAt(number, rank));
        std::string letters;
        for (const std::size_t axis : otherAxes(rank, lacking))
            letters += static_cast<char>('a' + axis);
        return letters;
    };
    return einsum(call.graph,
                  fmt::format("{},{},{}->{}", lettersWithout("expand1"), lettersWithout("expand2"),
                              lettersWithout("expand3"), lettersWithout("sumdim")),
                  {call.factor(0), call.factor(1), call.factor(2)});
}

/// Taylor's series to the twelfth power, as a polynomial in the fourth. That takes five matmuls, as PyTorch's longest
/// series does.
NodeId matrixExponential(const Call& call)
{
    constexpr int degree = 12;
    constexpr int stride = 4;
    Composer& graph = call.graph;
    graph.warn("a matrix exponential squares its result as often as the data needs, and is taken not to");
    Nodes powers{graph.convert(diagonalMask(graph, call.dims(), Equal, 0.0), call.dtype()), call.input()};
    while (powers.size() <= stride)
        powers.push_back(graph.matmul(powers.back(), call.input(), call.dtype()));
    const auto term = [&](NodeId power, int exponent) { return scaled(graph, power, 1 / std::tgamma(exponent + 1)); };
    NodeId sum = term(powers.back(), degree);
    for (int exponent = degree - 1; exponent >= 0; --exponent) {
        sum = graph.apply(Add, {sum, term(powers[static_cast<std::size_t>(exponent % stride)], exponent)});
        if (exponent % stride == 0 && exponent > 0)
            sum = graph.matmul(sum, powers.back(), call.dtype());
    }
    return sum;
}

/// Each matrix of the input maps the points of a grid from -1 to 1, whose coordinates are the last axis first, and a
/// one.
NodeId affineGrid(const Call& call)
{
    Composer& graph = call.graph;
    graph.require(call.shape().rank() > 2, "the grid has no points");
    const Shape grid{call.dtype(), {call.shape().dims.begin() + 1, call.shape().dims.end() - 1}};
    Nodes coordinates;
    for (std::size_t axis = grid.rank(); axis-- > 0;) {
        const auto size = static_cast<double>(grid.dims[axis]);
        const double step = 2 / (call.flag("align_corners") && size > 1 ? size - 1 : size);
        coordinates.push_back(
            graph.apply(Subtract, {scaled(graph, graph.iota(grid, axis), step), step * (size - 1) / 2}));
    }
    coordinates.push_back(graph.splat(1, grid));
    return einsum(graph, "...k,njk->n...j", {stack(graph, coordinates, grid.rank()), call.input()});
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

/// Rows or columns in groups against a matrix for each group; or, for the weights' gradient, two matrices cut along
/// their sum. Any scales are left out.
NodeId groupedProduct(const Call& call)
{
    Composer& graph = call.graph;
    const NodeId left = call.factor(0);
    const NodeId right = call.factor(1);
    if (graph.rankOf(left) == 3 && graph.rankOf(right) == 3)
        return graph.matmul(left, right, call.dtype());
    const std::int64_t groups = graph.elementsOf(call.tensor("offs"));
    if (graph.rankOf(left) == 3)
        return graph.transpose(groupedDot(graph, right, left, {{{}, {}, {0}, {2}}, 1, 0, groups}, call.dtype()),
                               {1, 0});
    return groupedDot(graph, left, right,
                      graph.rankOf(right) == 3 ? GroupedDot{{{}, {}, {1}, {1}}, 0, 0, groups}
                                               : GroupedDot{{{}, {}, {1}, {0}}, 1, {}, groups},
                      call.dtype());
}

/// The operator that its first argument names, with a wider result. Its arguments have no names.
NodeId widenedProduct(const Call& call)
{
    call.graph.require(!call.arguments.empty(), "it has no arguments");
    const std::string_view inner = call.arguments.front().stated.text;
    if (inner.ends_with("aten.mm.default"))
        return productFrom(call, 2);
    call.graph.require(inner.ends_with("aten.linear.default"), "it wraps another operator than mm or linear");
    const NodeId input = call.factor(2);
    const NodeId weight = call.factor(3);
    return linearLayer(call.graph, input, weight, call.allTensors().size() > 2 ? call.factor(4) : NodeId(),
                       call.dtype());
}

constexpr auto matrixImporters = std::to_array<Importer>({
    {"matmul mm bmm mv dot vdot _int_mm linalg_matmul", [](const Call& call) { return productFrom(call, 0); }},
    {"linear mkldnn_linear", linear},
    {"addmm addmv baddbmm", [](const Call& call) { return plusSelf(call, productFrom(call, 1)); }},
    {"_addmm_activation", activatedProduct},
    {"addbmm", productSummedOverBatch},
    {"_scaled_mm _scaled_mm_v2", scaledProduct},
    {"out_dtype", widenedProduct},
    {"outer ger", [](const Call& call) { return outerProductFrom(call, 0); }},
    {"addr", [](const Call& call) { return plusSelf(call, outerProductFrom(call, 1)); }},
    {"inner", innerProduct},
    {"linalg_vecdot", vectorProducts},
    {"kron", kroneckerProduct},
    {"bilinear", bilinear},
    {"_trilinear", trilinear},
    {"_compute_linear_combination",
     [](const Call& call) { return einsum(call.graph, "ij,j...->i...", {call.factor(1), call.factor(0)}); }},
    {"matrix_exp linalg_matrix_exp", matrixExponential},
    {"affine_grid_generator", affineGrid},
    {"tensordot", tensorProduct},
    {"_grouped_mm _scaled_grouped_mm _scaled_grouped_mm_v2 transformers.grouped_mm_fallback", groupedProduct},
});

} // namespace

NodeId linearLayer(Composer& graph, NodeId input, NodeId weight, NodeId bias, DType dtype)
{
    const NodeId product =
        graph.dot(input, weight, {{}, {}, {graph.rankOf(input) - 1}, {graph.rankOf(weight) - 1}}, dtype);
    return bias.valid() ? graph.apply(Add, {product, bias}) : product;
}

std::span<const Importer> matrixOperators()
{
    return matrixImporters;
}

} // namespace pga::torch
