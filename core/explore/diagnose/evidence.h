#pragma once

#include "core/explore/diagnose/operator_groups.h"

namespace pga {

/// An event that shows how a cause usually costs a group of operators its time.
struct Evidence {
    EventId event{};
    std::string detail{}; ///< "a matmul fills 21 of the Tensor engine's 128 rows and 64 of its columns"
    bool isDueToTiling = false; ///< This tool's own, which the real compiler's need not be like.
};

/// The cause must take some of the group's time.
Evidence evidenceOf(Cause cause, const OperatorGroup& group, const Inspection& inspection);

} // namespace pga
