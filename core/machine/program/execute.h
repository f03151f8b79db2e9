#pragma once

#include "core/machine/cost/cost_model.h"
#include "core/machine/program/program.h"

#include <stop_token>
#include <utility>

namespace pga {

constexpr Cycles never(std::numeric_limits<std::int64_t>::max());

/// When one step ran, and what it last waited for.
struct StepRun {
    Cycles ready{}; ///< When its waits were met, and for a transfer its trigger had taken effect.
    Cycles start{};
    Cycles end{}; ///< Its engine, or its DMA engines, are busy in [start, end).
    Cycles available{}; ///< When a step that waits for it can start.
    StepId blocker{}; ///< It is no step that only synchronises.
    CostId cost{};
    bool waitedForSpace = false;
    // The DMA engines of a transfer.
    std::uint8_t firstEngine = 0;
    std::uint8_t endEngine = 0;
};

/// One run of a program.
struct Execution {
    IdVector<StepId, StepRun> runs;
    IdVector<CostId, Cost> costs;
    std::vector<StepId> startOrder; ///< Without those that only synchronise.
    StepId last{}; ///< The step that ends last.
    Cycles end{};
    Bytes hbmBytes{};
    Bytes spillBytes{};

    const Cost& costOf(StepId step) const { return costs[runs[step].cost]; }

    /// Calls visit(step, its part of the path), from the last step back to one that starts at time 0.
    template <typename Visit>
    void walkCriticalPath(const Visit& visit) const
    {
        Cycles until = end;
        for (StepId step = last; step.valid(); step = runs[step].blocker)
            visit(step, std::exchange(until, runs[step].start) - runs[step].start);
    }
};

/// What a step is spared in a what-if.
struct Relief {
    static constexpr std::uint16_t whole = 50'000;

    // The shares that it keeps.
    std::uint16_t busy = whole;
    std::uint16_t latency = whole; ///< And for a transfer, of the spacing from the next one.

    static Cycles keptOf(Cycles time, std::uint16_t share)
    {
        return share == whole ? time : Cycles((scaled(time.value, std::int64_t{2} * share, whole) + 1) / 2);
    }
    void applyTo(LaneCost& cost) const
    {
        cost.busy = keptOf(cost.busy, busy);
        cost.latency = keptOf(cost.latency, latency);
    }
    /// A transfer that is not needed needs no trigger.
    Relief ofItsTrigger() const { return {latency, latency}; }
    auto operator<=>(const Relief&) const = default;
};

using Reliefs = IdVector<StepId, Relief>;

/// The machine. It runs a program over a module's instructions, ours or the real compiler's, and decides nothing.
/// In a what-if, each step has a relief.
/// Throws Error (Invalid), which names the step, if a wait never ends. Or throws Stopped.
Execution execute(const Module& module, const Program& program, const Target& target, const std::stop_token& stop = {},
                  const Reliefs& reliefs = {});

} // namespace pga
