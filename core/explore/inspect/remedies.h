#pragma once

#include "core/explore/evaluate/evaluate.h"
#include "core/explore/inspect/inspection.h"

namespace pga {

/// A change of settings that was simulated in one cell, and made it faster.
struct Remedy {
    Point point{};
    std::vector<std::string> skip{};
    std::string flags{}; ///< "--auto-cast matmult", for a shell.
    std::string action{}; ///< "Cast the matmuls to bfloat16"
    Cycles before{};
    Cycles after{};
    std::size_t finding = 0; ///< Which of the inspection's findings it answers.

    /// "2.6 times as fast" or "8.1% fewer cycles".
    std::string gainText() const;
    void applyTo(SweepSettings& settings) const;
};

/// Tries the casts that the graph does not have yet, and leaving the tensors whole whose pieces spill most. That takes
/// up to three lowerings and six simulations. `inspection` is one of `subject`. Throws Stopped.
std::vector<Remedy> findRemedies(const Subject& subject, const Inspection& inspection, Executor& executor,
                                 const std::stop_token& stop = {});

} // namespace pga
