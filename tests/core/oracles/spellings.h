#pragma once

#include "core/graph/ir/graph.h"

namespace pga::test {

/// A few layers of a network, picked and sized by `seed`. `style` only picks how each is written, among the ways that
/// frameworks and their exporters have. Inputs have the same names and values in all styles.
/// With a `scale` of 1 the graph is small enough to be interpreted.
Graph spelledGraph(std::uint32_t seed, std::uint32_t style, std::int64_t scale);

} // namespace pga::test
