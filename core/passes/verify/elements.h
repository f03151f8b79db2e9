#pragma once

#include "core/base/ir/pattern.h"

namespace pga {

/// Calls visit(index) for each element of an access, one by one. It is slow, and too plain to share a fault with the
/// analysis that the passes use.
template <typename Visit>
void forEachElement(std::span<const Pair> pairs, std::int64_t offset, const Visit& visit)
{
    for (std::int64_t index = 0; index < pairs[0].count; ++index, offset += pairs[0].step) {
        if (pairs.size() == 1)
            visit(static_cast<std::size_t>(offset));
        else
            forEachElement(pairs.subspan(1), offset, visit);
    }
}

} // namespace pga
