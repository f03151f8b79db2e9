#pragma once

#include "core/explore/load/lower_graph.h"
#include "core/readers/input/input.h"
#include "core/readers/input/load_error.h"

namespace pga {

struct LoadedModule : LoadedParts {
    const Reader* reader = nullptr;
    LoadOptions options{}; ///< Those that were given, less any that do not apply.
    std::vector<std::string> warnings{};
    LoadChoices choices{};
    std::shared_ptr<const Graph> graph{}; ///< Simplified, and before any cast. Null for BIR.
    std::string modelName{}; ///< What the file calls the graph, or the BIR function.
};

/// Tells the format from the content, reads it, simplifies a graph, lowers it for `target`, and verifies the result.
/// Throws LoadError, with the input's name as its file, or Stopped.
LoadedModule loadInput(Input input, const Target& target, const LoadOptions& options = {},
                       const std::stop_token& stop = {});

/// The same graph for another target, with other casts or in other parts. Throws as loadInput does.
LoadedModule lowerAgain(LoadedModule before, const std::string& name, const Target& target, const LoadOptions& options,
                        const std::stop_token& stop = {});

/// A graph as its reader gives it, with the options applied but no pass. Throws Error, without a file's name, or
/// Stopped.
ImportedGraph readGraph(std::string content, const LoadOptions& options = {}, const std::stop_token& stop = {});

/// The dimensions that an input offers, and any others of `options` that it has. A faulty input gives those that it
/// showed before the fault. Throws Stopped.
std::vector<std::string> dimensionsOf(Input input, LoadOptions options, const std::stop_token& stop = {});

/// The refusal of a `--dim` that names nothing. It lists the dimensions that there are.
Error noSuchDimension(const std::string& name, const std::vector<std::string>& dimensions);

} // namespace pga
