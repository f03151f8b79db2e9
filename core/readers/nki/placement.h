#pragma once

#include "core/base/ir/module.h"
#include "core/machine/target/target.h"

namespace pga::nki {

/// Where a kernel has put a tile itself, by direct allocation.
struct Place {
    std::int64_t partition = 0;
    Bytes address{};
};

using Places = std::vector<std::pair<TensorId, Place>>;

/// The first that does not lie within its memory, and a sentence that says so. No valid id if all do.
std::pair<TensorId, std::string> misplacedAmong(const Places& places, const Module& module, const Target& target);

/// Makes one tensor of those whose addresses overlap, so that each waits for the others as it does on the chip.
/// The scheduler still chooses where that one lies.
void joinOverlapping(Module& module, Places places);

} // namespace pga::nki
