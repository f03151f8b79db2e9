#pragma once

#include "core/base/support/enum_names.h"
#include "core/graph/ir/graph.h"

#include <stop_token>

namespace pga {

/// The type in which the weights of matmuls are stored.
enum class WeightType : std::uint8_t { AsTheyAre, Float8, Int8, Int4 };
constexpr auto weightTypeNames = enumNames<WeightType>("none", "fp8", "int8", "int4");

/// Weight-only quantisation, with a scale for each output feature. Weights that are that narrow already stay.
Graph narrowWeights(const Graph& graph, WeightType type, const std::stop_token& stop = {});

} // namespace pga
