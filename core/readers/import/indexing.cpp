#include "core/readers/import/indexing.h"

namespace pga {
namespace {

op::Indexing elementIndexing(const Composer& graph, NodeId array, std::size_t axis, NodeId indices)
{
    const std::size_t rank = graph.rankOf(array);
    graph.require(graph.rankOf(indices) == rank, "the indices must have the rank of the data");
    return {{}, axesBetween(0, rank), {axis}, rank};
}

} // namespace

NodeId gatherElements(Composer& graph, NodeId array, std::size_t axis, NodeId indices)
{
    return graph.gather(array, indices, {elementIndexing(graph, array, axis, indices), Dims(graph.rankOf(array), 1)});
}

NodeId scatterElements(Composer& graph, NodeId array, std::size_t axis, NodeId indices, NodeId updates,
                       std::optional<Function> combiner)
{
    const op::Indexing indexing = elementIndexing(graph, array, axis, indices);
    return graph.scatter(array, indices, graph.convert(updates, graph.typeOf(array)), {indexing, combiner});
}

} // namespace pga
