#include "core/lower/tile/lower.h"

#include "core/graph/ir/roles.h"
#include "core/graph/simplify/decompose.h"
#include "core/lower/tile/emit_plan.h"
#include "core/lower/tile/outliner.h"
#include "core/machine/cost/peak_rates.h"

#include <fmt/format.h>

namespace pga {
namespace {

using namespace lowering;

/// For each operator, its multiply-accumulates, counted by their macWeightOf.
IdVector<SourceId, std::int64_t> weightedMacsOf(const Graph& graph, const Target& target)
{
    IdVector<SourceId, std::int64_t> weighted(graph.sources.size());
    for (const NodeId id : graph.nodes.ids()) {
        if (const std::int64_t macs = macsOf(graph, graph[id]); macs > 0) {
            const std::int64_t each = macWeightOf(productTypeOf(graph, graph[id]), target);
            weighted[graph[id].source] = saturatingSum(weighted[graph[id].source], saturatingProduct(macs, each));
        }
    }
    return weighted;
}

LoweringEstimate totalOf(const TiledPlan& tiled)
{
    LoweringEstimate total;
    for (const auto& [price, steps, time] : tiled.estimates) {
        total.instructions = saturatingSum(total.instructions, price.instructions());
        total.time = Cycles(saturatingSum(total.time.value, time.value));
        total.baselineTime = Cycles(saturatingSum(total.baselineTime.value, price.baselineTime(steps).value));
        total.largestTile = std::max(total.largestTile, price.largestTile());
    }
    return total;
}

/// A graph with every choice made, ready to be counted or built.
class Lowering {
public:
    Lowering(const Graph& graph, const Target& target, const std::stop_token& stop)
        : m_target(target)
        , m_stop(stop)
        , m_weightedMacs(weightedMacsOf(graph, target))
        , m_graph(decomposedFor(graph, target, stop))
        , m_router(target)
        , m_tiled(tilePlan(planLayers(m_graph, stop), target, m_router, stop))
    {
    }

    /// Goes through the motions of emitting, and makes nothing. Says where the count passes `limit`.
    std::optional<LimitPassed> findOverflow(std::size_t limit)
    {
        Emitter counter(m_graph, m_target, Emitter::Mode::Count, limit, m_stop);
        try {
            emitPlan(m_tiled, sections(), counter, m_router);
        } catch (const LimitPassed& overflow) {
            return overflow;
        }
        return std::nullopt;
    }

    LoweringEstimate estimate() const
    {
        LoweringEstimate total = totalOf(m_tiled);
        // The tiles that make and use a value need room too.
        const std::int64_t room = m_target.sbufBytes.value * partitionCount / 3;
        for (const NodeId id : m_graph.nodes.ids()) {
            const Buffer& buffer = m_tiled.plan.buffers[id];
            if (const std::int64_t excess = bytesOf(m_graph[id].shape).value - room;
                excess > 0 && !buffer.writers.empty() && !buffer.readers.empty())
                total.crowdedBytes = Bytes(saturatingSum(total.crowdedBytes.value, excess));
        }
        return total;
    }

    /// Throws LimitPassed.
    Module build(const LowerOptions& options, const Graph& model)
    {
        Emitter emitter(m_graph, m_target, Emitter::Mode::Build, options.maxInstructions, m_stop);
        outlineOperators(model, m_graph, emitPlan(m_tiled, sections(), emitter, m_router), emitter.builder());
        ModuleTables& tables = emitter.builder().tables();
        std::int64_t weightedMacs = 0;
        for (const SourceId id : m_weightedMacs.ids()) {
            tables.outlines[ModelOperatorId(id.value)].peakMacTime = timeToMultiply(m_weightedMacs[id], m_target);
            weightedMacs = saturatingSum(weightedMacs, m_weightedMacs[id]);
        }
        tables.items = options.items;
        tables.modelMacs = macsOf(model);
        tables.peakMacTime = timeToMultiply(weightedMacs, m_target);
        return std::move(emitter).finish();
    }

private:
    std::vector<SectionStart> sections() const
    {
        return sectionsFrom(sectionCutsOf(m_tiled, m_target), m_tiled, m_target);
    }

    const Target& m_target;
    std::stop_token m_stop;
    IdVector<SourceId, std::int64_t> m_weightedMacs;
    Graph m_graph;
    Router m_router;
    TiledPlan m_tiled;
};

[[noreturn]] void refuse(const Graph& graph, const LimitPassed& overflow, std::size_t limit)
{
    const std::string place =
        fmt::format("operator {} (number {})", graph.sources[overflow.source].name, overflow.source.value);
    const std::string cause = overflow.neededAlone > 0
        ? fmt::format("it alone needs at least {} instructions, and the limit is {}", overflow.neededAlone, limit)
        : fmt::format("lowering passes the limit of {} instructions here", limit);
    throw TooManyInstructions(ErrorKind::TooLarge, place, cause);
}

} // namespace

Module lower(const Graph& graph, const Target& target, const LowerOptions& options, const std::stop_token& stop)
{
    Lowering lowering(graph, target, stop);
    const std::size_t limit = options.maxInstructions;
    // Counting takes a third as long as building, and is wasted where the prices say that there is room.
    const bool mayPass = std::cmp_greater(lowering.estimate().instructions, limit);
    if (const std::optional<LimitPassed> overflow = mayPass ? lowering.findOverflow(limit) : std::nullopt)
        refuse(graph, *overflow, limit);
    try {
        return lowering.build(options, graph);
    } catch (const LimitPassed& overflow) {
        refuse(graph, overflow, limit);
    }
}

Graph decomposedFor(const Graph& graph, const Target& target, const std::stop_token& stop)
{
    std::optional<Router> router;
    const auto priceOf = [&](const Graph& trial) {
        const TiledPlan tiled =
            tilePlan(planLayers(trial, stop), target, router ? *router : router.emplace(target), stop);
        // The few layers of one operator are mostly unlike, such as a copy and a matmul, and so overlap well.
        Estimate all;
        for (const Estimate& layer : tiled.estimates)
            all.overlapWith(layer);
        return all.time;
    };
    return decomposeOperators(graph, priceOf, stop);
}

LoweringEstimate estimateLowering(const Graph& graph, const Target& target, const std::stop_token& stop)
{
    return Lowering(graph, target, stop).estimate();
}

} // namespace pga
