#include "core/graph/simplify/resampling.h"

#include "core/graph/simplify/rules.h"

#include <algorithm>

// A linear resize from 3 columns to 4 is written as
//
//     x[:, [0 0 1 2]] * [1 .4 .6 1] + x[:, [1 1 2 2]] * [0 .6 .4 0]
//
// and each gather moves single elements. It is also x · M, where row r of M has the shares that column r of x gives.
// Steps along different axes do not disturb each other, so they may come in any order, and give a matrix each.
namespace pga {
namespace {

/// A cubic resize has four.
constexpr std::size_t mostTapsOfAnAxis = 16;

using Taps = std::vector<ResamplingTap>;

Taps tapsAlong(const Resampling& resampling, std::size_t axis)
{
    const auto found = resampling.taps.find(axis);
    return found == resampling.taps.end() ? Taps(1) : found->second;
}

class ResamplingFinder {
public:
    explicit ResamplingFinder(const Graph& graph)
        : m_graph(graph)
    {
    }

    std::map<NodeId, Resampling> find() &&
    {
        std::map<NodeId, Resampling> used;
        const auto use = [&](NodeId id) {
            if (const auto found = m_all.find(id); found != m_all.end())
                used.insert(*found);
        };
        for (const NodeId id : m_graph.nodes.ids()) {
            std::optional<Resampling> own = resamplingOf(m_graph[id]);
            for (const NodeId operand : m_graph[id].operands) {
                if (!own || own->source == operand)
                    use(operand);
            }
            if (own)
                m_all.emplace(id, *std::move(own));
        }
        for (const GraphOutput& output : m_graph.outputs)
            use(output.node);
        return used;
    }

private:
    const Resampling* known(NodeId id) const { return m_all.contains(id) ? &m_all.at(id) : nullptr; }

    std::optional<Resampling> resamplingOf(const Node& node)
    {
        if (!isFloat(node.shape.dtype) || node.operands.size() != 2 || node.shape.elements() == 0)
            return std::nullopt;
        const Resampling* first = known(node.operands[0]);
        if (const auto axis = rules::takenAxisOf(m_graph, node);
            axis && m_constants.isConstant(m_graph, node.operands[1])) {
            Resampling taken = first && !first->taps.contains(*axis) ? *first : Resampling{node.operands[0]};
            taken.taps[*axis] = {{node.operands[1]}};
            return taken;
        }
        if (first && computes(node, Function::Multiply))
            return scaled(*first, node.operands[1]);
        const Resampling* second = known(node.operands[1]);
        const bool subtracts = computes(node, Function::Subtract);
        return first && second && (subtracts || computes(node, Function::Add))
            ? summed(*first, *second, subtracts ? -1 : 1)
            : std::nullopt;
    }

    std::optional<Resampling> scaled(Resampling resampling, NodeId scale)
    {
        const auto* spread = m_graph[scale].as<op::Broadcast>();
        if (!spread || spread->axes.size() != 1 || !resampling.taps.contains(spread->axes[0])
            || !m_constants.isConstant(m_graph, scale))
            return std::nullopt;
        for (ResamplingTap& tap : resampling.taps[spread->axes[0]])
            tap.shares.push_back(m_graph[scale].operands[0]);
        return resampling;
    }

    /// They have to agree along all axes but one.
    std::optional<Resampling> summed(Resampling first, const Resampling& second, double sign) const
    {
        Axes differing = otherAxes(m_graph[first.source].shape.rank(), {});
        std::erase_if(differing, [&](std::size_t axis) { return tapsAlong(first, axis) == tapsAlong(second, axis); });
        if (first.source != second.source || differing.size() != 1)
            return std::nullopt;
        Taps taps = tapsAlong(first, differing[0]);
        for (ResamplingTap tap : tapsAlong(second, differing[0])) {
            tap.factor *= sign;
            taps.push_back(std::move(tap));
        }
        first.taps[differing[0]] = taps;
        return taps.size() <= mostTapsOfAnAxis ? std::optional(first) : std::nullopt;
    }

    const Graph& m_graph;
    ConstantFolder m_constants;
    std::map<NodeId, Resampling> m_all;
};

/// With a row for each element of the source, and a column for each of the result.
NodeId matrixOf(Rewriter& graph, const Taps& taps, const Shape& shape)
{
    const auto inColumns = [&](NodeId old, DType type) {
        return graph.broadcast(graph.convert(graph.reshape(graph.standInFor(old), {shape.dims[1]}), type), shape.dims,
                               {1});
    };
    const Shape places{DType::Int32, shape.dims};
    const NodeId rows = graph.iota(places, 0);
    const NodeId fromTheEnd = graph.with(rows, Function::Subtract, static_cast<double>(shape.dims[0]));
    NodeId matrix = graph.splat(0, shape);
    for (const ResamplingTap& tap : taps) {
        const NodeId indices = tap.indices.valid() ? inColumns(tap.indices, places.dtype) : graph.iota(places, 1);
        const NodeId isTaken = graph.elementwise(Function::Or,
                                                 {graph.elementwise(Function::Equal, {indices, rows}),
                                                  graph.elementwise(Function::Equal, {indices, fromTheEnd})});
        NodeId term = graph.with(graph.convert(isTaken, shape.dtype), Function::Multiply, tap.factor);
        for (const NodeId share : tap.shares)
            term = graph.elementwise(Function::Multiply, {term, inColumns(share, shape.dtype)});
        matrix = graph.elementwise(Function::Add, {matrix, term});
    }
    return graph.stored(matrix);
}

} // namespace

std::map<NodeId, Resampling> findResamplings(const Graph& graph)
{
    return ResamplingFinder(graph).find();
}

NodeId resamplingAsMatmuls(Rewriter& graph, const Resampling& resampling, const Dims& dims, bool lastAxisFirst)
{
    NodeId value = graph.standInFor(resampling.source);
    std::vector<std::pair<std::size_t, Taps>> steps(resampling.taps.begin(), resampling.taps.end());
    if (lastAxisFirst)
        std::ranges::reverse(steps);
    for (const auto& [axis, taps] : steps) {
        const Shape shape = graph.shapeOf(value);
        const NodeId matrix = matrixOf(graph, taps, {shape.dtype, {shape.dims[axis], dims[axis]}});
        const NodeId product = graph.dot(value, matrix, {.lhsContracting = {axis}, .rhsContracting = {0}}, shape.dtype);
        value = graph.transpose(product, inverseOf(joined(otherAxes(dims.size(), {axis}), {axis})));
    }
    return value;
}

} // namespace pga
