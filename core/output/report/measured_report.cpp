#include "core/output/report/measured_report.h"

#include "core/base/support/printable.h"
#include "core/output/report/inspection_report.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>

namespace pga {
namespace {

template <typename Run>
void writeBusyLanes(JsonWriter& json, const Run& run)
{
    json.key("lanes").beginArray();
    for (std::size_t index = 0; index < laneCount; ++index) {
        const auto lane = static_cast<Lane>(index);
        json.beginObject().member("name", nameOf(lane)).member("busy_cycles", run[lane].busy.total()).endObject();
    }
    json.endArray();
}

/// A character for each stretch of time, which is darker the busier the lane is.
std::string stripOf(const Coverage& busy, Cycles length)
{
    constexpr std::int64_t columns = 72;
    constexpr std::string_view shades = " .:=#";
    std::string strip = "|";
    for (std::int64_t column = 0; column < columns; ++column) {
        const Cycles from(scaled(length.value, column, columns));
        const Cycles until = std::max(Cycles(scaled(length.value, column + 1, columns)), from + Cycles(1));
        const std::int64_t shade =
            ceilDiv(busy.within(from, until).value * (std::ssize(shades) - 1), (until - from).value);
        strip += shades[static_cast<std::size_t>(shade)];
    }
    return strip + "|";
}

template <typename Run>
void addStrips(std::vector<std::vector<std::string>>& rows, const std::string& side, const Run& run, Cycles length)
{
    for (std::size_t index = 0; index < laneCount; ++index) {
        const auto lane = static_cast<Lane>(index);
        rows.push_back({index == 0 ? side : "", std::string(nameOf(lane)), stripOf(run[lane].busy, length)});
    }
}

void writeMeasured(JsonWriter& json, const DeviceProfile& profile, Bytes hbmBytes)
{
    json.key("measured").beginObject().member("instance_type", profile.instanceType);
    json.member("time_us", profile.timeUs).member("cycles", profile.span).member("hbm_bytes", hbmBytes);
    writeBusyLanes(json, profile);
    json.endObject();
}

void writeKinds(JsonWriter& json, const std::vector<InstructionKind>& kinds, bool areSimulated)
{
    json.key("kinds").beginArray();
    for (const auto& [lane, opcode, count, time] : kinds) {
        json.beginObject().member("engine", nameOf(lane)).member("opcode", opcode).member("count", count);
        json.member("measured_us", time.measured);
        if (areSimulated) {
            json.member("simulated_us", time.simulated);
            json.member("error", time.measured > 0 ? std::optional(time.simulated / time.measured - 1) : std::nullopt);
        }
        json.endObject();
    }
    json.endArray();
}

} // namespace

void writeMeasuredMember(JsonWriter& json, const DeviceProfile& profile)
{
    writeMeasured(json, profile, profile.hbmBytes);
    writeKinds(json, kindsOf(profile), false);
}

std::string measuredText(const DeviceProfile& profile)
{
    std::vector<std::vector<std::string>> figures;
    for (const FigurePair& figure : figuresOf(profile))
        figures.push_back({figure.name, fmt::format("{:.{}f}", figure.measured, figure.decimals)});
    std::vector<std::vector<std::string>> lanes;
    addStrips(lanes, {}, profile, profile.span);
    return fmt::format("Measured: {} on {}.\n\n{}\nFrom the first DMA trigger to {:.1f} µs:\n{}\n{}",
                       printable(profile.file), printable(profile.deviceName()), tableText(figures, "lr"),
                       ratio(profile.span, Cycles(1000)), tableText(lanes, "lll"),
                       notesText({"To set a replay beside it: pga compare FILE.neff --measured FILE.ntff"}));
}

void writeMeasuredMembers(JsonWriter& json, const Inspection& inspection, const DeviceProfile& profile)
{
    writeRunMembers(json.key("simulated").beginObject(), inspection);
    writeBusyLanes(json, inspection.timeline);
    writeMeasured(json.endObject(), profile, measuredHbmBytesOf(inspection, profile));
    if (inspection.study.compiled() != nullptr)
        writeKinds(json, kindsOf(inspection, profile), true);
    json.key("notes").beginArray();
    for (const std::string& note : notesOn(inspection, profile))
        json.value(note);
    json.endArray();
}

std::string measuredText(const Inspection& inspection, const DeviceProfile& profile)
{
    std::vector<std::vector<std::string>> figures{{"", "simulated", "measured", "error"}};
    for (const FigurePair& figure : figuresOf(inspection, profile)) {
        figures.push_back({figure.name, fmt::format("{:.{}f}", figure.simulated, figure.decimals),
                           fmt::format("{:.{}f}", figure.measured, figure.decimals), figure.errorText()});
    }
    const Cycles length = std::max(inspection.score.cycles, profile.span);
    std::vector<std::vector<std::string>> lanes;
    addStrips(lanes, "simulated", inspection.timeline, length);
    addStrips(lanes, "measured", profile, length);
    const std::string other = otherProgramNote(inspection, profile);
    std::vector<std::string> notes = notesOn(inspection, profile);
    std::erase(notes, other);
    return fmt::format(
        "{}Simulated: {} on {}. Measured: {} on {}.\n\n{}\nFrom the first DMA trigger to {:.1f} µs:\n{}\n{}",
        other.empty() ? other : other + '\n', inspection.label(), printable(inspection.study.target().name),
        printable(profile.file), printable(profile.deviceName()), tableText(figures, "lrrr"),
        ratio(length, Cycles(1000)), tableText(lanes, "lll"), notesText(notes));
}

} // namespace pga
