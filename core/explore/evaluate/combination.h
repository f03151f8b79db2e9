#pragma once

#include "core/explore/evaluate/cell.h"

#include <string_view>

namespace pga {

/// One cell of several studies, as one. The parts of a model add up, and the modules of a suite are averaged.
/// Either way, the cell is infeasible if it is so for any of them.
class Combination {
public:
    /// A study that occurs `repeats` times. Its cycles are set against `reference`.
    void add(std::string_view name, const Cell& cell, std::int64_t repeats = 1, Cycles reference = {});

    bool feasible() const { return m_sum.score.feasible(); }
    /// Of parts that run one after another, in one launch. `ioBytes` are the whole model's.
    Cell sum(Bytes ioBytes) const;

    /// Of the ratios. It does not depend on the order in which they were added.
    double geometricMean() const;
    double worstRatio() const { return m_worstRatio; }
    /// The first study that is infeasible, or else the first that has the worst ratio.
    const std::string& worstName() const { return m_worstName; }

private:
    Cell m_sum{.score = {.cycles = Cycles(0)}};
    std::vector<double> m_logarithms;
    std::int64_t m_count = 0;
    double m_worstRatio = 0;
    std::string m_worstName;
};

/// A module without instructions takes no cycles, and counts as taking one.
inline double cyclesRatio(Cycles cycles, Cycles reference)
{
    return ratio(std::max(cycles, Cycles(1)), std::max(reference, Cycles(1)));
}

} // namespace pga
