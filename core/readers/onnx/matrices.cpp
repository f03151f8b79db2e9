// Matrix products, and the recurrent layers that are loops of them.

#include "core/readers/onnx/site.h"

#include "core/readers/import/loops.h"

#include <fmt/core.h>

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

/// A tensor with a letter for each axis. The axes of an ellipsis are lettered with the small numbers, from its end.
struct Lettered {
    NodeId node;
    std::string letters;
};

bool hasLetter(std::string_view letters, char letter)
{
    return letters.find(letter) != std::string_view::npos;
}

std::string spelledOut(std::string_view term, std::size_t ellipsisRank)
{
    std::string letters(term);
    if (const std::size_t dots = letters.find("..."); dots != std::string::npos) {
        letters.erase(dots, 3);
        for (std::size_t axis = 0; axis < ellipsisRank; ++axis)
            letters.insert(dots, 1, static_cast<char>(axis + 1));
    }
    return letters;
}

/// Takes diagonals, drops axes of size 1, and sums over the letters that nothing else needs.
Lettered simplified(Composer& graph, Lettered term, std::string_view needed)
{
    const Dims dims = graph.dimsOf(term.node);
    Axes summed;
    std::string kept;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        const std::size_t first = term.letters.find(term.letters[axis]);
        if (first != axis) {
            const NodeId onDiagonal =
                graph.apply(Equal, {graph.iota({DType::Int32, dims}, first), graph.iota({DType::Int32, dims}, axis)});
            term.node = graph.apply(Select, {onDiagonal, term.node, 0.0});
        }
        if (first != axis || dims[axis] == 1 || !hasLetter(needed, term.letters[axis]))
            summed.push_back(axis);
        else
            kept += term.letters[axis];
    }
    return {graph.reduce(term.node, Add, summed), kept};
}

Lettered contracted(Composer& graph, Lettered left, Lettered right, const std::string& needed)
{
    left = simplified(graph, left, needed + right.letters);
    right = simplified(graph, right, needed + left.letters);
    left = simplified(graph, left, needed + right.letters);
    op::Dot dot;
    std::string shared;
    std::string own;
    for (std::size_t axis = 0; axis < left.letters.size(); ++axis) {
        const char letter = left.letters[axis];
        if (!hasLetter(right.letters, letter)) {
            own += letter;
            continue;
        }
        const bool isBatch = hasLetter(needed, letter);
        (isBatch ? dot.lhsBatch : dot.lhsContracting).push_back(axis);
        (isBatch ? dot.rhsBatch : dot.rhsContracting).push_back(right.letters.find(letter));
        shared.append(isBatch ? 1 : 0, letter);
    }
    std::ranges::copy_if(right.letters, std::back_inserter(own), [&](char c) { return !hasLetter(left.letters, c); });
    return {graph.dot(left.node, right.node, std::move(dot), graph.typeOf(left.node)), shared + own};
}

std::vector<Lettered> letteredInputs(const Site& site, std::string_view terms)
{
    std::vector<Lettered> inputs;
    for (std::size_t start = 0; start <= terms.size();) {
        const std::string_view term = terms.substr(start, terms.find(',', start) - start);
        const std::size_t rank = site.rank(inputs.size());
        inputs.push_back({site.tensor(inputs.size()), spelledOut(term, rank + 3 - std::min(term.size(), rank + 3))});
        if (inputs.back().letters.size() != rank)
            site.graph.refuse(fmt::format("'{}' does not fit an input of rank {}", term, rank));
        start += term.size() + 1;
    }
    return inputs;
}

/// Without an arrow, the result has the ellipsis and then, in order, the letters that stand once.
std::string impliedResult(std::string terms)
{
    std::ranges::sort(terms);
    std::string result = "...";
    std::ranges::copy_if(terms, std::back_inserter(result),
                         [&](char c) { return c >= 'A' && std::ranges::count(terms, c) == 1; });
    return result;
}

