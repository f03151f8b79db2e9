#pragma once

#include "tests/core/frontend/oracles/graph_interpreter.h"

namespace pga::test {

/// A few primitives of any kind in a row, with sizes that straddle the edges of tiles. Its values stay whole numbers.
Graph randomGraph(std::uint32_t seed);

/// Small whole numbers for each parameter; for those of an integer type, none negative.
NamedValues randomInputs(const Graph& graph);

} // namespace pga::test
