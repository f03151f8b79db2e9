#pragma once

#include "core/base/analysis/analysis.h"
#include "core/machine/target/target.h"
#include "core/passes/split/split.h"

#include <memory>

namespace pga {

/// A fused module, with the analysis that fusion needed anyway and the profiler can use.
struct FusedModule {
    std::unique_ptr<Module> module;
    std::unique_ptr<Analysis> analysis;
};

/// Vertical fusion: folds copies away, drops what that and the split left dead, and moves producers next to their
/// consumers as far as the target's SBUF and PSUM allow.
FusedModule fuse(SplitModule split, const Target& target, const std::stop_token& stop = {});

} // namespace pga
