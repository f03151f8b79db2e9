#include "core/passes/profile/lower_bound.h"

#include "core/base/analysis/module_stats.h"
#include "core/base/support/stop.h"
#include "core/machine/cost/cost_cache.h"
#include "core/machine/cost/peak_rates.h"
#include "core/machine/program/execute.h"
#include "core/passes/fuse/dead_code.h"

namespace pga {
namespace {

std::pair<Cycles, std::string_view> largestPartOf(const LowerBound& bound)
{
    using Part = std::pair<Cycles, std::string_view>;
    return std::ranges::max({Part(bound.traffic, "HBM traffic"), Part(bound.tensor, "Tensor"),
                             Part(bound.scalar, "Scalar"), Part(bound.vector, "Vector"), Part(bound.gpSimd, "GpSimd"),
                             Part(bound.scalarAndVector, "Scalar and Vector")},
                            {}, &Part::first);
}

/// Only internal tensors are ever split, so the others stay in HBM.
Bytes externalTrafficOf(const Module& module, const Instruction& instruction)
{
    Bytes traffic;
    for (const Operand& operand : module.operandsOf(instruction)) {
        if (operand.isAccess() && module.tensors[operand.tensor].kind != TensorKind::Internal)
            traffic += hbmTrafficOf(module, instruction, operand);
    }
    return traffic;
}

} // namespace

Cycles LowerBound::of(Lane lane) const
{
    return std::array<Cycles, laneCount>{tensor, scalar, vector, gpSimd, Cycles(), traffic}[indexOf(lane)];
}

Cycles LowerBound::cycles() const
{
    return largestPartOf(*this).first;
}

std::string_view LowerBound::limit() const
{
    return largestPartOf(*this).second;
}

std::string LowerBound::limitInWords() const
{
    std::string name(limit());
    if (name.starts_with("HBM"))
        return name;
    return "the " + name + (name.find(' ') == std::string::npos ? " engine" : " engines");
}

LowerBound lowerBoundOf(const Analysis& analysis, const Target& target, const std::stop_token& stop)
{
    const Module& module = analysis.module;
    const IdSet<InstructionId> dead = findDeadInstructions(analysis, IdSet<InstructionId>(module.instructions.size()));
    IdVector<CostId, Cost> costs;
    CostCache cache(module, target, Operands::Cheapest, costs);
    Bytes traffic;
    std::array<Cycles, laneCount> fixed{};
    Cycles movable;
    for (const InstructionId id : module.instructions.ids()) {
        throwIfStopped(stop);
        if (dead.contains(id))
            continue;
        const Instruction& instruction = module.instructions[id];
        traffic += externalTrafficOf(module, instruction);
        if (isPlainCopy(module, instruction) || isConstantMemset(module, instruction))
            continue;
        const Cost& cost = costs[cache.of(instruction)];
        if (cost.alternative)
            movable += std::min(cost.preferred.busy, cost.alternative->busy);
        else
            fixed[indexOf(cost.preferred.lane)] += cost.preferred.busy;
    }
    const auto on = [&](Lane lane) { return fixed[indexOf(lane)]; };
    return {.traffic = timeToMove(traffic, target),
            .tensor = on(Lane::Tensor),
            .scalar = on(Lane::Scalar),
            .vector = on(Lane::Vector),
            .gpSimd = on(Lane::GpSimd),
            .scalarAndVector = (on(Lane::Scalar) + on(Lane::Vector) + movable) / 2};
}

LowerBound lowerBoundOf(const Module& module, const Program& program, const Target& target, const std::stop_token& stop)
{
    const Execution execution = execute(module, program, target, stop);
    std::array<Cycles, laneCount> busy{};
    for (const StepId id : execution.startOrder) {
        if (const Step& step = program.steps[id]; step.action != Action::Transfer)
            busy[indexOf(laneOf(step.engine))] += execution.costOf(id).preferred.busy;
    }
    const auto on = [&](Lane lane) { return busy[indexOf(lane)]; };
    return {timeToMove(execution.hbmBytes, target), on(Lane::Tensor), on(Lane::Scalar), on(Lane::Vector),
            on(Lane::GpSimd)};
}

} // namespace pga
