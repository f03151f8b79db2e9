#include "ui/heatmap/heatmap.h"

#include "core/base/support/enum_names.h"
#include "core/explore/sensitivity/sensitivity.h"
#include "ui/text.h"

#include <QStringList>

#include <algorithm>
#include <array>
#include <cmath>

namespace pga {
namespace {

double valueOf(Measure measure, const Cell& cell)
{
    switch (measure) {
    case Measure::Memeff:
        return cell.score.memeff();
    case Measure::CycleCount:
        return static_cast<double>(cell.score.cycles.value);
    case Measure::HbmBytes:
        return static_cast<double>(cell.score.hbmBytes.value);
    case Measure::SpillBytes:
        return static_cast<double>(cell.score.spillBytes.value);
    case Measure::PeakSbuf:
        return static_cast<double>(cell.score.peakSbuf.value);
    case Measure::Pieces:
        return static_cast<double>(cell.pieces);
    case Measure::Spread:
    case Measure::Wins:
        break;
    }
    return 0;
}

/// Enough for four significant digits in the largest value, which is what fits a cell.
int decimalsFor(double highest)
{
    int decimals = 3;
    for (double limit = 10; decimals > 0 && highest >= limit; limit *= 10)
        --decimals;
    return decimals;
}

/// Chooses one unit for the whole map, so that its cells can be compared digit by digit.
void chooseUnit(Heatmap& map, Measure measure)
{
    using Units = std::array<std::string_view, 5>;
    constexpr Units byteUnits{"bytes", "KiB", "MiB", "GiB", "TiB"};
    constexpr Units countUnits{"", "thousands", "millions", "billions", "trillions"};
    const bool isCount = measure == Measure::CycleCount || measure == Measure::Pieces;
    const double step = isCount ? 1000 : 1024;
    const double highest = map.range().value_or(ValueRange{}).highest;

    std::size_t power = 0;
    double divisor = 1;
    for (; highest / divisor >= (power == 0 ? 10000 : step) && power + 1 < byteUnits.size(); ++power)
        divisor *= step;
    for (HeatCell& cell : map.cells)
        cell.value /= divisor;

    map.decimals = power == 0 ? 0 : decimalsFor(highest / divisor);
    const QString unit = toQString((isCount ? countUnits : byteUnits)[power]);
    if (!unit.isEmpty())
        map.label += u" (%1%2)"_s.arg(unit, measure == Measure::PeakSbuf ? u" per partition"_s : QString());
}

Heatmap rawHeatmapOf(const SweepResult& result, Measure measure)
{
    Heatmap map{.grid = result.grid, .label = nameOf(measure), .higherIsBetter = measure == Measure::Memeff};
    map.cells.resize(result.grid.size());
    for (const CellId id : result.grid.cells()) {
        HeatCell& shown = map.cells[id];
        shown.isStock = result.grid.knobsOf(id) == stockKnobs;
        if (const std::optional<Cell>& cell = result.cells[id]) {
            shown.state = cell->score.feasible() ? CellState::Scored : CellState::Infeasible;
            shown.value = valueOf(measure, *cell);
            shown.plan = cell->plan;
        }
    }
    if (const CellId winner = winnerOf(result); winner.valid())
        map.cells[winner].isWinner = true;
    for (const CellId tie : nearTiesOf(result))
        map.cells[tie].isNearTie = true;
    return map;
}

/// `referenceOf` gives the cell that a grid's cell is set against, or null.
template <typename ReferenceOf>
Heatmap dividedHeatmapOf(const SweepResult& result, Measure measure, const QString& referenceName,
                         const ReferenceOf& referenceOf)
{
    Heatmap map = rawHeatmapOf(result, measure);
    for (const CellId id : result.grid.cells()) {
        HeatCell& cell = map.cells[id];
        if (cell.state != CellState::Scored)
            continue;
        const Cell* reference = referenceOf(id);
        const double divisor = reference && reference->score.feasible() ? valueOf(measure, *reference) : -1;
        if (divisor > 0)
            cell.value /= divisor;
        else if (divisor == cell.value)
            cell.value = 1;
        else
            cell.state = CellState::Incomparable;
    }
    map.isRatio = true;
    map.label += u" ÷ "_s + referenceName;
    map.decimals = decimalsFor(map.range().value_or(ValueRange{}).highest);
    return map;
}

} // namespace

QString nameOf(Measure measure)
{
    constexpr auto names = enumNames<Measure>("memeff", "cycles", "HBM traffic", "spill traffic", "peak SBUF", "pieces",
                                              "schedule spread", "schedule wins");
    return toQString(names[measure]);
}

std::optional<ValueRange> Heatmap::range() const
{
    std::optional<ValueRange> found;
    for (const HeatCell& cell : cells) {
        if (cell.state != CellState::Scored)
            continue;
        const ValueRange soFar = found.value_or(ValueRange{cell.value, cell.value});
        found = {std::min(soFar.lowest, cell.value), std::max(soFar.highest, cell.value)};
    }
    return found;
}

QString Heatmap::textOf(CellId cell) const
{
    switch (cells[cell].state) {
    case CellState::Scored:
        return QString::number(cells[cell].value, 'f', decimals);
    case CellState::Infeasible:
        return u"−1"_s;
    case CellState::Incomparable:
        return u"n/a"_s;
    case CellState::Pending:
    case CellState::Running:
        break;
    }
    return {};
}

QString Heatmap::hint() const
{
    if (!note.isEmpty())
        return note;
    const std::optional<ValueRange> values = range();
    const bool allScored = std::ranges::all_of(cells, [](const HeatCell& c) { return c.state == CellState::Scored; });
    if (values && allScored && cells.size() > 1 && values->lowest == values->highest)
        return u"the same in every cell"_s;
    return higherIsBetter ? u"higher is better"_s : u"lower is better"_s;
}

Heatmap heatmapOf(const SweepResult& result, Measure measure)
{
    Heatmap map = rawHeatmapOf(result, measure);
    if (measure == Measure::Memeff) {
        map.label += u" (I/O bytes ÷ HBM bytes)"_s;
        map.decimals = 3;
    } else {
        chooseUnit(map, measure);
    }
    return map;
}

Heatmap ratioHeatmapOf(const SweepResult& result, Measure measure, const Cell& pin, const QString& pinName)
{
    return dividedHeatmapOf(result, measure, pinName, [&](CellId) { return &pin; });
}

Heatmap differenceHeatmapOf(const SweepResult& result, Measure measure, const SweepResult& before,
                            const QString& beforeName)
{
    return dividedHeatmapOf(result, measure, beforeName, [&](CellId id) -> const Cell* {
        const CellId same = cellWith(before.grid, result.grid.knobsOf(id));
        return same.valid() && before.cells[same] ? &*before.cells[same] : nullptr;
    });
}

Heatmap scheduleHeatmapOf(const SweepResult& result, Measure measure, const Sensitivity* sensitivity)
{
    Heatmap map = rawHeatmapOf(result, measure);
    if (!sensitivity) {
        for (HeatCell& cell : map.cells)
            cell = {};
        map.note = u"choose Sweep ▸ Test Schedules"_s;
        return map;
    }
    const bool isWins = measure == Measure::Wins;
    for (const CellId id : result.grid.cells()) {
        const Spread& spread = sensitivity->cells[id];
        map.cells[id].value = isWins ? static_cast<double>(spread.wins) : 100 * spread.width();
    }
    map.label = isWins ? u"wins in %1 schedules"_s.arg(sensitivity->schedules) : u"range of cycles (% of median)"_s;
    map.higherIsBetter = isWins;
    map.decimals = isWins ? 0 : 2;
    map.note = u"a sensitivity test, not a confidence interval"_s;
    return map;
}

CellId cellWith(const Grid& grid, Knobs knobs)
{
    const auto level = std::ranges::equal_range(grid.levels, knobs.level);
    const auto threshold = std::ranges::equal_range(grid.thresholds, knobs.threshold);
    if (level.empty() || threshold.empty())
        return {};
    return grid.cellAt(static_cast<std::size_t>(level.begin() - grid.levels.begin()),
                       static_cast<std::size_t>(threshold.begin() - grid.thresholds.begin()));
}

QString describe(const Cell& cell)
{
    const Score& score = cell.score;
    if (!score.feasible())
        return u"Infeasible: "_s + toQString(score.reason);
    const auto count = [](std::size_t number) { return grouped(static_cast<std::int64_t>(number)); };
    return QStringList{
        u"memeff: %1"_s.arg(score.memeff(), 0, 'g', 6),
        u"cycles: %1 (%2 µs with the launch)"_s.arg(grouped(score.cycles.value)).arg(score.timeUs(), 0, 'f', 1),
        u"HBM traffic: %1 bytes"_s.arg(grouped(score.hbmBytes.value)),
        u"spill traffic: %1 bytes"_s.arg(grouped(score.spillBytes.value)),
        u"peak SBUF: %1 bytes per partition"_s.arg(grouped(score.peakSbuf.value)),
        u"tensors split: %1, into %2 pieces"_s.arg(count(cell.splitTensors), count(cell.pieces)),
        u"refused for duplication: %1"_s.arg(count(cell.refusedForDuplication)),
    }
        .join(u'\n');
}

} // namespace pga
