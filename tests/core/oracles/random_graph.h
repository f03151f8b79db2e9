#pragma once

#include "tests/core/oracles/graph_interpreter.h"

namespace pga::test {

/// The usual ones are small enough to be interpreted.
struct RandomSizes {
    std::int64_t elements = 40'000;
    std::int64_t macs = 1'500'000;
    std::int64_t extraSteps = 0;

    /// Thousands of instructions.
    static RandomSizes large() { return {16'000'000, 4'000'000'000, 6}; }
};

/// A few primitives of any kind in a row, with sizes that straddle the edges of tiles. Its values stay whole numbers.
Graph randomGraph(std::uint32_t seed, RandomSizes sizes = {});

/// Takes a random region of each output, with strides.
Graph withSlicedOutputs(Graph graph, std::uint32_t seed);

/// Small whole numbers for each parameter; for those of an integer type, none negative.
NamedValues randomInputs(const Graph& graph);

} // namespace pga::test
