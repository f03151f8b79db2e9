#include "core/frontend/lower/lower.h"

#include "core/base/cost/peak_rates.h"
#include "core/frontend/lower/emit_plan.h"
#include "core/frontend/lower/outliner.h"
#include "core/frontend/simplify/simplify.h"

#include <fmt/core.h>

namespace pga {
namespace {

using namespace lowering;

/// For each operator, the multiply-accumulates that some output needs, counted by their macWeightOf.
IdVector<SourceId, std::int64_t> weightedMacsOf(const Graph& graph, const Target& target)
{
    const IdVector<NodeId, bool> live = findLive(graph);
    IdVector<SourceId, std::int64_t> weighted(graph.sources.size());
    for (const NodeId id : graph.nodes.ids()) {
        if (const std::int64_t macs = live[id] ? macsOf(graph, graph[id]) : 0; macs > 0) {
            const std::int64_t each = macWeightOf(graph.operandShape(graph[id], 0).dtype, target);
            weighted[graph[id].source] = saturatingSum(weighted[graph[id].source], saturatingProduct(macs, each));
        }
    }
    return weighted;
}

/// A graph with every choice made, ready to be counted or built.
class Lowering {
public:
    Lowering(const Graph& graph, const Target& target, const std::stop_token& stop)
        : Lowering(target, recognizeOperators(graph, stop), stop)
    {
    }

    /// Goes through the motions of emitting, and makes nothing. Says where the count passes `limit`.
    std::optional<LimitPassed> findOverflow(std::size_t limit)
    {
        Emitter counter(m_graph, m_target, Emitter::Mode::Count, limit, m_stop);
        try {
            emitPlan(m_tiled, counter, m_router);
        } catch (const LimitPassed& overflow) {
            return overflow;
        }
        return std::nullopt;
    }

    /// Counting takes a third as long as building, and is wasted where the prices say that there is ample room.
    bool mayPass(std::size_t limit) const
    {
        std::int64_t estimate = 0;
        for (const std::vector<TiledLayer>& parts : m_tiled.layers) {
            for (const TiledLayer& part : parts)
                estimate = saturatingSum(estimate, part.estimate.instructions);
        }
        return std::cmp_greater(estimate, limit / 2);
    }

    /// Throws LimitPassed.
    Module build(std::size_t limit, const Graph& model)
    {
        Emitter emitter(m_graph, m_target, Emitter::Mode::Build, limit, m_stop);
        outlineOperators(model, m_graph, emitPlan(m_tiled, emitter, m_router), emitter.builder());
        ModuleTables& tables = emitter.builder().tables();
        std::int64_t weightedMacs = 0;
        for (const SourceId id : m_weightedMacs.ids()) {
            tables.outlines[ModelOperatorId(id.value)].peakMacTime = timeToMultiply(m_weightedMacs[id], m_target);
            weightedMacs = saturatingSum(weightedMacs, m_weightedMacs[id]);
        }
        tables.modelMacs = macsOf(model);
        tables.peakMacTime = timeToMultiply(weightedMacs, m_target);
        return std::move(emitter).finish();
    }

private:
    Lowering(const Target& target, const Graph& recognized, const std::stop_token& stop)
        : m_target(target)
        , m_stop(stop)
        , m_weightedMacs(weightedMacsOf(recognized, target))
        , m_graph(decomposeOperators(recognized, stop))
        , m_router(target)
        , m_tiled(tilePlan(planLayers(m_graph, stop), target, m_router, stop))
    {
    }

    const Target& m_target;
    std::stop_token m_stop;
    IdVector<SourceId, std::int64_t> m_weightedMacs;
    Graph m_graph;
    Router m_router;
    TiledPlan m_tiled;
};

/// A graph that is itself a range of a model has inputs and views of earlier operators, which must not be offered.
OperatorRange workingRangeOf(const Graph& graph)
{
    OperatorRange range{graph.sources.size(), 0};
    for (const Node& node : graph.nodes) {
        if (!node.operands.empty() && !isView(node))
            range.first = std::min<std::size_t>(range.first, node.source.value);
        range.last = std::max<std::size_t>(range.last, node.source.value);
    }
    return range;
}

/// The first range of operators, if a few tries find one, that computes something within `limit` instructions.
/// The whole graph is known to pass the limit.
std::optional<OperatorRange> findFittingRange(const Graph& graph, const Target& target, std::size_t limit,
                                              const std::stop_token& stop)
{
    const OperatorRange whole = workingRangeOf(graph);
    if (whole.first == whole.last)
        return std::nullopt;
    OperatorRange range = whole;
    for (int attempt = 0; attempt < 16; ++attempt) {
        if (!computesSomething(graph, range)) {
            range = {range.last + 2, whole.last}; // What came next is too large on its own.
            continue;
        }
        const Graph part = takeOperators(graph, range);
        const std::optional<LimitPassed> overflow = Lowering(part, target, stop).findOverflow(limit);
        if (!overflow)
            return range;
        // A cut adds outputs, so each try stops a little further short.
        const std::size_t reached = std::clamp<std::size_t>(overflow->source.value, range.first, range.last);
        if (reached == range.first)
            range = {range.first + 1, whole.last};
        else
            range.last = reached - 1 - (reached - 1 - range.first) * static_cast<std::size_t>(attempt) / 32;
    }
    return std::nullopt;
}

[[noreturn]] void refuse(const Graph& graph, const Target& target, const LimitPassed& overflow, std::size_t limit,
                         const std::stop_token& stop)
{
    // A tenth of the limit is quick to find, and quick to sweep.
    std::optional<OperatorRange> range = findFittingRange(graph, target, limit / 10, stop);
    if (!range)
        range = findFittingRange(graph, target, limit, stop);
    const std::string place =
        fmt::format("operator {} (number {})", graph.sources[overflow.source].name, overflow.source.value);
    std::string cause = overflow.neededAlone > 0
        ? fmt::format("it alone needs at least {} instructions, and the limit is {}", overflow.neededAlone, limit)
        : fmt::format("lowering passes the limit of {} instructions here", limit);
    if (range) {
        cause += fmt::format("; take a range of the model's {} operators with --ops FIRST:LAST, such as --ops {}:{}",
                             graph.sources.size(), range->first, range->last);
    } else {
        cause += "; export the model with smaller shapes";
    }
    throw TooManyInstructions(Error(ErrorKind::TooLarge, place, cause), range);
}

} // namespace

Module lower(const Graph& graph, const Target& target, const LowerOptions& options, const std::stop_token& stop)
{
    Lowering lowering(graph, target, stop);
    const std::size_t limit = options.maxInstructions;
    if (const std::optional<LimitPassed> overflow =
            lowering.mayPass(limit) ? lowering.findOverflow(limit) : std::nullopt)
        refuse(graph, target, *overflow, limit, stop);
    try {
        return lowering.build(limit, graph);
    } catch (const LimitPassed& overflow) {
        refuse(graph, target, overflow, limit, stop);
    }
}

} // namespace pga
