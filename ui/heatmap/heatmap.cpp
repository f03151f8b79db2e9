#include "ui/heatmap/heatmap.h"

#include "core/base/support/enum_names.h"
#include "ui/text.h"

#include <QStringList>

#include <algorithm>
#include <array>
#include <cmath>

namespace pga {
namespace {

/// Enough for four significant digits in the largest value, which is what fits a cell.
int decimalsFor(double highest)
{
    int decimals = 3;
    for (int limit = 10; decimals > 0 && highest >= limit; limit *= 10)
        --decimals;
    return decimals;
}

/// The map's own, or for a value that is much smaller than the others, enough to leave it two digits.
int decimalsOf(double value, int decimals)
{
    constexpr int most = 6;
    while (value != std::round(value) && value * std::pow(10, decimals) < 9.5 && decimals < most)
        ++decimals;
    return decimals;
}

/// Chooses one unit for the whole map, so that its cells can be compared digit by digit.
void scaleToFit(Heatmap& map, const Measure& measure)
{
    using Units = std::array<std::string_view, 5>;
    constexpr Units byteUnits{"bytes", "KiB", "MiB", "GiB", "TiB"};
    constexpr Units countUnits{"", "thousands", "millions", "billions", "trillions"};
    const bool isCount = measure.unit == Measure::Unit::Count || measure.unit == Measure::Unit::Rate;
    const double step = isCount ? 1000 : 1024;
    const double highest = map.range().value_or(ValueRange{}).highest;

    std::size_t power = 0;
    double divisor = 1;
    for (; highest / divisor >= (power == 0 ? 10000 : step) && power + 1 < byteUnits.size(); ++power)
        divisor *= step;
    for (HeatCell& cell : map.cells)
        cell.value /= divisor;

    // A cycle is a nanosecond.
    constexpr Units timeUnits{" ns", ", or µs", ", or ms", ", or s", ""};
    map.decimals = power == 0 ? 0 : decimalsFor(highest / divisor);
    map.unit = toQString((isCount ? countUnits : byteUnits)[power])
        + (measure.unit == Measure::Unit::PartitionSize ? u" per partition"_s : QString())
        + (measure.key == "cycles" ? toQString(timeUnits[power]).trimmed() : QString());
}

/// From microseconds to the unit that suits the longest.
void scaleDurations(Heatmap& map)
{
    map.unit = u"µs"_s;
    for (const QString& larger : {u"ms"_s, u"s"_s}) {
        if (map.range().value_or(ValueRange{}).highest < 2000)
            break;
        for (HeatCell& cell : map.cells)
            cell.value /= 1000;
        map.unit = larger;
    }
    map.decimals = decimalsFor(map.range().value_or(ValueRange{}).highest);
}

void chooseUnit(Heatmap& map, const Measure& measure)
{
    switch (measure.unit) {
    case Measure::Unit::Ratio:
        map.decimals = 3;
        break;
    case Measure::Unit::Percent:
        map.decimals = 2;
        break;
    case Measure::Unit::Microseconds:
        scaleDurations(map);
        break;
    case Measure::Unit::Rate:
        map.decimals = decimalsFor(map.range().value_or(ValueRange{}).highest);
        map.unit = u"items/s a chip"_s;
        if (map.range().value_or(ValueRange{}).highest >= 1e6) {
            scaleToFit(map, measure);
            map.unit += u" of items/s a chip"_s;
        }
        break;
    case Measure::Unit::Count:
    case Measure::Unit::Size:
    case Measure::Unit::PartitionSize:
        scaleToFit(map, measure);
        break;
    }
    if (!measure.meaning.empty())
        map.unit += (map.unit.isEmpty() ? QString() : u", "_s) + toQString(measure.meaning);
}

QString exactText(const Measure& measure, const Cell& cell)
{
    constexpr auto suffixes =
        enumNames<Measure::Unit>("", "", "%", " µs", " items/s", " bytes", " bytes per partition");
    const Measure::Value value = measure.valueIn(cell);
    const auto* whole = std::get_if<std::int64_t>(&value);
    return (whole ? grouped(*whole) : QString::number(std::get<double>(value), 'g', 6))
        + toQString(suffixes[measure.unit]);
}

Heatmap rawHeatmapOf(const SweepResult& result, const Measure& measure, const Sensitivity* sensitivity = nullptr)
{
    Heatmap map{.grid = shownGridOf(result.grid),
                .label = toQString(measure.label),
                .higherIsBetter = measure.better == Measure::Better::Higher};
    map.cells.resize(result.grid.size());
    const bool hasWholeCell = std::ranges::any_of(result.cells, [](const std::optional<Cell>& cell) {
        return cell && cell->overview && !cell->overview->isByParts();
    });
    for (const CellId id : result.grid.cells()) {
        HeatCell& shown = map.cells[id];
        shown.isStock = id == result.stockId;
        if (const std::optional<Cell>& cell = result.cells[id]) {
            shown.state = cell->score.feasible() ? CellState::Scored : CellState::Infeasible;
            shown.value = measure.numberIn(*cell, sensitivity ? sensitivity->cells[id] : Spread());
            shown.plan = result.grid.changesModule() ? std::nullopt : std::optional(cell->plan);
            shown.isMisfit = cell->score.feasible() && !cell->score.fitsHbm();
            shown.isLate = cell->score.feasible() && !result.goal.admits(cell->score);
            shown.isEstimate = hasWholeCell && cell->overview && cell->overview->isByParts();
        }
    }
    if (const CellId winner = winnerOf(result); winner.valid())
        map.cells[winner].isWinner = true;
    map.noisePercent = noisePercentOf(winningScoreOf(result));
    for (const CellId tie : nearTiesOf(result))
        map.cells[tie].isNearTie = true;
    return map;
}

/// `referenceOf` gives the cell that a grid's cell is set against, or null.
template <typename ReferenceOf>
Heatmap dividedHeatmapOf(const SweepResult& result, const Measure& measure, const QString& referenceName,
                         const ReferenceOf& referenceOf)
{
    Heatmap map = rawHeatmapOf(result, measure);
    for (const CellId id : result.grid.cells()) {
        HeatCell& cell = map.cells[id];
        if (cell.state != CellState::Scored)
            continue;
        const Cell* reference = referenceOf(id);
        const double divisor = reference && reference->score.feasible() ? measure.numberIn(*reference) : -1;
        if (divisor > 0)
            cell.value /= divisor;
        else if (divisor == cell.value)
            cell.value = 1;
        else
            cell.state = CellState::Incomparable;
    }
    map.isRatio = true;
    map.unit = u"÷ "_s + referenceName;
    map.decimals = decimalsFor(map.range().value_or(ValueRange{}).highest);
    return map;
}

} // namespace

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

bool Heatmap::isWide() const
{
    const ValueRange values = range().value_or(ValueRange{});
    return grid.isScenario() && values.lowest > 0 && values.highest > 10 * values.lowest;
}

bool Heatmap::isFlat() const
{
    const std::optional<ValueRange> values = range();
    const auto standsOut = [](const HeatCell& cell) {
        return cell.state == CellState::Infeasible || cell.state == CellState::Incomparable;
    };
    return values && cells.size() > 1 && isNearOrBelow(values->highest, values->lowest, noisePercent)
        && std::ranges::none_of(cells, standsOut);
}

Grid shownGridOf(const Grid& grid)
{
    return grid.isCurve() && grid.size() > 0 ? Grid{{.values = {""}}, grid.rows} : grid;
}

QString Heatmap::title() const
{
    if (unit.isEmpty())
        return label;
    return (isRatio ? u"%1 %2"_s : u"%1 (%2)"_s).arg(label, unit);
}

QString Heatmap::textOf(CellId cell) const
{
    switch (cells[cell].state) {
    case CellState::Scored:
        return (cells[cell].isEstimate ? u"≈"_s : QString())
            + QString::number(cells[cell].value, 'f', decimalsOf(cells[cell].value, decimals));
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
    if (allScored && isFlat()) {
        const auto textFor = [&](double value) { return QString::number(value, 'f', decimalsOf(value, decimals)); };
        const QString lowest = textFor(values->lowest);
        const QString highest = textFor(values->highest);
        return lowest == highest ? lowest + u" in every cell"_s : u"flat, from %1 to %2"_s.arg(lowest, highest);
    }
    return higherIsBetter ? u"higher is better"_s : u"lower is better"_s;
}

Heatmap heatmapOf(const SweepResult& result, const Measure& measure)
{
    Heatmap map = rawHeatmapOf(result, measure);
    chooseUnit(map, measure);
    return map;
}

Heatmap ratioHeatmapOf(const SweepResult& result, const Measure& measure, const Cell& pin, const QString& pinName)
{
    return dividedHeatmapOf(result, measure, pinName, [&](CellId) { return &pin; });
}

Heatmap differenceHeatmapOf(const SweepResult& result, const Measure& measure, const SweepResult& before,
                            const QString& beforeName)
{
    const Grid named = withoutPaths(result.grid);
    return dividedHeatmapOf(result, measure, beforeName, [&](CellId id) -> const Cell* {
        const CellId same = before.grid.cellWith(named.pointOf(id));
        return same.valid() && before.cells[same] ? &*before.cells[same] : nullptr;
    });
}

Heatmap inverted(Heatmap map)
{
    for (HeatCell& cell : map.cells) {
        if (cell.state == CellState::Scored && cell.value == 0)
            cell.state = CellState::Incomparable;
        else if (cell.state == CellState::Scored)
            cell.value = 1 / cell.value;
    }
    map.decimals = decimalsFor(map.range().value_or(ValueRange{}).highest);
    return map;
}

Heatmap scheduleHeatmapOf(const SweepResult& result, const Measure& measure, const Sensitivity* sensitivity)
{
    Heatmap map = rawHeatmapOf(result, measure, sensitivity);
    if (!sensitivity) {
        for (HeatCell& cell : map.cells)
            cell = {};
        map.note = u"choose Sweep ▸ Test Schedules"_s;
        return map;
    }
    chooseUnit(map, measure);
    map.unit += (map.unit.isEmpty() ? u"%1 schedules"_s : u", %1 schedules"_s).arg(sensitivity->schedules);
    map.note = u"a sensitivity test, not a confidence interval"_s;
    return map;
}

QString describe(const Cell& cell)
{
    const Score& score = cell.score;
    if (!score.feasible())
        return u"Infeasible: "_s + toQString(score.reason);
    QStringList lines;
    for (const Measure* measure : measuresFor(Measure::ToolTip))
        lines << u"%1: %2"_s.arg(toQString(measure->label), exactText(*measure, cell));
    if (!score.fitsHbm())
        lines << u"It does not fit in HBM."_s;
    return lines.join(u'\n');
}

} // namespace pga
