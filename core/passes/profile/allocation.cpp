#include "core/passes/profile/allocation.h"

#include "core/machine/cost/space.h"

#include <fmt/format.h>

namespace pga {
namespace {

/// An instruction's tensors in one memory, each once, and the largest first.
std::vector<TensorId> tensorsOf(const Module& module, const Instruction& instruction, Memory memory)
{
    std::vector<TensorId> tensors;
    for (const Operand& operand : module.operandsOf(instruction)) {
        if (operand.isAccess() && module.tensors[operand.tensor].memory == memory
            && std::ranges::count(tensors, operand.tensor) == 0)
            tensors.push_back(operand.tensor);
    }
    std::ranges::stable_sort(tensors, std::greater(),
                             [&](TensorId id) { return module.tensors[id].bytesPerPartition(); });
    return tensors;
}

/// "I-6 (Matmult, of operator dot.3)".
std::string instructionLabelOf(const Module& module, InstructionId id)
{
    const Instruction& instruction = module.instructions[id];
    const std::string_view source = module.nameOf(instruction.modelOperator);
    return fmt::format("{} ({}{}{})", module.nameOf(id), module.operationOf(instruction).opcode,
                       source.empty() ? "" : ", of operator ", source);
}

std::string shortfallOf(const Module& module, InstructionId id, Memory memory, const Target& target)
{
    constexpr std::size_t mostListed = 8;
    const std::vector<TensorId> tensors = tensorsOf(module, module.instructions[id], memory);
    const auto sizeOfTensor = [&](TensorId tensor) { return allocatedSizeOf(module.tensors[tensor], target); };
    const Bytes capacity = capacityOf(memory, target);
    const auto shortfall = [&](Bytes needed) {
        return fmt::format("{} bytes of {} per partition, but {} has {}", needed.value, nameOf(memory), target.name,
                           capacity.value);
    };
    if (const Bytes largest = sizeOfTensor(tensors.front()); largest > capacity)
        return fmt::format("tensor {}, used by instruction {}, needs {}", module.nameOf(tensors.front()),
                           instructionLabelOf(module, id), shortfall(largest));

    const Bytes demand = demandOf(module, module.instructions[id], memory, target);
    if (demand <= capacity)
        return {};
    std::string list;
    for (const TensorId tensor : std::span(tensors).first(std::min(tensors.size(), mostListed)))
        list +=
            fmt::format("{}{} takes {}", list.empty() ? "" : ", ", module.nameOf(tensor), sizeOfTensor(tensor).value);
    if (tensors.size() > mostListed)
        list += fmt::format(", and {} more take the rest", tensors.size() - mostListed);
    return fmt::format("the operands of instruction {} together need {}: {}", instructionLabelOf(module, id),
                       shortfall(demand), list);
}

} // namespace

std::string whyInfeasible(const Module& module, const Target& target)
{
    if (!module.tables->fault.empty())
        return module.tables->fault;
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
            if (std::string reason = shortfallOf(module, id, memory, target); !reason.empty())
                return reason;
        }
    }
    return {};
}

std::string whyOutOfReach(const Program& program, const Target& target)
{
    // What a target calls usable leaves this out for dynamic DMA. The compiler lays it first, or else uses it.
    constexpr Bytes reserve{16384};
    for (const Residency& place : program.residencies) {
        const Bytes there = capacityOf(place.memory, target) + (place.memory == Memory::Sbuf ? reserve : Bytes());
        if (place.address + place.size > there)
            return fmt::format("the compiled program uses {} up to byte {} of a partition, but {} has {}",
                               nameOf(place.memory), (place.address + place.size).value, target.name, there.value);
    }
    return {};
}

Bytes addressedBytesOf(const Program& program, Memory memory)
{
    std::vector<std::pair<Bytes, Bytes>> ranges;
    for (const Residency& place : program.residencies) {
        if (place.memory == memory)
            ranges.emplace_back(place.address, place.address + place.size);
    }
    std::ranges::sort(ranges);
    Bytes bytes;
    Bytes reached;
    for (const auto& [begin, end] : ranges) {
        bytes += std::max(end - std::max(begin, reached), Bytes());
        reached = std::max(reached, end);
    }
    return bytes;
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
