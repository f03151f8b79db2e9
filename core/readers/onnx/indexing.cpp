// Gathers and scatters.

#include "core/readers/onnx/site.h"

#include "core/readers/import/indexing.h"

#include <algorithm>
#include <array>

namespace pga::onnx {
namespace {

/// Exporters write x[i] as a Gather. With a constant index it is a slice, which needs no indirect transfer.
NodeId gather(const Site& site)
{
    const std::size_t axis = site.axis(0);
    const std::int64_t size = site.dims(0)[axis];
    if (!site.knownNumber(1))
        return site.graph.takeAlong(site.tensor(0), axis, site.tensor(1));
    const std::int64_t given = site.integer(1);
    const NodeId part = unstack(site.graph, site.tensor(0), axis, given < 0 ? given + size : given);
    Dims dims = site.graph.dimsOf(part);
    dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis), site.rank(1), 1);
    return site.graph.reshape(part, std::move(dims));
}

/// The last axis of the indices holds coordinates for the axes that follow the batch axes.
op::Indexing sliceIndexing(const Site& site)
{
    const std::int64_t batch = site.integer("batch_dims", 0);
    const Dims indices = site.dimsOfRank(1, 1);
    site.require(batch >= 0 && batch < std::ssize(indices) && batch + indices.back() <= std::ssize(site.dims(0)),
                 "the indices have more coordinates than the data has axes");
    const auto covered = static_cast<std::size_t>(batch + indices.back());
    const std::size_t outer = indices.size() - 1;
    return {axesBetween(outer, outer + site.rank(0) - covered), axesBetween(0, covered),
            axesBetween(static_cast<std::size_t>(batch), covered), outer};
}

NodeId gatherSlices(const Site& site)
{
    const op::Indexing indexing = sliceIndexing(site);
    Dims sizes = site.dims(0);
    std::fill_n(sizes.begin(), indexing.collapsedAxes.size(), 1);
    return site.graph.gather(site.tensor(0), site.tensor(1), {indexing, std::move(sizes)});
}

std::optional<Function> combinerOf(const Site& site)
{
    for (const auto& [name, combiner] : {std::pair("add", Function::Add), std::pair("mul", Function::Multiply),
                                         std::pair("max", Function::Maximum), std::pair("min", Function::Minimum)}) {
        if (site.text("reduction") == name)
            return combiner;
    }
    return std::nullopt;
}

NodeId scatterSlices(const Site& site)
{
    const NodeId updates = site.graph.convert(site.tensor(2), site.type(0));
    return site.graph.scatter(site.tensor(0), site.tensor(1), updates, {sliceIndexing(site), combinerOf(site)});
}

NodeId scatterAlongAxis(const Site& site)
{
    return scatterElements(site.graph, site.tensor(0), site.axis(0), site.tensor(1), site.tensor(2), combinerOf(site));
}

/// Inputs: a cache, its new part, and where that starts for each sequence. A write is taken not to wrap around.
NodeId updateCache(const Site& site)
{
    Composer& graph = site.graph;
    const NodeId starts = site.has(2) ? site.tensor(2) : graph.splat(0, {DType::Int32, {site.dimsOfRank(0, 2)[0]}});
    return graph.scatter(site.tensor(0), starts, site.tensor(1),
                         {{axesBetween(1, site.rank(0)), {0}, {site.axis(-2)}, 1}});
}

constexpr auto indexingImporters = std::to_array<Importer>({
    {"Gather", gather},
    {"GatherElements",
     [](const Site& site) { return gatherElements(site.graph, site.tensor(0), site.axis(0), site.tensor(1)); }},
    {"GatherND", gatherSlices},
    {"TensorScatter", updateCache},
    {"Scatter", scatterAlongAxis},
    {"ScatterElements", scatterAlongAxis},
    {"ScatterND", scatterSlices},
});

} // namespace

std::span<const Importer> indexingOperators()
{
    return indexingImporters;
}

} // namespace pga::onnx
