#pragma once

#include "core/explore/diagnose/diagnosis.h"

namespace pga {

/// One of the few figures that say how a run does: "2.38 ms", "latency of one core".
struct KeyFigure {
    std::string value;
    std::string label;
    bool isAlarming = false;
};

/// Its time, its throughput, whether it fits, and given its rates, its share of the peak rate, or of the
/// bandwidth if that is clearly more.
/// The score must be feasible.
std::vector<KeyFigure> keyFiguresOf(const Score& score, const Rates* rates);

struct TimeShare {
    Cause cause;
    double share = 0;
};

/// The causes that take any time, the largest first.
std::vector<TimeShare> sharesOf(const CyclesByCause& time);

/// Findings as they are shown. What saves under 1% is left out.
struct FindingList {
    std::string_view title;
    std::vector<Finding> findings;
};

/// The model's own costs, its costliest operators, and apart from those the losses of this tool's tiling. None is
/// empty.
std::vector<FindingList> findingListsOf(const Diagnosis& diagnosis);

} // namespace pga
