#include "core/explore/record/measures.h"

#include "core/base/support/invariant.h"

#include <fmt/format.h>

namespace pga {
namespace {

template <auto Member>
constexpr Measure::Source inScore{
    Measure::Part::Score, [](const Cell& cell, const Spread&) -> Measure::Value { return (cell.score.*Member).value; },
    [](Cell& cell, std::int64_t value) { (cell.score.*Member).value = value; }};

template <auto Function>
constexpr Measure::Source fromScore{
    Measure::Part::Score, [](const Cell& cell, const Spread&) -> Measure::Value { return (cell.score.*Function)(); }};

template <auto Member>
constexpr Measure::Source inCell{
    Measure::Part::Cell,
    [](const Cell& cell, const Spread&) -> Measure::Value { return static_cast<std::int64_t>(cell.*Member); },
    [](Cell& cell, std::int64_t value) { cell.*Member = static_cast<std::size_t>(value); }};

constexpr Measure::Source fitInHbm{Measure::Part::Score, [](const Cell& cell, const Spread&) -> Measure::Value {
                                       return cell.score.hbmCapacity > Bytes() ? std::optional(cell.score.fitsHbm())
                                                                               : std::nullopt;
                                   }};

constexpr Measure::Source chipItems{
    Measure::Part::Score, [](const Cell& cell, const Spread&) -> Measure::Value { return cell.score.chipItems; },
    [](Cell& cell, std::int64_t value) { cell.score.chipItems = value; }};

constexpr Measure::Source spreadInPercent{
    Measure::Part::Spread, [](const Cell&, const Spread& spread) -> Measure::Value { return 100 * spread.width(); }};

constexpr Measure::Source winsInSchedules{
    Measure::Part::Spread,
    [](const Cell&, const Spread& spread) -> Measure::Value { return static_cast<std::int64_t>(spread.wins); }};

std::span<const Measure> measureTable()
{
    using enum Measure::Better;
    using Unit = Measure::Unit;
    constexpr unsigned json = Measure::Json;
    constexpr unsigned csv = Measure::Csv;
    constexpr unsigned record = Measure::Record;
    constexpr unsigned heatmap = Measure::Heatmap;
    constexpr unsigned toolTip = Measure::ToolTip;
    constexpr unsigned all = json | csv | record | heatmap | toolTip;

    static constexpr auto table = std::to_array<Measure>({
        {"memeff", "memeff", Unit::Ratio, Higher, all, fromScore<&Score::memeff>, "I/O bytes ÷ HBM bytes"},
        {"cycles", "cycles", Unit::Count, Lower, all, inScore<&Score::cycles>},
        {"time_us", "latency", Unit::Microseconds, Lower, json | csv | heatmap | toolTip, fromScore<&Score::timeUs>},
        {"launch_cycles", "launch cycles", Unit::Count, Lower, record, inScore<&Score::launchOverhead>},
        {"io_bytes", "I/O", Unit::Size, Lower, record, inScore<&Score::ioBytes>},
        {"hbm_bytes", "HBM traffic", Unit::Size, Lower, all, inScore<&Score::hbmBytes>},
        {"spill_bytes", "spill traffic", Unit::Size, Lower, all, inScore<&Score::spillBytes>},
        {"peak_sbuf", "peak SBUF", Unit::PartitionSize, Lower, all, inScore<&Score::peakSbuf>},
        {"peak_hbm", "peak HBM", Unit::Size, Lower, all, inScore<&Score::peakHbm>},
        {"hbm_capacity", "HBM of a core", Unit::Size, Higher, record, inScore<&Score::hbmCapacity>},
        {"fits_hbm", "fits in HBM", Unit::Count, Higher, json | csv, fitInHbm},
        {"chip_items", "items of a chip", Unit::Count, Higher, record, chipItems},
        {"items_per_second", "throughput", Unit::Rate, Higher, json | csv | heatmap | toolTip,
         fromScore<&Score::itemsPerSecond>},
        {"approximated_cycles", "approximated cycles", Unit::Count, Lower, json | record,
         inScore<&Score::approximatedCycles>},
        {"split_tensors", "tensors split", Unit::Count, Lower, record | toolTip, inCell<&Cell::splitTensors>},
        {"pieces", "pieces", Unit::Count, Lower, record | heatmap | toolTip, inCell<&Cell::pieces>},
        {"refused_for_duplication", "refused for duplication", Unit::Count, Lower, record | toolTip,
         inCell<&Cell::refusedForDuplication>},
        {"spread", "schedule spread", Unit::Percent, Lower, heatmap, spreadInPercent, "% of median"},
        {"wins", "schedule wins", Unit::Count, Higher, heatmap, winsInSchedules},
    });
    return table;
}

} // namespace

double Measure::numberIn(const Cell& cell, const Spread& spread) const
{
    const Value value = valueIn(cell, spread);
    if (const auto* flag = std::get_if<std::optional<bool>>(&value))
        return flag->value_or(false) ? 1 : 0;
    return std::holds_alternative<double>(value) ? std::get<double>(value)
                                                 : static_cast<double>(std::get<std::int64_t>(value));
}

std::string Measure::textIn(const Cell& cell) const
{
    const Value value = valueIn(cell);
    if (const auto* flag = std::get_if<std::optional<bool>>(&value))
        return *flag ? fmt::to_string(**flag) : "";
    return std::holds_alternative<double>(value) ? fmt::to_string(std::get<double>(value))
                                                 : fmt::to_string(std::get<std::int64_t>(value));
}

std::vector<const Measure*> measuresFor(Measure::Outlet outlet)
{
    std::vector<const Measure*> measures;
    for (const Measure& measure : measureTable()) {
        if ((measure.outlets & outlet) != 0)
            measures.push_back(&measure);
    }
    return measures;
}

const Measure& measureWithKey(std::string_view key)
{
    const std::span<const Measure> table = measureTable();
    const auto found = std::ranges::find(table, key, &Measure::key);
    ensure(found != table.end(), "a measure has this key");
    return *found;
}

} // namespace pga
