#include "core/passes/profile/allocation.h"

#include "core/passes/profile/placement.h"
#include "core/passes/profile/spreading.h"

#include <fmt/core.h>

namespace pga {
namespace {

constexpr std::int64_t sbufAlignment = 8;

/// What an instruction's operands need of one memory, each tensor counted once.
Bytes demandOf(const Module& module, const Instruction& instruction, Memory memory, const Target& target)
{
    std::vector<TensorId> tensors;
    for (const Operand& operand : module.operandsOf(instruction)) {
        if (operand.isAccess() && module.tensors[operand.tensor].memory == memory)
            tensors.push_back(operand.tensor);
    }
    std::ranges::sort(tensors);
    tensors.erase(std::ranges::unique(tensors).begin(), tensors.end());
    Bytes demand;
    for (const TensorId id : tensors)
        demand += allocatedSizeOf(module.tensors[id], target);
    return demand;
}

std::string whyInfeasible(const Module& module, InstructionId id, Memory memory, const Target& target)
{
    const Instruction& instruction = module.instructions[id];
    const Bytes capacity = capacityOf(memory, target);
    const auto shortfall = [&](Bytes needed) {
        return fmt::format("{} bytes of {} per partition, but {} has {}", needed.value, nameOf(memory), target.name,
                           capacity.value);
    };
    for (const Operand& operand : module.operandsOf(instruction)) {
        if (!operand.isAccess() || module.tensors[operand.tensor].memory != memory)
            continue;
        if (const Bytes size = allocatedSizeOf(module.tensors[operand.tensor], target); size > capacity)
            return fmt::format("tensor {}, used by instruction {}, needs {}", module.nameOf(operand.tensor),
                               module.nameOf(id), shortfall(size));
    }
    if (const Bytes demand = demandOf(module, instruction, memory, target); demand > capacity)
        return fmt::format("the operands of instruction {} together need {}", module.nameOf(id), shortfall(demand));
    return {};
}

} // namespace

std::string whyInfeasible(const Module& module, const Target& target)
{
    IdVector<TensorId, Bytes> sizes(module.tensors.size());
    for (const TensorId id : module.tensors.ids())
        sizes[id] = module.tensors[id].onChip() ? allocatedSizeOf(module.tensors[id], target) : Bytes();
    for (const InstructionId id : module.instructions.ids()) {
        // These count a tensor once for each operand, so they are only a first test.
        Bytes sbuf;
        Bytes psum;
        for (const Operand& operand : module.operandsOf(module.instructions[id])) {
            if (operand.isAccess())
                (module.tensors[operand.tensor].memory == Memory::Psum ? psum : sbuf) += sizes[operand.tensor];
        }
        for (const auto& [memory, atMost] : {std::pair(Memory::Sbuf, sbuf), std::pair(Memory::Psum, psum)}) {
            if (atMost <= capacityOf(memory, target))
                continue;
            if (std::string reason = whyInfeasible(module, id, memory, target); !reason.empty())
                return reason;
        }
    }
    return {};
}

Allocation allocate(const Analysis& analysis, const Target& target, const std::stop_token& stop)
{
    Placement placement = placeTightly(analysis, target, stop);
    Allocation allocation{.predecessors = spread(analysis.module, placement, target, stop),
                          .peakSbuf = placement.peakSbuf};
    allocation.residencies = std::move(placement.residencies);
    return allocation;
}

Bytes capacityOf(Memory memory, const Target& target)
{
    return memory == Memory::Psum ? target.psumBankBytes * target.psumBanks : target.sbufBytes;
}

Bytes allocatedSizeOf(const Tensor& tensor, const Target& target)
{
    return Bytes(roundUp(tensor.bytesPerPartition().value,
                         tensor.memory == Memory::Psum ? target.psumBankBytes.value : sbufAlignment));
}

bool isReloadable(const Analysis& analysis, OperandId write)
{
    const Module& module = analysis.module;
    const Instruction& instruction = analysis.instructionOf(write);
    return isPlainCopy(module, instruction)
        && !module.tensors[module.operands[instruction.firstOperand].tensor].onChip()
        && analysis.dataflow.overwritersOf(instruction.firstOperand).empty();
}

} // namespace pga
