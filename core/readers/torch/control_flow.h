#pragma once

#include "core/readers/import/composer.h"
#include "core/readers/torch/storages.h"
#include "core/readers/torch/syntax.h"

namespace pga::torch {

using Tensors = std::vector<TensorId>;

/// An operator that has graphs among its arguments.
struct HigherOrderCall {
    Composer& graph;
    Storages& storages;
    std::string_view type;
    std::vector<const Body*> bodies{};
    /// The tensors of each argument after the last graph.
    std::vector<Tensors> lists{};
    /// The first argument, for a branch. It is invalid if that is no tensor, and has no known value.
    NodeId predicate{};
    /// Runs a graph on its inputs, and then goes on with this operator.
    std::function<Tensors(const Body&, const Tensors&)> run{};
};

/// Nothing if the operator is not known.
std::optional<Tensors> importControlFlow(const HigherOrderCall& call);

} // namespace pga::torch
