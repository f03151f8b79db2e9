#include "core/explore/measured/device_profile.h"

#include "core/base/support/error.h"

#include "core/base/support/json_reader.h"
#include "core/base/support/stop.h"
#include "core/machine/target/target.h"
#include "core/readers/input/decode.h"
#include "core/readers/input/input.h"
#include "core/readers/input/readers.h"
#include "core/readers/neff/ntff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

namespace pga {
namespace {

using Bar = DeviceProfile::Bar;

constexpr std::string_view howToMakeOne = "neuron-explorer view -n X.neff -s X.ntff --output-format json";
/// Of any time or count, which leaves room to add them. It is eleven days in nanoseconds.
constexpr double largestFigure = 1e15;

/// A row of one of the file's tables, which knows its place for messages.
struct ProfileRow {
    JsonValue value;
    std::string_view table;
    std::size_t index = 0;

    std::string_view text(std::string_view key) const { return value[key].string().value_or(""); }

    [[noreturn]] void refuse(std::string_view key, std::string_view wanted) const
    {
        throw Error(ErrorKind::Malformed, fmt::format("{}[{}].{}", table, index, key),
                    fmt::format("this should be {}; the profile is damaged", wanted));
    }

    double number(std::string_view key) const
    {
        const double figure = value[key].number().value_or(-1);
        if (std::isnan(figure) || figure < 0 || figure > largestFigure)
            refuse(key, "a number from 0 to 1e15");
        return figure;
    }

    Bytes bytes(std::string_view key) const { return Bytes(value[key].exists() ? std::llround(number(key)) : 0); }

