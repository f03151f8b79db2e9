#include "core/frontend/lower/lower.h"

#include "core/frontend/lower/emit_plan.h"

#include <fmt/core.h>

namespace pga {
namespace {

using namespace lowering;

LayerPlan planOf(const Graph& graph, const std::stop_token& stop)
{
    LayerPlan plan = planLayers(graph, stop);
    chooseLayouts(plan, stop);
    return plan;
}

/// Goes through the motions of emitting, and makes nothing. Says where the count passes `limit`.
std::optional<LimitPassed> findOverflow(const LayerPlan& plan, std::size_t limit, const std::stop_token& stop)
{
    Emitter counter(plan.graph, Emitter::Mode::Count, limit, stop);
    try {
        emitPlan(plan, counter);
    } catch (const LimitPassed& overflow) {
        return overflow;
    }
    return std::nullopt;
}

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
std::optional<OperatorRange> findFittingRange(const Graph& graph, std::size_t limit, const std::stop_token& stop)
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
        const std::optional<LimitPassed> overflow = findOverflow(planOf(part, stop), limit, stop);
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

[[noreturn]] void refuse(const Graph& graph, const LimitPassed& overflow, std::size_t limit,
                         const std::stop_token& stop)
{
    // A tenth of the limit is quick to find, and quick to sweep.
    std::optional<OperatorRange> range = findFittingRange(graph, limit / 10, stop);
    if (!range)
        range = findFittingRange(graph, limit, stop);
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

Module lower(const Graph& graph, const LowerOptions& options, const std::stop_token& stop)
{
    const LayerPlan plan = planOf(graph, stop);
    if (const std::optional<LimitPassed> overflow = findOverflow(plan, options.maxInstructions, stop))
        refuse(graph, *overflow, options.maxInstructions, stop);

    Emitter emitter(graph, Emitter::Mode::Build, options.maxInstructions, stop);
    emitPlan(plan, emitter);
    emitter.tables().modelMacs = macsOf(graph);
    return std::move(emitter).finish();
}

} // namespace pga
