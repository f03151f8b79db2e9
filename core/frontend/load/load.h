#pragma once

#include "core/base/target/target.h"
#include "core/frontend/load/load_error.h"

namespace pga {

/// One of the distinct parts of a graph. See GraphPart.
struct LoadedPart {
    std::shared_ptr<const Module> module;
    std::string name;
    std::int64_t repeats = 1;
    bool isSlice = false;
};

/// A graph that is taken by parts, with the figures that are no sums of theirs.
struct LoadedParts {
    std::vector<LoadedPart> parts{};
    std::int64_t macs = 0;
    Bytes ioBytes{};
};

struct LoadedModule {
    std::shared_ptr<const Module> module; ///< Null if the graph is taken by parts.
    LoadedParts byParts{};
    const Reader* reader = nullptr;
    std::vector<std::string> warnings{};
    LoadChoices choices{};
    std::shared_ptr<const Graph> graph{}; ///< What the module was lowered from, before any cast. Null for BIR.
    std::string modelName{}; ///< What the file calls the graph, or the BIR function.
};

/// Tells the format from the content, reads it, lowers a graph for `target`, and verifies the result.
/// Throws LoadError, with `name` as its file, or Stopped.
LoadedModule loadContent(std::string content, const std::string& name, const Target& target,
                         const LoadOptions& options = {}, const std::stop_token& stop = {},
                         const ReadBeside& readBeside = {});

/// The same graph for another target, or with other casts. Throws as loadContent does.
LoadedModule lowerAgain(LoadedModule before, const std::string& name, const Target& target, const LoadOptions& options,
                        const std::stop_token& stop = {});

/// Throws Error (BadSetting), which lists the `names`, if `wanted` is none of them.
std::size_t indexOfPart(const std::vector<std::string>& names, const std::string& wanted);

/// The part of loadContent that comes before the lowering. Throws Error, without a file's name, or Stopped.
ImportedGraph readGraph(std::string content, const LoadOptions& options = {}, const std::stop_token& stop = {});

} // namespace pga
