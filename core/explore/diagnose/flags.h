#pragma once

#include "core/explore/evaluate/evaluate.h"

#include <string_view>

namespace pga {

/// `word` as one argument of a POSIX shell.
std::string shellWord(std::string_view word);

struct CompilerFlags {
    /// The rest, and then the notes.
    std::vector<std::string> allNotes() const;

    std::string text{}; ///< For `neuronx-cc compile`, quoted for a POSIX shell.
    std::string rest{}; ///< A sentence on what only the model itself can change. Empty if there is nothing.
    std::vector<std::string> notes{}; ///< To show with them: that they are internal and untested, and what is left out.
};

/// All that a cell needs of the compiler: the target, any cast, and the splitter's knobs and skips.
/// A kernel that is taken as it is written gets its parameters instead, as
/// "TILES_M=4, TILES_N=2". `overview` is that of the cell's module.
CompilerFlags compilerFlagsOf(const Overview& overview, const Query& cell);

/// The options that make `pga apply` and `pga explain` choose this cell, quoted likewise.
std::string cellOptionsOf(Knobs knobs, const SplitLimits& limits);

} // namespace pga
