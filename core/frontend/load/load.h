#pragma once

#include "core/base/target/target.h"
#include "core/frontend/load/load_error.h"

namespace pga {

struct LoadedModule {
    std::shared_ptr<const Module> module;
    const Reader* reader = nullptr;
    std::vector<std::string> warnings{};
    LoadChoices choices{};
    std::shared_ptr<const Graph> graph{}; ///< What the module was lowered from, before any cast. Null for BIR.
    std::string modelName{}; ///< What the file calls the graph, or the BIR function.
};

/// Tells the format from the content, reads it, lowers a graph for `target`, and verifies the result.
/// Throws LoadError, with `name` as its file, or Stopped.
LoadedModule loadContent(std::string content, const std::string& name, const Target& target,
                         const LoadOptions& options = {}, const std::stop_token& stop = {});

/// The same graph for another target, or with other casts. Throws as loadContent does.
LoadedModule lowerAgain(LoadedModule before, const std::string& name, const Target& target, const LoadOptions& options,
                        const std::stop_token& stop = {});

/// The part of loadContent that comes before the lowering. Throws Error, without a file's name, or Stopped.
ImportedGraph readGraph(std::string content, const LoadOptions& options = {}, const std::stop_token& stop = {});

} // namespace pga
