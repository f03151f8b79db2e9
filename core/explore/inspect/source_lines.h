#pragma once

#include "core/base/ir/module.h"

namespace pga {

/// A line of a kernel's file. Its text lies in the module.
struct SourceLine {
    std::string_view text;
    ModelOperatorId modelOperator{}; ///< Not valid if the line makes no tensor and no instruction.
};

/// All of one of the module's `sources`, from the first on.
std::vector<SourceLine> linesOf(const Module& module, const SourceText& file);

/// The one of those that has the operator's line. Null if none does.
const SourceText* fileOf(const Module& module, ModelOperatorId id);

} // namespace pga
