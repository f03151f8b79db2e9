#pragma once

#include "core/explore/load/lower_graph.h"
#include "core/readers/input/input.h"
#include "core/readers/input/load_error.h"

namespace pga {

/// What reading an input gives. Only the dimensions, the function and the range of operators bear on it.
struct Model {
    const Reader* reader = nullptr;
    std::vector<std::string> warnings{};
    LoadChoices choices{};
    std::set<std::string> otherDimensions{}; ///< Names that meant something, beside those of `choices`.
    std::shared_ptr<const Graph> graph{}; ///< Simplified, and before any cast. Null for BIR.
    std::shared_ptr<const Module> tiles{}; ///< Null for a graph.
    std::shared_ptr<const Program> program{}; ///< The real compiler's, for those tiles. Null unless it is a NEFF.
    std::shared_ptr<const nki::Kernel> kernel{}; ///< Null unless it is one. Then it has no graph and no tiles yet.
    std::string modelName{}; ///< What the file calls the graph, or the BIR function.

    bool hasDimensions() const { return !choices.dimensions.empty() || !otherDimensions.empty(); }
};

// These three throw LoadError, with the input's name as its file, or Stopped.

/// Unpacks the content, which can then be read any number of times.
Input decoded(Input input, const std::stop_token& stop = {});
/// Tells the format from decoded content, reads it, and simplifies a graph. Of a kernel it runs the
/// top level, if the input has leave for that.
Model readModel(const Input& input, const LoadOptions& options = {}, const std::stop_token& stop = {});
/// Casts a graph and lowers it for `target`, or traces a kernel, and verifies the result. Tiles are their own only
/// part.
LoadedParts lowerModel(const Model& model, const std::string& name, const Target& target, const LoadOptions& options,
                       const std::stop_token& stop = {});

/// A graph as its reader gives it, with the options applied but no pass. Throws Error, without a file's name, or
/// Stopped.
ImportedGraph readGraph(std::string content, const LoadOptions& options = {}, const std::stop_token& stop = {});

/// The dimensions that an input offers, and any others of `options` that it has. A faulty input gives those that it
/// showed before the fault. Throws Stopped.
std::vector<std::string> dimensionsOf(Input input, LoadOptions options, const std::stop_token& stop = {});

} // namespace pga
