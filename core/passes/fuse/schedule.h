#pragma once

#include "core/machine/target/target.h"
#include "core/passes/split/split.h"

namespace pga {

/// A legal order in which pieces live briefly. Neighbouring phases are interleaved, those that hand over the most
/// first, and the result is kept only where it lowers the pressure on SBUF.
std::vector<InstructionId> schedule(const Analysis& analysis, const IdVector<TensorId, TensorRole>& roles,
                                    const Target& target, const std::stop_token& stop);

} // namespace pga
