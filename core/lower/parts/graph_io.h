#pragma once

#include "core/base/support/units.h"
#include "core/graph/ir/graph.h"

namespace pga {

/// The bytes of inputs, constants and outputs that a graph touches, without lowering it. Slices of one array are taken
/// not to overlap. It stops at the largest int64.
Bytes touchedBytesOf(const Graph& graph);

/// The bytes that lie in HBM throughout: all of each input, constant and output, and a donated input only once.
Bytes residentBytesOf(const Graph& graph);

} // namespace pga