/// PyTorch's "path" names two factors at a time, by their places among those that are left; their product goes last.
/// Without one they are taken from the left.
Lettered contractedAlongPath(const Site& site, std::vector<Lettered> factors, const std::string& output)
{
    const Dims path = site.setting("path");
    site.require(path.empty() || factors.size() < 2 || path.size() == 2 * (factors.size() - 1),
                 "the path does not name two factors for each product");
    for (std::size_t step = 0; factors.size() > 1; step += 2) {
        const auto [first, second] = path.empty()
            ? std::pair<std::int64_t, std::int64_t>(0, 1)
            : std::pair<std::int64_t, std::int64_t>(std::minmax(path[step], path[step + 1]));
        site.require(first >= 0 && first < second && second < std::ssize(factors),
                     "the path names a factor that is not there");
        const Lettered left = factors.begin()[first];
        const Lettered right = factors.begin()[second];
        factors.erase(factors.begin() + second);
        factors.erase(factors.begin() + first);
        std::string needed = output;
        for (const Lettered& other : factors)
            needed += other.letters;
        factors.insert(path.empty() ? factors.begin() : factors.end(), contracted(site.graph, left, right, needed));
    }
    return factors.front();
}

NodeId einsum(const Site& site)
{
    Composer& graph = site.graph;
    std::string equation(site.text("equation"));
    std::erase(equation, ' ');
    site.require(equation.size() <= 256, "the equation is too long");
    const std::size_t arrow = equation.find("->");
    const std::vector<Lettered> inputs = letteredInputs(site, equation.substr(0, arrow));
    std::map<char, std::int64_t> sizes;
    for (const Lettered& input : inputs) {
        for (std::size_t axis = 0; axis < input.letters.size(); ++axis) {
            std::int64_t& size = sizes.emplace(input.letters[axis], 1).first->second;
            size = graph.commonDims({size}, {graph.dimsOf(input.node)[axis]}).front();
        }
    }
    const auto ellipsisRank = std::ranges::count_if(sizes, [](const auto& entry) { return entry.first < ' '; });
    const std::string output =
        spelledOut(arrow == std::string::npos ? impliedResult(equation) : equation.substr(arrow + 2),
                   static_cast<std::size_t>(ellipsisRank));
    const Lettered result = simplified(graph, contractedAlongPath(site, inputs, output), output);
    Axes order;
    Dims dims;
    for (const char letter : output) {
        site.require(sizes.contains(letter), "the result has a letter that no input has");
        dims.push_back(sizes[letter]);
        if (hasLetter(result.letters, letter))
            order.push_back(result.letters.find(letter));
    }
    return graph.reshape(graph.transpose(result.node, order), dims);
}

/// One direction of an RNN, a GRU or an LSTM. It uses the default activations, since all cost alike.
class Recurrence {
public:
    Recurrence(const Site& site, std::int64_t direction, std::int64_t batch)
        : m_site(site)
        , m_graph(site.graph)
        , m_direction(direction)
        , m_width(site.dimsOfRank(2, 3, 3).back())
        , m_weights(own(2))
        , m_hidden(initial(5, batch))
        , m_cell(initial(6, batch))
    {
    }

    NodeId hidden() const { return m_hidden; }
    NodeId cell() const { return m_cell; }

    /// The hidden state after each step. `input` is [time, batch, features].
    NodeId run(NodeId input, bool backwards)
    {
        NodeId projected = m_graph.dot(input, own(1), {{}, {}, {2}, {1}}, m_graph.typeOf(input));
        if (m_site.has(3)) {
            const NodeId biases = m_graph.reshape(own(3), {2, m_graph.dimsOf(projected).back()});
            projected = m_graph.apply(Add, {projected, m_graph.reduce(biases, Add, {0})});
        }
        LoopBody body{m_site.operation.name, "operator " + m_site.operation.name,
                      [&](const LoopState& state, std::optional<std::int64_t> time) {
                          m_hidden = state.arrays[0];
                          m_cell = state.arrays[1];
                          step(rowFor(m_graph, projected, 0, time, backwards));
                          return LoopBody::Result{{{m_hidden, m_cell}}, {m_hidden}};
                      }};
        body.mostTrips = m_graph.dimsOf(input).front();
        const LoopResult steps = importLoop(m_graph, m_site.constants, body, {{m_hidden, m_cell}});
        m_graph.require(!steps.outputs.empty(), "the sequence is empty");
        return steps.outputs.front().stack(m_graph, 0, backwards);
    }

private:
    NodeId own(std::size_t input) const { return unstack(m_graph, m_site.tensor(input), 0, m_direction); }

    NodeId initial(std::size_t input, std::int64_t batch) const
    {
        if (!m_site.has(input))
            return m_graph.splat(0, {m_site.type(0), {batch, m_width}});
        m_site.dimsOfRank(input, 3, 3);
        return unstack(m_graph, m_site.tensor(input), m_site.flag("layout") ? 1 : 0, m_direction);
    }

