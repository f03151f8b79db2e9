#include "core/readers/import/grouped_dot.h"

namespace pga {
namespace {

/// Groups in a row that are all of one size.
struct EvenGroups {
    std::int64_t first = 0;
    std::int64_t count = 0;
    std::int64_t firstRow = 0;
    std::int64_t rowsEach = 0;
};

/// The rows of `groups` along `axis`, with a new first axis that runs over the groups.
NodeId rowsByGroup(Composer& graph, NodeId whole, std::size_t axis, const EvenGroups& groups)
{
    const NodeId rows =
        graph.sliceAlong(whole, axis, {groups.firstRow, groups.firstRow + groups.count * groups.rowsEach, 1});
    Dims dims = graph.dimsOf(whole);
    dims[axis] = groups.rowsEach;
    return graph.moveAxis(graph.reshape(rows, withAxis(dims, axis, groups.count)), axis, 0);
}

/// For operands that have gained a first axis, which is one of the batch. The right one has given up `taken` for it.
op::Dot batchedByGroup(op::Dot dot, std::size_t taken)
{
    for (Axes* axes : {&dot.lhsBatch, &dot.lhsContracting}) {
        for (std::size_t& axis : *axes)
            ++axis;
    }
    for (Axes* axes : {&dot.rhsBatch, &dot.rhsContracting}) {
        for (std::size_t& axis : *axes)
            axis += axis < taken ? 1 : 0;
    }
    return {joined({0}, dot.lhsBatch), joined({0}, dot.rhsBatch), dot.lhsContracting, dot.rhsContracting};
}

std::size_t placeAmong(const Axes& axes, std::size_t axis)
{
    return static_cast<std::size_t>(std::ranges::find(axes, axis) - axes.begin());
}

} // namespace

NodeId groupedDot(Composer& graph, NodeId lhs, NodeId rhs, const GroupedDot& grouped, DType dtype)
{
    const auto& [dot, raggedAxis, groupAxis, groups] = grouped;
    if (std::ranges::count(dot.lhsBatch, raggedAxis) != 0)
        return graph.dot(lhs, rhs, dot, dtype);
    const std::size_t contracted = placeAmong(dot.lhsContracting, raggedAxis);
    const bool isContracted = contracted < std::min(dot.lhsContracting.size(), dot.rhsContracting.size());
    const std::size_t rightAxis = isContracted ? dot.rhsContracting[contracted] : groupAxis.value_or(Shape::maxRank);
    if (raggedAxis >= graph.rankOf(lhs) || rightAxis >= graph.rankOf(rhs) || groups < 1
        || isContracted == groupAxis.has_value())
        graph.refuse("the ragged dimension and the groups do not fit the operands");
    graph.warn("the sizes of a grouped matmul's groups depend on data, so they are taken to be even");

    const std::int64_t rows = graph.dimsOf(lhs)[raggedAxis];
    const std::int64_t larger = rows % groups;
    const std::size_t rowAxis =
        dot.lhsBatch.size() + placeAmong(otherAxes(graph.rankOf(lhs), dot.lhsBatch, dot.lhsContracting), raggedAxis);
    std::vector<NodeId> parts;
    for (const EvenGroups& even : {EvenGroups{0, larger, 0, rows / groups + 1},
                                   EvenGroups{larger, groups - larger, larger * (rows / groups + 1), rows / groups}}) {
        if (even.count == 0 || (even.rowsEach == 0 && !isContracted && rows > 0))
            continue;
        const NodeId left = rowsByGroup(graph, lhs, raggedAxis, even);
        if (isContracted) {
            const NodeId right = rowsByGroup(graph, rhs, rightAxis, even);
            parts.push_back(graph.dot(left, right, batchedByGroup(dot, Shape::maxRank), dtype));
            continue;
        }
        const NodeId matrices = graph.sliceAlong(rhs, rightAxis, {even.first, even.first + even.count, 1});
        const NodeId product =
            graph.dot(left, graph.moveAxis(matrices, rightAxis, 0), batchedByGroup(dot, rightAxis), dtype);
        Dims dims = graph.dimsOf(product);
        dims.erase(dims.begin());
        dims.at(rowAxis) *= even.count;
        parts.push_back(graph.reshape(graph.moveAxis(product, 0, rowAxis), dims));
    }
    return graph.concatenate(std::move(parts), isContracted ? 0 : rowAxis);
}

} // namespace pga
