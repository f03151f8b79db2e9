#pragma once

#include "core/base/ir/module.h"
#include "core/lower/parts/part_role.h"
#include "core/machine/target/target.h"
#include "core/readers/input/load_options.h"

namespace pga {

struct LoadedPart {
    std::shared_ptr<const Module> module;
    PartRole role{};
};

/// The figures of a graph that are no sums of its parts'.
struct GraphTotals {
    std::int64_t macs = 0;
    Bytes ioBytes{};
};

/// What an input runs: its distinct parts, in the order in which they first do. A whole module is the only one.
struct LoadedParts {
    std::vector<LoadedPart> parts{};
    std::optional<GraphTotals> totals{}; ///< Nothing if no cut was made.
    std::vector<std::string> warnings{}; ///< What tracing a kernel had to assume.
};

/// The one part of a module that is taken whole. Throws Error if the module is not sound.
LoadedParts asOnlyPart(Module module);

/// Lowers a graph whole, by parts, or one part of it, as the options say. One run of the whole does `items`. Throws
/// Error or Stopped.
LoadedParts lowerGraph(const Graph& graph, const Target& target, const LoadOptions& options, std::int64_t items,
                       const std::stop_token& stop = {});

/// Throws Error (BadSetting), which lists the `names`, if `wanted` is none of them.
std::size_t indexOfPart(const std::vector<std::string>& names, const std::string& wanted);

} // namespace pga
