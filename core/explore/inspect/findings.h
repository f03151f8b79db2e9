#pragma once

#include "core/explore/inspect/causes.h"

namespace pga {

/// One of the things that cost a run most.
struct Finding {
    Cause cause = Cause::Matmuls;
    Cycles cycles{}; ///< What the cause takes of the critical path, in this operator and in those like it.
    Cycles totalCycles{}; ///< The same in all operators.
    bool repeatsCause = false; ///< An earlier finding has the same cause, and has given its total.
    ModelOperatorId modelOperator{}; ///< A row of the OperatorTable.
    std::size_t alike = 0; ///< Other operators of its type and shapes, such as the same one in other layers.
    EventId evidence{}; ///< The operator's event that shows the cause best.
    std::string summary{}; ///< What the operator loses, and why.
    bool isDueToTiling = false; ///< This tool's own, which the real compiler's need not be like.
    std::string text{}; ///< The summary, the total and the blame, in sentences that stand alone.
};

struct Inspection;

/// The causes that take most of the critical path, each with the operator that it hits hardest. If the costliest
/// operator takes a tenth of the run, it is among them with its main cause.
std::vector<Finding> findingsOf(const Inspection& inspection);

} // namespace pga