    Bar bar() const
    {
        const Cycles start(std::llround(number("timestamp")));
        return {start, start + Cycles(std::llround(number("duration")))};
    }
};

template <typename Visit>
void forEachRow(JsonValue root, std::string_view table, const std::stop_token& stop, const Visit& visit)
{
    if (root[table].exists() && !root[table].isArray() && !root[table].isNull())
        throw Error(ErrorKind::Malformed, std::string(table), "this should be a list of rows; the profile is damaged");
    std::size_t index = 0;
    for (const JsonValue value : root[table].elements()) {
        throwIfStopped(stop);
        visit(ProfileRow{value, table, index++});
    }
}

bool isHousekeeping(std::string_view opcode)
{
    constexpr auto opcodes = std::to_array<std::string_view>(
        {"DRAIN", "NOP", "NOTIFY", "WRITE", "SET_ORDERING_MODE", "COMPARE_BRANCH", "TENSOR_LOAD", "TENSOR_STORE"});
    return opcode.starts_with("EVENT_SEMAPHORE") || std::ranges::find(opcodes, opcode) != opcodes.end();
}

/// Whichever engine starts a transfer, the simulation has that on one lane. Sync does nothing else of note.
std::optional<Lane> laneOf(const ProfileRow& row)
{
    if (row.text("opcode").empty())
        row.refuse("opcode", "a name");
    if (row.text("opcode").starts_with("DMA_"))
        return Lane::DmaTrigger;
    // A stationary load runs beside the matmul before it.
    if (isHousekeeping(row.text("opcode")) || row.text("opcode") == "LDWEIGHTS")
        return std::nullopt;
    if (row.text("subgroup").empty())
        row.refuse("subgroup", "an engine");
    return enumNames<Lane>("Tensor", "Scalar", "Vector", "GpSimd").find(row.text("subgroup"));
}

/// Durations run to completion, so neighbours overlap. An instruction gives way to the next, and packets run together.
void tidy(DeviceProfile::Track& track, Lane lane, Cycles origin)
{
    std::ranges::sort(track.bars, {},
                      [](const Bar& bar) { return std::tie(bar.start, bar.end, bar.opcode, bar.name); });
    std::vector<Bar> kept;
    for (Bar& bar : track.bars) {
        if (bar.end <= origin)
            continue;
        bar.start = std::max(bar.start - origin, Cycles());
        bar.end -= origin;
        track.busy.add(bar.start, bar.end);
        if (!kept.empty() && bar.start <= kept.back().end && lane == Lane::Dma) {
            kept.back().end = std::max(kept.back().end, bar.end);
            continue;
        }
        if (!kept.empty())
            kept.back().end = std::min(kept.back().end, bar.start);
        kept.push_back(std::move(bar));
    }
    track.bars = std::move(kept);
}

Cycles originOf(const DeviceProfile& profile)
{
    const auto firstIn = [](const DeviceProfile::Track& track) {
        Cycles first(std::numeric_limits<std::int64_t>::max());
        for (const Bar& bar : track.bars)
            first = std::min(first, bar.start);
        return first;
    };
    if (!profile[Lane::DmaTrigger].bars.empty())
        return firstIn(profile[Lane::DmaTrigger]);
    return firstIn(*std::ranges::min_element(profile.tracks, {}, firstIn));
}

void tidy(DeviceProfile& profile)
{
    const Cycles origin = originOf(profile);
    for (std::size_t lane = 0; lane < laneCount; ++lane) {
        tidy(profile.tracks[lane], static_cast<Lane>(lane), origin);
        if (!profile.tracks[lane].bars.empty())
            profile.span = std::max(profile.span, profile.tracks[lane].bars.back().end);
    }
}

std::string targetOfInstance(std::string_view instanceType)
{
    if (instanceType.starts_with("inf2"))
        return "trn1";
    for (std::string& name : builtinTargetNames()) {
        if (instanceType.starts_with(name))
            return std::move(name);
    }
    return {};
}

void readTracks(JsonValue root, DeviceProfile& profile, const std::stop_token& stop)
{
    std::set<std::string_view> workingCores;
    forEachRow(root, "instruction", stop, [&](const ProfileRow& row) {
        if (const std::optional<Lane> lane = laneOf(row)) {
            Bar& bar = profile.tracks[indexOf(*lane)].bars.emplace_back(row.bar());
            bar.opcode = row.text("opcode");
            bar.name = row.text("bir_instruction_name");
            workingCores.insert(row.text("subgraph"));
        }
    });
    workingCores.erase("");
    if (workingCores.size() > 1) {
        throw Error(ErrorKind::Unsupported, "instruction",
                    fmt::format("{} cores do work in this profile ({}), and only one is simulated; profile a kernel "
                                "that runs on one core",
                                workingCores.size(), fmt::join(workingCores, ", ")));
    }
    if (std::ranges::all_of(profile.tracks, [](const DeviceProfile::Track& track) { return track.bars.empty(); }))
        throw Error(ErrorKind::Invalid, "instruction",
                    "no engine does any work in this profile, so there is nothing to compare");
    forEachRow(root, "dma", stop, [&](const ProfileRow& row) {
        // The first kind totals other rows, and the second fetches code.
        if (row.text("aggregated") != "yes" && row.text("queue_type") != "instruction") {
            profile.tracks[indexOf(Lane::Dma)].bars.emplace_back(row.bar()).opcode = "packets";
        }
    });
    tidy(profile);
}

DeviceProfile profileOf(std::string text, const std::stop_token& stop)
{
    const JsonDocument document(std::move(text));
    const JsonValue root = document.root();
    if (root["summary"].elements().empty() || !root["instruction"].exists()) {
        throw Error(ErrorKind::UnknownFormat, {},
                    fmt::format("this is not a whole device profile, which has the tables 'summary' and 'instruction'; "
                                "give the NTFF itself, or make one with `{}`",
                                howToMakeOne));
    }
    forEachRow(root, "metadata", stop, [](const ProfileRow& row) {
        if (row.value["is_simulation"].flag() == true) {
            throw Error(ErrorKind::Unsupported, "metadata[0].is_simulation",
                        "this profile was simulated, not measured; capture one on a device");
        }
    });
    DeviceProfile profile;
    readTracks(root, profile, stop);
    const ProfileRow summary{*root["summary"].elements().begin(), "summary"};
    profile.instanceType = summary.text("instance_type");
    profile.target = targetOfInstance(profile.instanceType);
    profile.timeUs = summary.number("total_time") * 1e6; // This table alone is in seconds.
    profile.hbmBytes = summary.bytes("hbm_read_bytes") + summary.bytes("hbm_write_bytes");
    forEachRow(root, "warnings", stop, [&](const ProfileRow& row) {
        if (row.text("message").find("DMA") != std::string_view::npos)
            profile.warnings.push_back("The profiler warns: " + std::string(row.text("message")));
    });
    return profile;
}

std::optional<Lane> laneOf(const neff::DeviceTrace::Instruction& instruction)
{
    using enum neff::Role;
    const neff::Role role = instruction.opcode->role;
    if (instruction.opcode->name.starts_with("DMA_") && role != Housekeeping)
        return Lane::DmaTrigger;
    const bool isWork = role == Work || role == Matmul || role == Unknown;
    return isWork && instruction.engine != Engine::Sync ? std::optional(laneOf(instruction.engine)) : std::nullopt;
}

DeviceProfile profileOf(const neff::DeviceTrace& trace)
{
    DeviceProfile profile{.uuid = trace.uuid,
                          .instanceType = trace.instanceType,
                          .target = targetOfInstance(trace.instanceType),
                          .timeUs = static_cast<double>(trace.totalPicoseconds) / 1e6};
    for (const neff::DeviceTrace::Instruction& instruction : trace.instructions) {
        if (const std::optional<Lane> lane = laneOf(instruction))
            profile.tracks[indexOf(*lane)].bars.push_back(
                {instruction.start, instruction.end, neff::nameOf(*instruction.opcode)});
    }
    for (const auto& [start, end, bytes] : trace.packets) {
        profile.tracks[indexOf(Lane::Dma)].bars.push_back({start, end, "packets"});
        profile.hbmBytes += bytes;
    }
    // Each of 16 DMA engines ends a transfer by writing four bytes to its semaphore.
    constexpr Bytes signals{64};
    profile.hbmBytes = std::max(profile.hbmBytes - signals * std::ssize(profile[Lane::DmaTrigger].bars), Bytes());
    if (std::ranges::all_of(profile.tracks, [](const DeviceProfile::Track& track) { return track.bars.empty(); }))
        throw Error(ErrorKind::Invalid, {}, "no engine does any work in this trace");
    tidy(profile);
    if (!trace.otherCores.empty())
        profile.warnings.push_back(
            fmt::format("Only the busiest core is shown. Others did work too: {}.", fmt::join(trace.otherCores, ", ")));
    return profile;
}

} // namespace

bool isDeviceTrace(const InputSource& source)
{
    constexpr std::size_t enough = 4096;
    const std::string start = decodeStart(source.start(enough), enough);
    return neff::looksLikeTrace(start) && readerFor(start) == nullptr;
}

DeviceProfile parseDeviceProfile(std::string content, const std::stop_token& stop)
{
    return neff::looksLikeTrace(content) ? profileOf(neff::readTrace(content, stop))
                                         : profileOf(std::move(content), stop);
}

DeviceProfile readDeviceProfile(const std::filesystem::path& path, const std::stop_token& stop)
{
    return readDeviceProfile(InputSource{path}, stop);
}

DeviceProfile readDeviceProfile(const InputSource& source, const std::stop_token& stop)
{
    const std::filesystem::path path = source.name;
    try {
        std::string content = decodeContent(source.allBytes(stop), stop);
        // A trace that is too damaged to be recognised is still told what it lacks as one.
        const bool isNamedRaw = path.extension() == ".ntff" && !content.starts_with('{');
        DeviceProfile profile =
            isNamedRaw ? profileOf(neff::readTrace(content, stop)) : parseDeviceProfile(std::move(content), stop);
        profile.file = path.filename().string();
        return profile;
    } catch (const Error& error) {
        throw error.inFile(path.string());
    }
}

} // namespace pga
