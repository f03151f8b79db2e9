#include "core/explore/sweep/reference.h"

#include "core/explore/threads/thread_room.h"
#include "core/passes/profile/profile.h"
#include "core/readers/bir/bir_reader.h"
#include "core/readers/bir/bir_writer.h"

#include <deque>
#include <future>

namespace pga {
namespace {

/// A task holds about twice as much as the text. Past this much in all, tasks wait their turn rather than exhaust
/// memory.
constexpr std::size_t memoryForTasks = std::size_t{8} << 30;

/// The original has a task for each of its cells. A larger grid takes turns.
constexpr std::size_t mostTasks = 64;

Cell evaluateAlone(const std::string& serialized, const BirOptions& options, const Target& target,
                   const SplitLimits& limits, Knobs knobs)
{
    const Module module = readBir(serialized, options);
    const Analysis analysis(module);
    const Splitter splitter(analysis, limits);
    const Plan plan = splitter.plan(knobs);
    Cell cell = unscoredCell(module, knobs, plan);
    cell.score = profile(*fuse(split(analysis, plan), target).analysis, target);
    return cell;
}

void sweepAlone(const Module& module, const Target& target, const SplitLimits& limits, SweepResult& result)
{
    const std::string serialized = birText(module);
    const std::size_t atOnce =
        threadsThatFit(std::clamp<std::size_t>(memoryForTasks / (2 * serialized.size()), 2, mostTasks));
    const auto evaluate = [&](Knobs knobs) {
        return evaluateAlone(serialized, {.function = module.tables->functionName}, target, limits, knobs);
    };

    std::deque<std::future<Cell>> tasks;
    CellId next(0);
    for (const CellId id : result.grid.cells()) {
        // With both policies, a task whose thread cannot start runs here when its result is asked for.
        for (; tasks.size() < atOnce && next.value < result.grid.size(); ++next.value)
            tasks.push_back(
                std::async(std::launch::async | std::launch::deferred, evaluate, result.grid.knobsOf(next)));
        result.cells[id] = tasks.front().get();
        tasks.pop_front();
        if (result.cells[id]->knobs == stockKnobs)
            result.stock = result.cells[id];
    }
    if (!result.stock)
        result.stock = evaluate(stockKnobs);
    result.baseline = profile(Analysis(module), target);
}

} // namespace

void referenceSweep(Studies studies, SweepResult& result)
{
    IdVector<PartId, SweepResult> parts(studies.size(), result);
    for (const PartId id : studies.ids())
        sweepAlone(studies[id].module(), studies[id].target(), studies[id].limits(), parts[id]);
    const auto combined = [&](const auto& cellIn) {
        IdVector<PartId, Cell> cells;
        for (const SweepResult& part : parts)
            cells.add(cellIn(part));
        return studies.combine(cells);
    };
    for (const CellId id : result.grid.cells())
        result.cells[id] = combined([&](const SweepResult& part) { return *part.cells[id]; });
    result.stock = combined([](const SweepResult& part) { return *part.stock; });
    result.baseline = combined([](const SweepResult& part) { return Cell{.score = *part.baseline}; }).score;
}

} // namespace pga
