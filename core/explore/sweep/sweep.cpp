#include "core/explore/sweep/sweep.h"

#include "core/base/support/stop.h"

#include <algorithm>
#include <bit>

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
        return std::max(fineness(grid.rowOf(cell), grid.rowCount()), fineness(grid.columnOf(cell), grid.columnCount()));
    });
    return order;
}

Query stockQueryOf(const Subject& subject, const Grid& grid)
{
    return queryAt(subject, pointOf(subject.settings.stockKnobsOn(grid)));
}

Query baselineQueryOf(const Subject& subject)
{
    return {queryAt(subject, {}).settings, Baseline()};
}

/// What a result lacks, and where each answer goes.
class Gaps {
public:
    Gaps(const Subject& subject, SweepResult& result)
        : m_result(result)
    {
        result.stockId = stockIdOf(subject, result.grid);
        std::vector<CellId> order = coarseToFine(result.grid);
        std::erase_if(order, [&](CellId id) { return result.cells[id].has_value(); });
        const auto addCells = [&](std::span<const CellId> cells) {
            for (const CellId id : cells)
                add(queryAt(subject, result.grid.pointOf(id)), id);
        };
        // The stock cell and the baseline come early, but not before there is a cell to show.
        const std::size_t first = std::min<std::size_t>(order.size(), 1);
        addCells(std::span(order).first(first));
        if (!result.stock)
            m_stock = add(stockQueryOf(subject, result.grid), {});
        if (!result.baseline)
            add(baselineQueryOf(subject), {});
        addCells(std::span(order).subspan(first));
    }

    const std::vector<Query>& queries() const { return m_queries; }
    /// Not valid for the stock cell and the baseline.
    CellId cellOf(std::size_t query) const { return m_cells[query]; }

    void fill(std::size_t query, const Cell& cell, const SweepListener& listener = {})
    {
        if (const CellId id = m_cells[query]; id.valid()) {
            m_result.cells[id] = cell;
            if (listener.cellScored)
                listener.cellScored(id, cell);
        } else if (query != m_stock) {
            m_result.baseline = cell.score;
            if (listener.baselineScored)
                listener.baselineScored(cell.score);
        } else {
            m_result.stock = cell;
            if (listener.stockScored)
                listener.stockScored(cell);
        }
    }

private:
    std::size_t add(Query query, CellId id)
    {
        m_queries.push_back(std::move(query));
        m_cells.push_back(id);
        return m_queries.size() - 1;
    }

    SweepResult& m_result;
    std::vector<Query> m_queries;
    std::vector<CellId> m_cells;
    std::optional<std::size_t> m_stock;
};

} // namespace

void sweep(const Subject& subject, SweepResult& result, Executor& executor, const SweepListener& listener,
           const std::stop_token& stop)
{
    Gaps gaps(subject, result);
    const auto started = [&](std::size_t query) {
        if (gaps.cellOf(query).valid() && listener.cellStarted)
            listener.cellStarted(gaps.cellOf(query));
    };
    const auto scored = [&](std::size_t query, const Cell& cell) { gaps.fill(query, cell, listener); };
    try {
        evaluate(*subject.evaluator, gaps.queries(), executor, {started, scored}, stop);
    } catch (const Stopped&) {
        return; // The result has all that was finished.
    }
}

SweepResult sweepOf(const Subject& subject, Executor& executor, const SweepListener& listener,
                    const std::stop_token& stop)
{
    SweepResult result(withGridNarrowed(subject.settings).grid, subject.settings.goal);
    sweep(subject, result, executor, listener, stop);
    throwIfStopped(stop);
    return result;
}

CellId stockIdOf(const Subject& subject, const Grid& grid)
{
    if (grid.isOfKnobs())
        return grid.cellWith(pointOf(stockKnobs));
    const auto identityOf = [&](const Query& query) {
        return std::pair(query.splitting, subject.evaluator->identityOf(query.settings, Stage::Schedule));
    };
    const auto stock = identityOf(stockQueryOf(subject, grid));
    for (const CellId id : grid.cells()) {
        if (identityOf(queryAt(subject, grid.pointOf(id))) == stock)
            return id;
    }
    return {};
}

SweepResult knownResultOf(const Subject& subject, const Grid& grid, Goal goal)
{
    SweepResult result(grid, goal);
    Gaps gaps(subject, result);
    const std::vector<std::optional<Cell>> known = knownCellsOf(*subject.evaluator, gaps.queries());
    for (std::size_t query = 0; query < known.size(); ++query) {
        if (known[query])
            gaps.fill(query, *known[query]);
    }
    return result;
}

Score baselineOf(const Subject& subject, Executor& executor, const std::stop_token& stop)
{
    return cellsOf(*subject.evaluator, {baselineQueryOf(subject)}, executor, stop).front().score;
}

} // namespace pga
