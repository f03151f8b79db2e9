#pragma once

#include "core/base/ir/module.h"

namespace pga {

/// What must come before each instruction, found by following every byte through the program. It shares nothing with
/// Dataflow or forEachPrecedence, so that it can judge what is built on them. It suits only small modules.
struct ByteHistory {
    explicit ByteHistory(const Module& module);

    /// Those that last wrote a byte that it touches, that have since read a byte that it writes, or that last had
    /// hidden effects if it has some too. Ascending.
    IdVector<InstructionId, std::vector<InstructionId>> predecessors;
    /// The earliest instruction whose data an access sees; no valid id if it sees none.
    IdVector<OperandId, InstructionId> oldestSources;
};

} // namespace pga
