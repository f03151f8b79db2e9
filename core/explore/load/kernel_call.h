#pragma once

#include "core/explore/load/lower_graph.h"

namespace pga {

/// Whether a shape among a kernel's arguments has a dimension of this name.
bool isInShapes(const LoadOptions& options, std::string_view name);

/// Names the function, and moves each size that no shape has to the arguments. Throws Error (BadSetting) for a name
/// that the function lacks.
void settleCall(LoadOptions& options, const nki::Kernel& kernel);

/// The one that the options give it, or else the kernel's own.
std::string valueOf(const nki::Parameter& parameter, const LoadOptions& options);

/// Without the arguments that only repeat what the kernel has anyway.
LoadOptions withoutDefaults(LoadOptions options, const nki::Kernel& kernel);

/// Runs the function that settled options name. What the hardware could not run gives a module that says so.
/// Throws Error or Stopped.
LoadedParts traceKernel(const nki::Kernel& kernel, const Target& target, const LoadOptions& options,
                        const std::stop_token& stop = {});

} // namespace pga
