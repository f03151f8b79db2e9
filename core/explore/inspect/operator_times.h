#pragma once

#include "core/explore/evaluate/subject.h"
#include "core/explore/inspect/inspection.h"

namespace pga {

/// What one operator takes of a whole model's run. It is a plain value, which outlasts its inspection.
struct OperatorTime {
    std::string name{}; ///< By parts, "PART: NAME".
    std::string type{};
    std::string scope{};
    Cycles cycles{}; ///< Its exposed time, as often as its part repeats.
    CyclesByCause by{};
    std::array<Cycles, laneCount> on{};

    /// Its scope and its name, with its type unless the name has that.
    std::string label() const;
    bool operator==(const OperatorTime&) const = default;
};

/// Of those that have any exposed time, the costliest first. `part` is the one that was inspected.
std::vector<OperatorTime> operatorTimesOf(const Inspection& inspection, const PartOutline& part = {});

/// The same for all the parts of a subject, in one feasible cell. Throws Stopped.
std::vector<OperatorTime> operatorTimesOf(const Subject& subject, const Splitting& splitting,
                                          const std::stop_token& stop = {});

} // namespace pga
