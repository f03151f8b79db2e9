#pragma once

#include "core/base/ir/module.h"
#include "core/machine/target/target.h"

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

} // namespace pga
