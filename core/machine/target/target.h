#pragma once

#include "core/base/support/units.h"

#include <string>
#include <string_view>
#include <vector>

namespace pga {

/// Ticks of one engine's own clock.
using Ticks = Quantity<struct TicksTag>;

struct Clock {
    std::int64_t megahertz = 1000;

    /// Rounded up.
    Cycles timeOf(Ticks ticks) const { return Cycles(ceilDiv(ticks.value * 1000, megahertz)); }
    bool operator==(const Clock&) const = default;
};

/// One NeuronCore. The files under resources/targets give each constant's unit and source.
struct Target {
    std::string name;
    std::string arch; ///< As BIR spells it.
    std::vector<std::string> otherNames;
    /// Its name, its arch and the values that its file sets, as JSON. Prose, layout and defaults are no part of it.
    std::string identity;
    std::string description; ///< All of its file, as compact JSON with sorted keys.
    std::string file; ///< Empty unless it was loaded from one.
    std::vector<std::string> warnings; ///< One for each constant that took its default.

    Bytes sbufBytes; ///< Usable, per partition.
    std::int64_t psumBanks = 0;
    Bytes psumBankBytes; ///< Per partition.

    Clock tensorClock;
    Clock scalarClock;
    Clock vectorClock;
    Clock gpSimdClock;
    Ticks shortestInstruction;
    std::int64_t tensorEfficiency = 100; ///< The percentage of its clock that a run of matmuls sustains.
    Cycles stationaryLoad; ///< Of 128 columns. It overlaps the streaming of another tile.
    std::int64_t matmulFloat32Factor = 1;
    std::int64_t transposeFloat32Factor = 1;
    std::int64_t matmulFloat8Rows = 1; ///< The rows of a contraction that each partition can hold in an 8-bit float.
    std::int64_t matmulMxRows = 1; ///< The same for microscaled operands; 1 if the engine cannot apply their scales.
    std::int64_t tensorColdPace = 100; ///< A percentage of the full pace, at the start and after a pause.
    Cycles tensorWindow; ///< The period over which the Tensor engine's activity is judged, to set its pace.
    std::int64_t tensorWarmingRows = 1; ///< The fewest that a matmul must fill to warm a cold engine.
    // Start-ups keep the engine busy.
    Ticks scalarStartup;
    Ticks activationStartup;
    Ticks activationStartupFromPsum;
    Ticks vectorStartup;
    Ticks tensorScalarStartup; ///< On Vector.
    Ticks gpSimdStartup;
    // Latencies run from the end of an instruction's issue until its result can be used.
    Cycles matmulLatency;
    Ticks scalarLatency;
    Ticks vectorLatency;
    Cycles handover; ///< What a result takes on top of that, until an engine that waits for it starts.
    Cycles tableLoad; ///< Of the Scalar engine's functions.
    Cycles registerOp;
    Cycles registerLoad;
    // Per element.
    Ticks reciprocalCost;
    Ticks vectorTwoInputs; ///< Both in SBUF.
    Ticks scalarWideStride;
    Ticks scatteredWrite; ///< On top, for an element of under four bytes at a wide stride.
    std::int64_t vectorHalfSpeedup = 1; ///< For contiguous 16-bit floats in SBUF.
    std::int64_t vectorFloat32Speedup = 1; ///< For a contiguous copy or tensor-scalar in SBUF.
    std::int64_t scalarHalfSpeedup = 1;
    /// Vector cannot use SBUF together with GpSimd, nor PSUM together with Scalar.
    bool enginesSharePorts = false;

    std::int64_t dmaEngines = 1;
    Bytes dmaEngineRate; ///< Per microsecond, so that half of a rate is exact.
    // The percentages of that rate which transfers from HBM sustain, and those that only write to it.
    std::int64_t hbmReadEfficiency = 100;
    std::int64_t hbmWriteEfficiency = 100;
    // A trigger keeps its engine busy. A latency runs from its start until the transfer can start. Descriptors are
    // worked out at run time by the hardware, or by GpSimd itself, or else are static.
    Cycles dmaTrigger;
    Cycles dmaLatency;
    Cycles dmaTriggerOnGpSimd;
    Cycles dmaLatencyOnGpSimd;
    Cycles dmaStaticTrigger;
    Cycles dmaStaticLatency;
    Cycles dmaSpacing; ///< The least time between two transfers of any queues, each of whose engines has to signal.
    Cycles dmaCompletion; ///< From the end of a transfer until others can use its result.
    // Each contiguous run is a packet of its own. With short ones, these two limit an engine rather than its rate.
    std::int64_t dmaPacketSpeed = 100; ///< Within a packet, as a percentage of the rate.
    Cycles dmaPacketGap;
    Bytes dmaShortestRun; ///< At the rate, shorter runs count as this long.
    Cycles dmaShortWrite; ///< For each run of a few bytes that an engine writes to HBM.
    // A transposing transfer's speed, as a percentage of a plain one's.
    std::int64_t dmaTransposeFromHbm = 100;
    std::int64_t dmaTransposeOnChip = 100;

    Cycles launch;

    // Of the whole chip. No core can use another's share.
    std::int64_t cores = 1;
    Bytes hbmBytes;
    Bytes hbmOfACore() const { return hbmBytes / cores; }

    /// Seeds a variation of timing, order and capacity; 0 is none. It is a setting, and no part of the file.
    std::uint64_t scheduleSeed = 0;

    bool operator==(const Target&) const = default;
};

/// "trn1", "trn2", "trn3".
std::vector<std::string> builtinTargetNames();

/// A built-in target by its name or a BIR `arch`, or else the target file at that path, or else a built-in one as
/// people write it: "TRN2", "Trainium 2", or the instance type "trn2.48xlarge". Throws Error.
Target loadTarget(const std::string& nameOrPath);

/// Whether it is one of the names above, and so need not be a file.
bool namesBuiltinTarget(std::string_view name);

/// The target for a module's `arch`: trn1 if that is empty. Throws Error (Unsupported) for an unknown one.
Target targetForArch(std::string_view arch);

/// Whether the target is of that architecture, under any of its names.
bool isArchOf(std::string_view arch, const Target& target);

/// "MHz". There must be such a constant.
std::string unitOfConstant(std::string_view key);

/// Whether it is, or is a true copy of, one that is built in.
bool isBuiltin(const Target& target);

/// From the text of a target file. A constant that it leaves out, as an older file will, takes the value of the
/// built-in target with the same `arch`, or else trn1's. Throws Error.
Target parseTarget(std::string text);

} // namespace pga
