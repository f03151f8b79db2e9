#pragma once

#include "core/base/analysis/dataflow.h"

namespace pga {

/// All that the passes ask about a module. The module must outlive it, and stay where it is.
struct Analysis {
    explicit Analysis(const Module& analysed, const std::stop_token& stop = {}, std::size_t maxLinks = anyLinks)
        : module(analysed)
        , accesses(analysed)
        , dataflow(analysed, accesses, stop, maxLinks)
    {
    }

    const Instruction& instructionOf(OperandId operand) const
    {
        return module.instructions[accesses.instructionOf(operand)];
    }

    const Module& module;
    Accesses accesses;
    Dataflow dataflow;
};

} // namespace pga
