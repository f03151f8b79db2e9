#pragma once

#include "core/explore/inspect/inspection.h"
#include "core/explore/measured/device_profile.h"

namespace pga {

/// One figure of a run, as it was simulated and as it was measured.
struct FigurePair {
    std::string name{}; ///< With its unit.
    double simulated = 0;
    double measured = 0;
    int decimals = 1;
    bool isOfOneProgram = true;

    /// "+4.2%". It is empty if nothing was measured, or something else.
    std::string errorText() const;
};

/// The time with and without the launch, the HBM traffic, and the busy time of each engine and of DMA. For a replay the
/// kinds of instruction follow. The inspection must be feasible.
std::vector<FigurePair> figuresOf(const Inspection& inspection, const DeviceProfile& profile);

/// The instructions of one opcode on one engine. Each counts from its start until it completes, or the next one starts.
struct InstructionKind {
    Lane lane = Lane::Tensor;
    std::string opcode{};
    std::size_t count = 0; ///< As measured. A float32 matmul is two.
    FigurePair time{};
};

/// In order of lane and opcode, without a simulated side.
std::vector<InstructionKind> kindsOf(const DeviceProfile& profile);
/// With that too. It is empty unless the inspection is a replay, since only that has the device's opcodes.
std::vector<InstructionKind> kindsOf(const Inspection& inspection, const DeviceProfile& profile);

/// Whether the module is the very NEFF that the profile was measured on.
bool isTraceOf(const Module& module, const DeviceProfile& profile);

/// The profile's traffic. Beside its own NEFF, that of a raw trace is less the copies on chip.
Bytes measuredHbmBytesOf(const Inspection& inspection, const DeviceProfile& profile);

/// The figures of a profile alone: its times, its traffic, each lane's busy time and each kind of instruction.
std::vector<FigurePair> figuresOf(const DeviceProfile& profile);

/// Says so if the profile is from another kind of core than `target`. Otherwise it is empty.
std::string otherTargetNote(const Target& target, const DeviceProfile& profile);

/// Says so, and how it shows, if the profile is of another program than the inspected one. Otherwise it is empty. The
/// difference between their figures is then no error of the simulation.
std::string otherProgramNote(const Inspection& inspection, const DeviceProfile& profile);

/// What to know before comparing them.
std::vector<std::string> notesOn(const Inspection& inspection, const DeviceProfile& profile);

} // namespace pga
