// Matrix products, and the recurrent layers that are loops of them.

#include "core/readers/onnx/site.h"

#include "core/readers/import/einsum.h"
#include "core/readers/import/recurrent.h"

#include <algorithm>
#include <array>

namespace pga::onnx {
namespace {

using enum Function;

NodeId gemm(const Site& site)
{
    Composer& graph = site.graph;
    site.require(site.rank(0) == 2 && site.rank(1) == 2, "Gemm multiplies two matrices");
    const op::Dot axes{{}, {}, {site.flag("transA") ? 0U : 1U}, {site.flag("transB") ? 1U : 0U}};
    const NodeId product =
        scaled(graph, graph.dot(site.tensor(0), site.tensor(1), axes, site.type(0)), site.real("alpha", 1));
    const double beta = site.real("beta", 1);
    return site.has(2) && beta != 0 ? graph.apply(Add, {product, scaled(graph, site.tensor(2), beta)}) : product;
}

NodeId fusedMatMul(const Site& site)
{
    const auto operand = [&](std::size_t input, std::string_view transposed, std::string_view batchTransposed) {
        Axes order = axesBetween(0, site.rank(input));
        if (order.size() > 2 && site.flag(batchTransposed))
            std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
        if (order.size() > 1 && site.flag(transposed))
            std::swap(order[order.size() - 2], order.back());
        return site.graph.transpose(site.tensor(input), order);
    };
    const NodeId left = operand(0, "transA", "transBatchA");
    const NodeId right = operand(1, "transB", "transBatchB");
    return scaled(site.graph, site.graph.matmul(left, right, site.type(0)), site.real("alpha", 1));
}

/// It has the default activations, since all cost alike.
recurrent::Layer layerOf(const Site& site, std::int64_t direction)
{
    constexpr recurrent::GateOrder order{.input = 0, .forget = 2, .candidate = 3, .output = 1, .reset = 1, .update = 0};
    const auto own = [&](std::size_t input) { return unstack(site.graph, site.tensor(input), 0, direction); };
    const recurrent::Kind gated = site.operation.type == "GRU" ? recurrent::Kind::Gru : recurrent::Kind::Lstm;
    return {.cell = {.kind = site.operation.type == "RNN" ? recurrent::Kind::Tanh : gated,
                     .order = order,
                     .weights = own(2),
                     .peepholes = site.has(7) ? own(7) : NodeId(),
                     .resetsAfterProduct = site.flag("linear_before_reset")},
            .inputWeights = own(1),
            .biases = site.has(3) ? own(3) : NodeId(),
            .runsBackwards = direction == 1 || site.text("direction") == "reverse"};
}

NodeId initialState(const Site& site, std::size_t input, std::int64_t direction, std::int64_t batch)
{
    if (!site.has(input))
        return site.graph.splat(0, {site.type(0), {batch, site.dims(2).back()}});
    site.dimsOfRank(input, 3, 3);
    return unstack(site.graph, site.tensor(input), site.flag("layout") ? 1 : 0, direction);
}

Values recurrentLayer(const Site& site)
{
    Composer& graph = site.graph;
    site.dimsOfRank(0, 3, 3);
    site.dimsOfRank(2, 3, 3);
    const bool batchFirst = site.flag("layout");
    const NodeId input = graph.transpose(site.tensor(0), batchFirst ? Axes{1, 0, 2} : Axes{0, 1, 2});
    std::array<std::vector<NodeId>, 3> parts;
    for (std::int64_t direction = 0; direction < (site.text("direction") == "bidirectional" ? 2 : 1); ++direction) {
        const recurrent::Layer layer = layerOf(site, direction);
        const std::int64_t batch = graph.dimsOf(input)[1];
        const auto [outputs, last] = recurrent::run(
            graph, layer, input, {initialState(site, 5, direction, batch), initialState(site, 6, direction, batch)});
        parts[0].push_back(outputs);
        parts[1].push_back(last.hidden);
        parts[2].push_back(last.cell);
    }
    const NodeId states = graph.transpose(stack(graph, parts[0], 1), batchFirst ? Axes{2, 0, 1, 3} : Axes{0, 1, 2, 3});
    return {states, stack(graph, parts[1], batchFirst ? 1 : 0), stack(graph, parts[2], batchFirst ? 1 : 0)};
}

constexpr auto matrixImporters = std::to_array<Importer>({
    {"MatMul", [](const Site& site) { return site.graph.matmul(site.tensor(0), site.tensor(1), site.type(0)); }},
    {"Gemm", gemm},
    {"Einsum", [](const Site& site) { return einsum(site.graph, std::string(site.text("equation")), site.tensors()); }},
    {"RNN", recurrentLayer},
    {"GRU", recurrentLayer},
    {"LSTM", recurrentLayer},
    {"ms:FusedMatMul", fusedMatMul},
    {"ms:TransposeMatMul", fusedMatMul},
    {"ms:FusedGemm", [](const Site& site) { return activated(site, gemm(site)); }},
});

} // namespace

std::span<const Importer> matrixOperators()
{
    return matrixImporters;
}

} // namespace pga::onnx
