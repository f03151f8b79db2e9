#pragma once

#include "core/base/analysis/analysis.h"
#include "core/machine/target/variation.h"
#include "core/passes/profile/events.h"

namespace pga {

/// A legal order of a module's instructions.
struct Order {
    IdVector<Position, InstructionId> instructions;
    IdVector<InstructionId, Position> positions;
};

/// The program's order, with each load and fill moved down to its first use. It then holds no space that it need not,
/// and where a front end happened to put it makes no difference. List scheduling decides how far it runs ahead.
Order orderByNeed(const Analysis& analysis, const Variation& variation);

/// Its tiles are not from our own lowering.
inline bool hasGivenOrder(const Module& module)
{
    return !module.tables->modelMacs;
}

/// It reads nothing on chip and writes only there, so delaying it keeps nothing else alive.
bool onlyBringsData(const Module& module, const Instruction& instruction);

} // namespace pga
