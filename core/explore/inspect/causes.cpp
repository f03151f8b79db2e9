// An instruction's time is set against two ideals: the same work with nothing but the idle partitions wasted, and with
// nothing wasted. Say that a transfer on 32 partitions takes 500 cycles. In long runs it would take 400, and on all 128
// partitions 100. Then short runs cost 100, idle partitions cost 300, and 100 are the traffic itself.

#include "core/explore/inspect/causes.h"

#include "core/base/analysis/module_stats.h"
#include "core/machine/cost/cost_model.h"
#include "core/machine/cost/peak_rates.h"

#include <cmath>

namespace pga {
namespace {

/// An instruction's ideal times in cycles, and what to call the differences.
struct Ideals {
    Cause beyondSteady = Cause::Overheads;
    double steady = 0; ///< On the partitions that it uses.
    double filled = 0; ///< On all of them.
    double needed = 0; ///< With only the work that was called for.
    Cause work = Cause::EngineWork;
    Cause unneeded = Cause::EngineWork;
};

double fillOf(std::int64_t partitions)
{
    return static_cast<double>(std::clamp<std::int64_t>(partitions, 1, partitionCount)) / partitionCount;
}

Ideals idealsOfTransfer(const Module& module, const Instruction& transfer, double neededShare, const Target& target)
{
    TransferShape shape = transferShapeOf(module, transfer, target);
    shape.run = shape.charged;
    const auto steady = static_cast<double>(transferCost(shape, target).busy.value);
    shape.partitions = partitionCount;
    const auto filled = static_cast<double>(transferCost(shape, target).busy.value);
    return {.beyondSteady = Cause::ShortRuns,
            .steady = steady,
            .filled = filled,
            .needed = filled * neededShare,
            .work = Cause::Traffic,
            .unneeded = Cause::ExtraTraffic};
}

Ideals idealsOfMatmul(const Module& module, const Instruction& matmul, double neededShare, const Target& target)
{
    const Operand& moving = module.inputsOf(matmul)[0];
    const double atPeak = 2e-3 * static_cast<double>(matmulMacsOf(module, matmul))
        / peakTeraflopsOf(matmulTypeOf(module, matmul), target);
    const double filled = atPeak * 100 / static_cast<double>(target.tensorEfficiency);
    const double fill =
        fillOf(partitionsOf(module, moving)) * fillOf(partitionsOf(module, module.outputsOf(matmul)[0]));
    Ideals ideals{.steady = filled / fill, .filled = filled, .needed = filled};
    // An operator with no products of its own uses matmuls to sum or to copy across partitions.
    if (neededShare > 0) {
        ideals.needed *= neededShare;
        ideals.work = moving.dtype == DType::Float32 ? Cause::Float32Matmuls : Cause::Matmuls;
        ideals.unneeded = Cause::ExtraMatmuls;
    }
    return ideals;
}

/// Starting up counts as long as the shortest instruction.
Ideals idealsOnEngine(const Module& module, const Instruction& instruction, double busy, const Target& target)
{
    const Breadth breadth = breadthOf(module, instruction);
    const double each = static_cast<double>(breadth.elements) / static_cast<double>(breadth.partitions);
    const double steady = busy * each / std::max(each + static_cast<double>(target.shortestInstruction.value), 1.0);
    const double filled = steady * fillOf(breadth.partitions);
    return {.steady = steady, .filled = filled, .needed = filled};
}

std::optional<Cause> soleCauseOf(const Event& event, Purpose purpose, const Module& module)
{
    if (event.isSpill())
        return Cause::Spills;
    if (event.kind == EventKind::TableLoad)
        return Cause::Overheads;
    if (event.approximated)
        return Cause::Guessed;
    if (purpose.finishesTranspose || module.operationOf(module.instructions[event.instruction]).isTranspose)
        return Cause::Transposes;
    return event.lane == Lane::DmaTrigger ? std::optional(Cause::Overheads) : std::nullopt;
}

} // namespace

std::string_view nameOf(Cause cause)
{
    return enumNames<Cause>("matmuls", "float32 matmuls", "elementwise work", "HBM bandwidth", "extra traffic",
                            "extra matmuls", "idle partitions", "short DMA runs", "transposes", "spills", "overheads",
                            "approximated operators")[cause];
}

CyclesByCause& CyclesByCause::operator+=(const CyclesByCause& other)
{
    std::ranges::transform(cycles, other.cycles, cycles.begin(), std::plus());
    return *this;
}

Cause CyclesByCause::largest() const
{
    return static_cast<Cause>(std::ranges::max_element(cycles) - cycles.begin());
}

CyclesByCause causesOf(const Event& event, Cycles cycles, Purpose purpose, const Module& module, const Target& target)
{
    CyclesByCause causes;
    if (const std::optional<Cause> sole = soleCauseOf(event, purpose, module)) {
        causes[*sole] = cycles;
        return causes;
    }
    const Instruction& instruction = module.instructions[event.instruction];
    const auto busy = static_cast<double>((event.end - event.start).value);
    Ideals ideals;
    if (event.lane == Lane::Dma)
        ideals = idealsOfTransfer(module, instruction, purpose.neededTraffic, target);
    else if (matmulMacsOf(module, instruction) > 0)
        ideals = idealsOfMatmul(module, instruction, purpose.neededMacs, target);
    else
        ideals = idealsOnEngine(module, instruction, busy, target);

    const double scale = std::min(static_cast<double>(cycles.value) / std::max(busy, 1.0), 1.0);
    const auto keepOnly = [&](double ideal, Cause ofTheRest) {
        const Cycles kept = std::min(cycles, Cycles(std::llround(std::min(ideal, busy) * scale)));
        causes[ofTheRest] += std::exchange(cycles, kept) - kept;
    };
    keepOnly(busy, Cause::Overheads);
    keepOnly(ideals.steady, ideals.beyondSteady);
    keepOnly(ideals.filled, Cause::IdlePartitions);
    keepOnly(ideals.needed, ideals.unneeded);
    keepOnly(0, ideals.work);
    return causes;
}

Breadth breadthOf(const Module& module, const Instruction& instruction)
{
    Breadth breadth;
    for (const Operand& operand : module.operandsOf(instruction)) {
        if (!operand.isAccess())
            continue;
        if (module.tensors[operand.tensor].onChip())
            breadth.partitions = std::max(breadth.partitions, partitionsOf(module, operand));
        breadth.elements = std::max(breadth.elements, module.patternOf(operand).elements());
    }
    return breadth;
}

} // namespace pga
