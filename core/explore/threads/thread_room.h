#pragma once

#include <cstddef>

namespace pga {

/// How many of `wanted` new threads leave this process room to work, under a limit such as `ulimit -v`. At least 1.
std::size_t threadsThatFit(std::size_t wanted);

} // namespace pga
