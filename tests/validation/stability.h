#pragma once

#include "core/graph/ir/graph.h"

#include <vector>

namespace pga::validation {

/// How far a graph's heatmap on trn1 moves under changes that should not matter. All are shares: 0.02 is 2%.
struct Stability {
    /// For each cell with 256, 1024 and 4096 bytes more SBUF, and with the operands of each addition swapped.
    std::vector<double> slowdowns{};
    /// For each cell, from sorting its instructions as they start with 270,000 bytes of SBUF and 64 PSUM banks.
    std::vector<double> sortingGains{};
    double winnerOverBaseline = 0;

    /// Takes in another graph's figures.
    void add(const Stability& other);
    double shareSlowedByOver(double slowdown) const;
    double worstSlowdown() const;
    double largestSortingGain() const;
};

/// Infeasible cells are left out.
Stability stabilityOf(const Graph& graph);

} // namespace pga::validation
