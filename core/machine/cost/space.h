#pragma once

#include "core/base/ir/module.h"
#include "core/machine/target/target.h"

#include <algorithm>

namespace pga {

// All of these are bytes per partition, of SBUF or PSUM.

inline Bytes capacityOf(Memory memory, const Target& target)
{
    return memory == Memory::Psum ? target.psumBankBytes * target.psumBanks : target.sbufBytes;
}

/// SBUF is handed out in words of 8 bytes, and PSUM in banks.
inline Bytes allocatedSizeOf(Bytes bytes, Memory memory, const Target& target)
{
    return Bytes(roundUp(bytes.value, memory == Memory::Psum ? target.psumBankBytes.value : 8));
}

inline Bytes allocatedSizeOf(const Tensor& tensor, const Target& target)
{
    return allocatedSizeOf(tensor.bytesPerPartition(), tensor.memory, target);
}

/// What an instruction's operands in one memory take together. A tensor counts once, however many of them it holds.
inline Bytes demandOf(const Module& module, const Instruction& instruction, Memory memory, const Target& target)
{
    const std::span<const Operand> operands = module.operandsOf(instruction);
    Bytes demand;
    for (auto operand = operands.begin(); operand != operands.end(); ++operand) {
        if (operand->isAccess() && module.tensors[operand->tensor].memory == memory
            && std::ranges::find(operands, operand->tensor, &Operand::tensor) == operand)
            demand += allocatedSizeOf(module.tensors[operand->tensor], target);
    }
    return demand;
}

} // namespace pga