    NodeId gates(NodeId all, std::size_t axis, std::int64_t first, std::int64_t count = 1) const
    {
        return m_graph.sliceAlong(all, axis, {first * m_width, (first + count) * m_width, 1});
    }

    NodeId recurrent(NodeId state, NodeId weights) const
    {
        return m_graph.dot(state, weights, {{}, {}, {1}, {1}}, m_graph.typeOf(state));
    }

    void step(NodeId input)
    {
        if (m_site.operation.type == "GRU") {
            gruStep(input);
            return;
        }
        const NodeId sums = m_graph.apply(Add, {input, recurrent(m_hidden, m_weights)});
        if (m_site.operation.type == "RNN") {
            m_hidden = m_graph.apply(Tanh, {sums});
            return;
        }
        // The gates are input, output, forget and cell; the first three may have peepholes.
        const auto gate = [&](std::int64_t index) {
            const NodeId sum = gates(sums, 1, index);
            if (!m_site.has(7))
                return m_graph.apply(Sigmoid, {sum});
            const NodeId peeped = m_graph.apply(Multiply, {m_cell, gates(own(7), 0, index)});
            return m_graph.apply(Sigmoid, {m_graph.apply(Add, {sum, peeped})});
        };
        const NodeId added = m_graph.apply(Multiply, {gate(0), m_graph.apply(Tanh, {gates(sums, 1, 3)})});
        m_cell = m_graph.apply(Add, {m_graph.apply(Multiply, {gate(2), m_cell}), added});
        m_hidden = m_graph.apply(Multiply, {gate(1), m_graph.apply(Tanh, {m_cell})});
    }

    void gruStep(NodeId input)
    {
        const NodeId sums = m_graph.apply(Add, {gates(input, 1, 0, 2), recurrent(m_hidden, gates(m_weights, 0, 0, 2))});
        const NodeId opened = m_graph.apply(Sigmoid, {sums});
        const NodeId reset = gates(opened, 1, 1);
        const NodeId weights = gates(m_weights, 0, 2);
        const NodeId recalled = m_site.flag("linear_before_reset")
            ? m_graph.apply(Multiply, {reset, recurrent(m_hidden, weights)})
            : recurrent(m_graph.apply(Multiply, {reset, m_hidden}), weights);
        const NodeId candidate = m_graph.apply(Tanh, {m_graph.apply(Add, {gates(input, 1, 2), recalled})});
        const NodeId retained =
            m_graph.apply(Multiply, {gates(opened, 1, 0), m_graph.apply(Subtract, {m_hidden, candidate})});
        m_hidden = m_graph.apply(Add, {candidate, retained});
    }

    const Site& m_site;
    Composer& m_graph;
    std::int64_t m_direction;
    std::int64_t m_width;
    NodeId m_weights;
    NodeId m_hidden;
    NodeId m_cell;
};

/// Every sequence is taken to have the full length.
Values recurrentLayer(const Site& site)
{
    Composer& graph = site.graph;
    site.dimsOfRank(0, 3, 3);
    const bool batchFirst = site.flag("layout");
    const NodeId input = graph.transpose(site.tensor(0), batchFirst ? Axes{1, 0, 2} : Axes{0, 1, 2});
    std::array<std::vector<NodeId>, 3> parts;
    for (std::int64_t direction = 0; direction < (site.text("direction") == "bidirectional" ? 2 : 1); ++direction) {
        Recurrence recurrence(site, direction, graph.dimsOf(input)[1]);
        parts[0].push_back(recurrence.run(input, direction == 1 || site.text("direction") == "reverse"));
        parts[1].push_back(recurrence.hidden());
        parts[2].push_back(recurrence.cell());
    }
    const NodeId states = graph.transpose(stack(graph, parts[0], 1), batchFirst ? Axes{2, 0, 1, 3} : Axes{0, 1, 2, 3});
    return {states, stack(graph, parts[1], batchFirst ? 1 : 0), stack(graph, parts[2], batchFirst ? 1 : 0)};
}

constexpr auto matrixImporters = std::to_array<Importer>({
    {"MatMul", [](const Site& site) { return site.graph.matmul(site.tensor(0), site.tensor(1), site.type(0)); }},
    {"Gemm", gemm},
    {"Einsum", einsum},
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
