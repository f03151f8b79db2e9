#pragma once

#include "core/base/ir/module.h"
#include "core/machine/target/target.h"

#include <stop_token>

// What the compiler of `neuronxcc.nki` does to a kernel before it schedules it. That of `nki` takes one as it is.

namespace pga {

/// Work that a loop repeats is done once, and its tile kept, if SBUF has the room.
void hoistRepeatedWork(Module& module, const Target& target, const std::stop_token& stop = {});

/// A row that a matmul has spread over the partitions is read straight from PSUM, if only one instruction needs it.
void readBroadcastsFromPsum(Module& module);

} // namespace pga
