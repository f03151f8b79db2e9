#include "core/explore/measured/side_by_side.h"

#include "core/base/support/figures.h"
#include "core/readers/neff/opcodes.h"

#include <fmt/format.h>

#include <map>

namespace pga {
namespace {

constexpr std::array workingLanes{Lane::Tensor, Lane::Scalar, Lane::Vector, Lane::GpSimd};

using Kinds = std::map<std::pair<Lane, std::string>, InstructionKind>;

double inMicroseconds(Cycles cycles)
{
    return ratio(cycles, Cycles(1000));
}

InstructionKind& kindIn(Kinds& kinds, Lane lane, const std::string& opcode)
{
    const auto [entry, isNew] = kinds.try_emplace({lane, opcode});
    if (isNew)
        entry->second = {lane, opcode, 0, {.name = fmt::format("{} {}, µs", nameOf(lane), opcode), .decimals = 2}};
    return entry->second;
}

Kinds measuredKindsOf(const DeviceProfile& profile)
{
    Kinds kinds;
    for (const Lane lane : workingLanes) {
        for (const DeviceProfile::Bar& bar : profile[lane].bars) {
            InstructionKind& kind = kindIn(kinds, lane, bar.opcode);
            ++kind.count;
            kind.time.measured += inMicroseconds(bar.end - bar.start);
        }
    }
    return kinds;
}

std::vector<InstructionKind> listOf(const Kinds& kinds)
{
    std::vector<InstructionKind> list;
    for (const auto& [key, kind] : kinds)
        list.push_back(kind);
    return list;
}

} // namespace

std::string FigurePair::errorText() const
{
    return measured > 0 && isOfOneProgram ? fmt::format("{:+.1f}%", 100 * (simulated / measured - 1)) : std::string();
}

std::vector<InstructionKind> kindsOf(const DeviceProfile& profile)
{
    return listOf(measuredKindsOf(profile));
}

std::vector<InstructionKind> kindsOf(const Inspection& inspection, const DeviceProfile& profile)
{
    if (inspection.study.compiled() == nullptr)
        return {};
    Kinds kinds = measuredKindsOf(profile);
    const Module& module = *inspection.module;
    const Timeline& timeline = inspection.timeline;
    for (const Lane lane : workingLanes) {
        const std::vector<EventId>& events = timeline[lane].events;
        for (auto id = events.begin(); id != events.end(); ++id) {
            const Event& event = timeline.events[*id];
            const Operation& operation = module.operationOf(module.instructions[event.instruction]);
            if (operation.opClass == OpClass::Register || operation.opClass == OpClass::RegisterLoad)
                continue;
            Cycles end = std::max(event.available - inspection.study.target().handover, event.end);
            end = std::next(id) == events.end() ? end : std::min(end, timeline.events[*std::next(id)].start);
            kindIn(kinds, lane, std::string(operation.word(neff::deviceOpcodeKey))).time.simulated +=
                inMicroseconds(end - event.start);
        }
    }
    return listOf(kinds);
}

bool isTraceOf(const Module& module, const DeviceProfile& profile)
{
    return module.tables->compiledBy && module.tables->compiledBy->uuid == profile.uuid;
}

Bytes measuredHbmBytesOf(const Inspection& inspection, const DeviceProfile& profile)
{
    const Module& module = *inspection.module;
    if (!isTraceOf(module, profile))
        return profile.hbmBytes;
    // A packet counts a copy within HBM once, and traffic counts it twice.
    Bytes bytes = profile.hbmBytes;
    for (const EventId id : inspection.timeline[Lane::Dma].events) {
        const Event& event = inspection.timeline.events[id];
        const Operand& result = module.outputsOf(module.instructions[event.instruction])[0];
        bytes += event.hbmBytes - Bytes(module.patternOf(result).elements() * sizeOf(result.dtype));
    }
    return std::max(bytes, Bytes());
}

std::vector<FigurePair> figuresOf(const DeviceProfile& profile)
{
    std::vector<FigurePair> figures{
        {"time, µs", 0, profile.timeUs},
        {"without launch, µs", 0, inMicroseconds(profile.span)},
        {profile.uuid.empty() ? "HBM bytes" : "DMA bytes", 0, static_cast<double>(profile.hbmBytes.value), 0}};
    for (const Lane lane : {Lane::Tensor, Lane::Scalar, Lane::Vector, Lane::GpSimd, Lane::Dma})
        figures.push_back({fmt::format("{} busy, µs", nameOf(lane)), 0, inMicroseconds(profile[lane].busy.total())});
    for (const InstructionKind& kind : kindsOf(profile))
        figures.push_back(kind.time);
    return figures;
}

std::vector<FigurePair> figuresOf(const Inspection& inspection, const DeviceProfile& profile)
{
    const Score& score = inspection.score;
    std::vector<FigurePair> figures{{"time, µs", score.timeUs(), profile.timeUs},
                                    {"without launch, µs", inMicroseconds(score.cycles), inMicroseconds(profile.span)},
                                    {"HBM bytes", static_cast<double>(score.hbmBytes.value),
                                     static_cast<double>(measuredHbmBytesOf(inspection, profile).value), 0}};
    // A simulated trigger is busy until the next can start, which no trace shows.
    for (const Lane lane : {Lane::Tensor, Lane::Scalar, Lane::Vector, Lane::GpSimd, Lane::Dma}) {
        figures.push_back({fmt::format("{} busy, µs", nameOf(lane)),
                           inMicroseconds(inspection.timeline[lane].busy.total()),
                           inMicroseconds(profile[lane].busy.total())});
    }
    for (const InstructionKind& kind : kindsOf(inspection, profile))
        figures.push_back(kind.time);
    const bool isOfOneProgram = otherProgramNote(inspection, profile).empty();
    for (FigurePair& pair : figures)
        pair.isOfOneProgram = isOfOneProgram;
    return figures;
}

std::string otherProgramNote(const Inspection& inspection, const DeviceProfile& profile)
{
    // Another tiling moves other bytes and does other matmuls, but does not change them by this factor.
    constexpr double beyondTiling = 8;
    const Study& study = inspection.study;
    const auto because = [](const std::string& reason) {
        return "The profile is of another program, so the differences are no errors: " + reason + '.';
    };
    if (isTraceOf(study.module(), profile))
        return {};
    if (study.compiled() != nullptr && !profile.uuid.empty())
        return because("it was measured on another NEFF");
    // No tiling does with fewer bytes than the inputs and outputs, or with less time than the matmuls at their peak.
    const Bytes least = study.stats().ioBytes;
    if (profile.hbmBytes > Bytes() && profile.hbmBytes * 2 < least)
        return because(
            fmt::format("it moves {}, and this one needs {}", figure::size(profile.hbmBytes), figure::size(least)));
    if (const Cycles floor = study.roofline().value_or(Roofline()).macs; profile.span * 4 < floor)
        return because(fmt::format("it takes {}, and this one's matmuls need {}", figure::duration(profile.span),
                                   figure::duration(floor)));
    if (const Bytes ours = inspection.score.hbmBytes; ratio(profile.hbmBytes, std::max(ours, Bytes(1))) > beyondTiling
        && ratio(profile.span, inspection.score.cycles) > beyondTiling)
        return because(fmt::format("it moves {}, and this one {}", figure::size(profile.hbmBytes), figure::size(ours)));
    return {};
}

std::string otherTargetNote(const Target& target, const DeviceProfile& profile)
{
    if (profile.target.empty() || loadTarget(profile.target).arch == target.arch)
        return {};
    return fmt::format("The profile is from {}, but the cell is simulated on {}.", profile.instanceType, target.name);
}

std::vector<std::string> notesOn(const Inspection& inspection, const DeviceProfile& profile)
{
    std::vector<std::string> notes{otherProgramNote(inspection, profile),
                                   otherTargetNote(inspection.study.target(), profile)};
    std::erase(notes, std::string());
    notes.emplace_back("A measured instruction counts as busy until it completes, and a simulated one only until the "
                       "next can start. So short instructions look busier when measured.");
    if (inspection.study.compiled() != nullptr)
        notes.emplace_back(
            "The rows for opcodes count both sides alike: until an instruction completes, or the next starts.");
    if (!profile.uuid.empty() && inspection.study.compiled() == nullptr)
        notes.emplace_back("A raw trace does not say where data goes, so its bytes include the copies within SBUF.");
    std::ranges::copy(profile.warnings, std::back_inserter(notes));
    return notes;
}

} // namespace pga
