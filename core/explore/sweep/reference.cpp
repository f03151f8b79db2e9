#include "core/explore/sweep/reference.h"

#include "core/explore/sweep/sweep.h"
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
                   const SplitLimits& limits, const Splitting& splitting)
{
    const Module module = readBir(serialized, options);
    const Analysis analysis(module);
    if (isBaseline(splitting))
        return {.score = profile(analysis, target)};
    const auto knobs = std::get<Knobs>(splitting);
    const Splitter splitter(analysis, limits);
    const Plan plan = splitter.plan(knobs);
    Cell cell = unscoredCell(module, knobs, plan);
    cell.score = profile(*fuse(split(analysis, plan), target).analysis, target);
    return cell;
}

std::vector<Cell> sweepAlone(const Study& study, const std::vector<Splitting>& splittings)
{
    const std::string serialized = birText(study.module());
    const std::size_t atOnce =
        threadsThatFit(std::clamp<std::size_t>(memoryForTasks / (2 * serialized.size()), 2, mostTasks));
    const auto evaluate = [&](const Splitting& splitting) {
        // BIR has no way to say that a kernel gave no instructions.
        if (!study.module().tables->fault.empty())
            return isBaseline(splitting) ? Cell{.score = study.baseline()} : study.evaluate(std::get<Knobs>(splitting));
        return evaluateAlone(serialized, {.function = study.module().tables->functionName}, study.target(),
                             study.limits(), splitting);
    };
    std::deque<std::future<Cell>> tasks;
    std::vector<Cell> cells;
    for (auto next = splittings.begin(); cells.size() < splittings.size(); tasks.pop_front()) {
        // With both policies, a task whose thread cannot start runs here when its result is asked for.
        for (; tasks.size() < atOnce && next != splittings.end(); ++next)
            tasks.push_back(std::async(std::launch::async | std::launch::deferred, evaluate, *next));
        cells.push_back(tasks.front().get());
    }
    return cells;
}

std::vector<Cell> sweepParts(const Subject& subject, const std::vector<Splitting>& splittings)
{
    std::vector<IdVector<PartId, Cell>> parts(splittings.size());
    for (const Study& study : subject.studies) {
        const std::vector<Cell> cells = sweepAlone(study, splittings);
        for (std::size_t index = 0; index < cells.size(); ++index)
            parts[index].add(cells[index]);
    }
    const auto overview = std::make_shared<const Overview>(subject.overview);
    std::vector<Cell> cells;
    cells.reserve(parts.size());
    for (const IdVector<PartId, Cell>& ofSplitting : parts)
        cells.emplace_back(subject.combine(ofSplitting)).overview = overview;
    return cells;
}

Cell cellAlone(const Subject& subject, const Point& point)
{
    const Splitting splitting = queryAt(subject, point).splitting;
    try {
        return sweepParts(subjectAt(subject, point), {splitting}).front();
    } catch (const Error& error) {
        return failedCell(splitting, error);
    }
}

} // namespace

void referenceSweep(const Subject& subject, SweepResult& result)
{
    const Grid& grid = result.grid;
    std::vector<Splitting> splittings;
    for (const CellId id : grid.cells()) {
        if (grid.changesOnlyKnobs())
            splittings.push_back(queryAt(subject, grid.pointOf(id)).splitting);
    }
    result.stockId = stockIdOf(subject, grid);
    const bool holdsStock = grid.changesOnlyKnobs() && result.stockId.valid();
    if (!holdsStock)
        splittings.push_back(splittingOf(subject.settings.stockKnobsOn(grid)));
    splittings.emplace_back(Baseline());

    const std::vector<Cell> cells = sweepParts(subject, splittings);
    for (const CellId id : grid.cells())
        result.cells[id] = grid.changesOnlyKnobs() ? cells[id.value] : cellAlone(subject, grid.pointOf(id));
    result.stock = holdsStock ? result.cells[result.stockId] : cells[cells.size() - 2];
    result.baseline = cells.back().score;
}

} // namespace pga
