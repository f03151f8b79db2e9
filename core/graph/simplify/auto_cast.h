#pragma once

#include "core/graph/ir/graph.h"

#include <stop_token>

namespace pga {

/// Which float32 operators the compiler's `--auto-cast` runs in bfloat16.
enum class AutoCast : std::uint8_t {
    None,
    Matmult, ///< Dots and convolutions. They still add up, and give their results, in float32.
    All,
};

std::string_view nameOf(AutoCast mode);
std::optional<AutoCast> autoCastNamed(std::string_view name);

/// Inputs and outputs keep their types. A constant is stored in the type that it is used in.
Graph autoCast(const Graph& graph, AutoCast mode, const std::stop_token& stop = {});

} // namespace pga
