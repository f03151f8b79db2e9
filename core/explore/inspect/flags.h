#pragma once

#include "core/explore/settings/grid.h"

#include <string_view>

namespace pga {

/// `word` as one argument of a POSIX shell.
std::string shellWord(std::string_view word);

struct CompilerFlags {
    std::string text; ///< For `neuronx-cc compile`, quoted for a POSIX shell.
    std::vector<std::string> notes; ///< To show with them: that they are internal and untested, and what is left out.
};

/// `lowered` says that the module came from a graph, so that the compiler will not have its tensors. `arch` is the
/// target's.
CompilerFlags compilerFlagsOf(Knobs knobs, const SplitLimits& limits, bool lowered, std::string_view arch);

/// The options that make `pga apply` and `pga explain` choose this cell, quoted likewise.
std::string cellOptionsOf(Knobs knobs, const SplitLimits& limits);

/// For a kernel that is taken as it is written: "TILES_M=4, TILES_N=2".
CompilerFlags keywordsOf(const Point& parameters);

} // namespace pga
