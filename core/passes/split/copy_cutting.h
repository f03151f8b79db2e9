#pragma once

#include "core/passes/split/piece.h"

#include <functional>

namespace pga {

/// Both ends of a copy, or of a part of one, in the tensors as they were before the split.
struct CopyPart {
    Address from;
    Address to;
};

/// Cuts a copy into few parts that each reach the pieces with a single access. An end without a layout stays where
/// it is. The copy must have a copyShapeOf.
void cutCopy(const CopyPart& whole, const std::optional<PieceLayout>& from, const std::optional<PieceLayout>& to,
             const std::function<void(const CopyPart&)>& visit);

/// The DMA transfers that a load or a save becomes, if the end `inHbm` moves into a piece and it must be cut for that.
std::int64_t transfersAfterCutting(const Module& module, const Instruction& copy, OperandId inHbm,
                                   const PieceLayout& layout);

} // namespace pga
