#include "core/explore/sweep/reference.h"

#include "core/frontend/bir/bir_reader.h"
#include "core/frontend/bir/bir_writer.h"
#include "core/passes/profile/profile.h"

#include <condition_variable>
#include <future>

namespace pga {
namespace {

/// A task holds about twice as much as the text. Past this much in all, tasks wait their turn rather than exhaust
/// memory.
constexpr std::size_t memoryForTasks = std::size_t{8} << 30;

/// A lock that several can hold. std::counting_semaphore can miss a wake-up (GCC bug 104928).
class Turns {
public:
    explicit Turns(std::size_t count)
        : m_free(count)
    {
    }

    void lock()
    {
        std::unique_lock guard(m_mutex);
        m_freed.wait(guard, [this] { return m_free > 0; });
        --m_free;
    }

    void unlock()
    {
        const std::scoped_lock guard(m_mutex);
        ++m_free;
        m_freed.notify_one();
    }

private:
    std::size_t m_free;
    std::mutex m_mutex;
    std::condition_variable m_freed;
};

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

} // namespace

void referenceSweep(const Module& module, const Target& target, const SplitLimits& limits, SweepResult& result)
{
    const std::string serialized = birText(module);
    const std::size_t atOnce = std::clamp<std::size_t>(memoryForTasks / (2 * serialized.size()), 2, 4096);
    Turns turns(atOnce);
    const auto evaluate = [&](Knobs knobs) {
        const std::scoped_lock turn(turns);
        return evaluateAlone(serialized, {.function = module.tables->functionName}, target, limits, knobs);
    };

    IdVector<CellId, std::future<Cell>> tasks;
    for (const CellId id : result.grid.cells())
        tasks.add(std::async(std::launch::async, evaluate, result.grid.knobsOf(id)));
    for (const CellId id : result.grid.cells()) {
        result.cells[id] = tasks[id].get();
        if (result.cells[id]->knobs == stockKnobs)
            result.stock = result.cells[id];
    }
    if (!result.stock)
        result.stock = evaluate(stockKnobs);
    result.baseline = profile(Analysis(module), target);
}

} // namespace pga
