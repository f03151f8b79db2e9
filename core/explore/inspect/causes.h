#pragma once

#include "core/machine/target/target.h"
#include "core/passes/profile/events.h"

#include <array>

namespace pga {

/// What cycles are spent on. The first four are work that the model needs, and the rest are losses.
enum class Cause : std::uint8_t {
    Matmuls,
    Float32Matmuls,
    EngineWork, ///< Elementwise work, reductions and copies.
    Traffic, ///< Moving inputs, constants and outputs once.
    ExtraTraffic, ///< Moving them again, and moving anything else.
    ExtraMatmuls, ///< Products that the model does not have: with zeros, or made twice for a split.
    IdlePartitions,
    ShortRuns,
    Transposes,
    Spills,
    Overheads, ///< Triggers, start-ups, stationary loads and latencies.
    Guessed,
};
constexpr std::size_t causeCount = 12;

constexpr bool isLoss(Cause cause)
{
    return cause > Cause::Traffic;
}

/// In JSON and in records. Other programs rely on these.
constexpr auto causeKeys =
    enumNames<Cause>("matmuls", "float32_matmuls", "engine_work", "traffic", "extra_traffic", "extra_matmuls",
                     "idle_partitions", "short_dma_runs", "transposes", "spills", "overheads", "guessed");
static_assert(causeKeys.names.size() == causeCount);

constexpr auto allCauses = [] {
    std::array<Cause, causeCount> causes{};
    for (std::size_t index = 0; index < causeCount; ++index)
        causes[index] = static_cast<Cause>(index);
    return causes;
}();

/// "idle partitions"
std::string_view nameOf(Cause cause);

struct CyclesByCause {
    std::array<Cycles, causeCount> cycles{};

    Cycles& operator[](Cause cause) { return cycles[static_cast<std::size_t>(cause)]; }
    Cycles operator[](Cause cause) const { return cycles[static_cast<std::size_t>(cause)]; }
    CyclesByCause& operator+=(const CyclesByCause& other);
    Cause largest() const;
    bool operator==(const CyclesByCause&) const = default;
};

/// What an instruction is for, which it cannot tell alone.
struct Purpose {
    double neededMacs = 1; ///< The share of its work that was called for, like the next.
    double neededTraffic = 1;
    bool finishesTranspose = false; ///< It copies one's result out of PSUM.
};

/// Divides `cycles` from the event's start among the causes, so that they add up. What lies past its end is latency.
CyclesByCause causesOf(const Event& event, Cycles cycles, Purpose purpose, const Module& module, const Target& target);

/// The most partitions that any of its operands walks on chip, and the most elements that one has in all.
struct Breadth {
    std::int64_t partitions = 1;
    std::int64_t elements = 0;
};
Breadth breadthOf(const Module& module, const Instruction& instruction);

} // namespace pga
