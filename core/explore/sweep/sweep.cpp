#include "core/explore/sweep/sweep.h"

#include "core/base/support/stop.h"

#include <bit>
#include <map>
#include <mutex>

namespace pga {
namespace {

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

/// Scores each distinct plan of each study once. A task whose plan is under way leaves its cell to the task that has
/// it.
class Sweeper {
public:
    Sweeper(Studies studies, SweepResult& result, const SweepListener& listener)
        : m_studies(studies)
        , m_result(result)
        , m_listener(listener)
    {
        for (const std::optional<Cell>& cell : result.cells) {
            if (cell && studies.isUncut())
                m_plans[{PartId(0), cell->plan}].score = cell->score;
        }
        for (const CellId id : coarseToFine(result.grid)) {
            if (!result.cells[id])
                m_requests.push_back({id, result.grid.knobsOf(id)});
        }
        // These two come early, but not before there is a cell to show.
        const auto second = [&] { return m_requests.begin() + (m_requests.empty() ? 0 : 1); };
        if (!result.baseline)
            m_requests.emplace(second());
        if (!result.stock)
            m_requests.insert(second(), {.knobs = stockKnobs});
    }

    void run(Executor& executor, const std::stop_token& stop)
    {
        const std::size_t parts = m_studies.size();
        const auto task = [&](std::size_t index, const std::stop_token& halt) {
            score(m_requests[index / parts], PartId(index % parts), halt);
        };
        try {
            executor.forEach(m_requests.size() * parts, task, stop);
        } catch (const Stopped&) {
            return; // The result has all that was finished.
        }
    }

private:
    /// A cell of the grid; with no valid id the stock cell, or with no knobs either the baseline.
    struct Request {
        CellId id{};
        std::optional<Knobs> knobs{};
        IdVector<PartId, Cell> parts{};
        std::size_t scoredParts = 0;
    };

    struct PlanState {
        std::optional<Score> score;
        std::vector<std::pair<Request*, Cell>> waiting;
    };

    void score(Request& request, PartId part, const std::stop_token& stop)
    {
        const Study& study = m_studies[part];
        if (!request.knobs) {
            const Cell baseline{.score = study.baseline(stop)};
            const std::scoped_lock lock(m_mutex);
            settle(request, part, baseline);
            return;
        }
        if (request.id.valid() && part == PartId(0) && m_listener.cellStarted) {
            const std::scoped_lock lock(m_mutex);
            m_listener.cellStarted(request.id);
        }
        const Plan decisions = study.splitter().plan(*request.knobs, stop);
        const Cell unscored = unscoredCell(study.module(), *request.knobs, decisions);

        std::unique_lock lock(m_mutex);
        const auto [entry, isNew] = m_plans.try_emplace({part, unscored.plan});
        PlanState& plan = entry->second;
        plan.waiting.emplace_back(&request, unscored);
        if (isNew) {
            lock.unlock();
            const Score score = study.score(decisions, stop);
            lock.lock();
            plan.score = score;
        }
        if (!plan.score)
            return;
        for (auto& [waiter, cell] : std::exchange(plan.waiting, {})) {
            cell.score = *plan.score;
            settle(*waiter, part, cell);
        }
    }

    void settle(Request& request, PartId part, const Cell& cell)
    {
        request.parts.resize(m_studies.size());
        request.parts[part] = cell;
        if (++request.scoredParts == m_studies.size())
            publish(request, m_studies.combine(std::exchange(request.parts, {})));
    }

    void publish(const Request& request, const Cell& cell)
    {
        if (!request.knobs) {
            m_result.baseline = cell.score;
            if (m_listener.baselineScored)
                m_listener.baselineScored(cell.score);
        } else if (!request.id.valid()) {
            m_result.stock = cell;
            if (m_listener.stockScored)
                m_listener.stockScored(cell);
        } else {
            m_result.cells[request.id] = cell;
            if (m_listener.cellScored)
                m_listener.cellScored(request.id, cell);
        }
    }

    Studies m_studies;
    SweepResult& m_result;
    const SweepListener& m_listener;
    std::mutex m_mutex; // Guards the result, the listener, the requests' parts and the plans.
    std::vector<Request> m_requests;
    std::map<std::pair<PartId, PlanKey>, PlanState> m_plans;
};

} // namespace

void sweep(Studies studies, SweepResult& result, Executor& executor, const SweepListener& listener,
           const std::stop_token& stop)
{
    Sweeper(studies, result, listener).run(executor, stop);
}

Score baselineOf(Studies studies, Executor& executor, const std::stop_token& stop)
{
    IdVector<PartId, Cell> parts(studies.size());
    const auto task = [&](std::size_t index, const std::stop_token& halt) {
        parts[PartId(index)].score = studies[PartId(index)].baseline(halt);
    };
    executor.forEach(parts.size(), task, stop);
    return studies.combine(parts).score;
}

} // namespace pga
