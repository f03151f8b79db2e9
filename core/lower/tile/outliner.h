#pragma once

#include "core/base/ir/module_builder.h"
#include "core/graph/ir/graph.h"

namespace pga::lowering {

/// Tells a module what its model's operators were: their names, shapes and neighbours, and the tensors between them.
/// `model` is the graph as it was given. `lowered` is what was made of it, and `tensors` those of its stored nodes.
void outlineOperators(const Graph& model, const Graph& lowered, const IdVector<NodeId, TensorId>& tensors,
                      ModuleBuilder& builder);

} // namespace pga::lowering
