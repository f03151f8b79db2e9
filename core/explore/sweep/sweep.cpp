#include "core/explore/sweep/sweep.h"

#include "core/base/support/stop.h"

#include <bit>
#include <map>
#include <mutex>

namespace pga {
namespace {

/// A cell of the grid, or with no valid id the stock cell.
struct Request {
    CellId id;
    Cell cell;
};

/// Corners first, then ever finer, so that the picture forms early.
std::vector<CellId> coarseToFine(const Grid& grid)
{
    const auto fineness = [](std::size_t index, std::size_t count) {
        return index + 1 == count ? -64 : -std::countr_zero(index);
    };
    std::vector<CellId> order;
    for (const CellId cell : grid.cells())
        order.push_back(cell);
    std::ranges::stable_sort(order, {}, [&](CellId cell) {
        return std::max(fineness(grid.levelIndexOf(cell), grid.levels.size()),
                        fineness(grid.thresholdIndexOf(cell), grid.thresholds.size()));
    });
    return order;
}

/// Scores each distinct plan once. A task whose plan is under way leaves its cell to the task that has it.
class Sweeper {
public:
    Sweeper(const Study& study, SweepResult& result, const SweepListener& listener)
        : m_study(study)
        , m_result(result)
        , m_listener(listener)

    {
        for (const std::optional<Cell>& cell : result.cells) {
            if (cell)
                m_plans[cell->plan].score = cell->score;
        }
    }

    void run(Executor& executor, const std::stop_token& stop)
    {
        using Token = const std::stop_token&;
        std::vector<std::function<void(Token)>> tasks;
        for (const CellId id : coarseToFine(m_result.grid)) {
            if (!m_result.cells[id])
                tasks.emplace_back([this, id](Token halt) { scoreCell(id, m_result.grid.knobsOf(id), halt); });
        }
        // These two come early, but not before there is a cell to show.
        const auto second = [&] { return tasks.begin() + (tasks.empty() ? 0 : 1); };
        if (!m_result.baseline)
            tasks.emplace(second(), [this](Token halt) { scoreBaseline(halt); });
        if (!m_result.stock)
            tasks.emplace(second(), [this](Token halt) { scoreCell({}, stockKnobs, halt); });
        executor.forEach(tasks.size(), [&](std::size_t index, Token halt) { tasks[index](halt); }, stop);
    }

private:
    struct PlanState {
        std::optional<Score> score;
        std::vector<Request> waiting;
    };

    void scoreBaseline(const std::stop_token& stop)
    {
        const Score score = m_study.baseline(stop);
        const std::scoped_lock lock(m_mutex);
        m_result.baseline = score;
        if (m_listener.baselineScored)
            m_listener.baselineScored(score);
    }

    void scoreCell(CellId id, Knobs knobs, const std::stop_token& stop)
    {
        if (id.valid() && m_listener.cellStarted) {
            const std::scoped_lock lock(m_mutex);
            m_listener.cellStarted(id);
        }
        const Plan decisions = m_study.splitter().plan(knobs, stop);
        const Cell cell = unscoredCell(m_study.module(), knobs, decisions);

        std::unique_lock lock(m_mutex);
        const auto [entry, isNew] = m_plans.try_emplace(cell.plan);
        PlanState& plan = entry->second;
        plan.waiting.push_back({id, cell});
        if (isNew) {
            lock.unlock();
            const Score score = m_study.score(decisions, stop);
            lock.lock();
            plan.score = score;
        }
        if (!plan.score)
            return;
        for (Request& request : std::exchange(plan.waiting, {})) {
            request.cell.score = *plan.score;
            publish(request);
        }
    }

    void publish(const Request& request)
    {
        (request.id.valid() ? m_result.cells[request.id] : m_result.stock) = request.cell;
        if (request.id.valid() && m_listener.cellScored)
            m_listener.cellScored(request.id, request.cell);
        if (!request.id.valid() && m_listener.stockScored)
            m_listener.stockScored(request.cell);
    }

    const Study& m_study;
    SweepResult& m_result;
    const SweepListener& m_listener;
    std::mutex m_mutex; // Guards the result, the listener and what follows.
    std::map<PlanKey, PlanState> m_plans;
};

} // namespace

void sweep(const Study& study, SweepResult& result, Executor& executor, const SweepListener& listener,
           const std::stop_token& stop)
{
    try {
        Sweeper(study, result, listener).run(executor, stop);
    } catch (const Stopped&) {
        return; // The result has all that was finished.
    }
}

} // namespace pga
