#include "core/readers/torch/control_flow.h"

#include "core/readers/import/loops.h"

#include <fmt/format.h>

namespace pga::torch {
namespace {

/// The tensors of the lists from `first` on, after those of `leading`.
Tensors tensorsFrom(const HigherOrderCall& call, std::size_t first, Tensors leading = {})
{
    for (std::size_t index = first; index < call.lists.size(); ++index)
        leading.insert(leading.end(), call.lists[index].begin(), call.lists[index].end());
    return leading;
}

std::optional<bool> knownTruthOf(const HigherOrderCall& call, NodeId node)
{
    const Elements* known = node.valid() ? call.graph.knownElementsOf(node) : nullptr;
    return known != nullptr && known->size() == 1 ? std::optional(known->front() != 0) : std::nullopt;
}

/// A straight line of instructions cannot branch, so where data decides, both branches run and one result is kept.
Tensors branch(const HigherOrderCall& call)
{
    Composer& graph = call.graph;
    const Tensors operands = tensorsFrom(call, 0);
    if (const std::optional<bool> truth = knownTruthOf(call, call.predicate))
        return call.run(*truth ? *call.bodies.front() : *call.bodies.back(), operands);
    graph.warn("a cond that depends on data is modelled by running both of its branches");
    Tensors results = call.run(*call.bodies.front(), operands);
    const Tensors others = call.run(*call.bodies.back(), operands);
    const NodeId truth = call.predicate.valid() ? graph.reshape(call.predicate, {}) : graph.random({DType::Bool, {}});
    for (std::size_t index = 0; index < std::min(results.size(), others.size()); ++index) {
        const NodeId taken = call.storages.read(results[index]);
        results[index] =
            call.storages.fresh(graph.apply(Function::Select, {truth, taken, call.storages.read(others[index])}));
    }
    return results;
}

std::vector<NodeId> contentsOf(const HigherOrderCall& call, const Tensors& tensors)
{
    std::vector<NodeId> nodes(tensors.size());
    std::ranges::transform(tensors, nodes.begin(), [&](TensorId tensor) { return call.storages.read(tensor); });
    return nodes;
}

Tensors tensorsHolding(const HigherOrderCall& call, const std::vector<NodeId>& nodes)
{
    Tensors tensors(nodes.size());
    std::ranges::transform(nodes, tensors.begin(), [&](NodeId node) { return call.storages.fresh(node); });
    return tensors;
}

/// Each trip gets storages of its own, so that one that is only tried leaves nothing in those outside the loop.
std::vector<NodeId> runOnContents(const HigherOrderCall& call, const Body& body, std::vector<NodeId> inputs,
                                  const std::vector<NodeId>& shared)
{
    inputs.insert(inputs.end(), shared.begin(), shared.end());
    return contentsOf(call, call.run(body, tensorsHolding(call, inputs)));
}

/// The graphs are the condition and the body; the lists are the state, and what else both use.
Tensors whileLoop(const HigherOrderCall& call)
{
    const LoopState start{contentsOf(call, call.lists.front())};
    const std::vector<NodeId> shared = contentsOf(call, tensorsFrom(call, 1));
    const std::string name = call.graph.operatorName();
    LoopBody body{name, "operator " + name, [&](const LoopState& state, std::optional<std::int64_t>) {
                      return LoopBody::Result{{runOnContents(call, *call.bodies.back(), state.arrays, shared)}};
                  }};
    body.condition = [&](const LoopState& state) {
        const std::vector<NodeId> answer = runOnContents(call, *call.bodies.front(), state.arrays, shared);
        return answer.empty() ? NodeId() : answer.front();
    };
    return tensorsHolding(call, importLoop(call.graph, body, start).state.arrays);
}

/// Runs the graph on each row of the list at `scanned`, and stacks what it gives beyond the state. A map has no state.
Tensors scan(const HigherOrderCall& call, const Tensors& carried, std::size_t scanned)
{
    Composer& graph = call.graph;
    graph.require(scanned < call.lists.size() && !call.lists[scanned].empty(), "there is nothing to scan");
    const std::vector<NodeId> arrays = contentsOf(call, call.lists[scanned]);
    const LoopState start{contentsOf(call, carried)};
    const std::vector<NodeId> shared = contentsOf(call, tensorsFrom(call, scanned + 1));
    for (const NodeId array : arrays)
        graph.require(graph.rankOf(array) > 0 && graph.dimsOf(array).front() > 0, "there are no rows to scan");
    const std::string name = graph.operatorName();
    LoopBody body{name, "operator " + name, [&](const LoopState& state, std::optional<std::int64_t> trip) {
                      std::vector<NodeId> inputs = state.arrays;
                      for (const NodeId array : arrays)
                          inputs.push_back(rowFor(graph, array, 0, trip));
                      const std::vector<NodeId> results =
                          runOnContents(call, *call.bodies.front(), std::move(inputs), shared);
                      graph.require(results.size() >= carried.size(), "the graph does not hand on its state");
                      const auto rows = results.begin() + std::ssize(carried);
                      return LoopBody::Result{{{results.begin(), rows}}, {rows, results.end()}};
                  }};
    body.mostTrips = graph.dimsOf(arrays.front()).front();
    LoopResult result = importLoop(graph, body, start);
    for (const StackedRows& rows : result.outputs)
        result.state.arrays.push_back(rows.stack(graph, 0));
    return tensorsHolding(call, result.state.arrays);
}

} // namespace

std::optional<Tensors> importControlFlow(const HigherOrderCall& call)
{
    const std::string_view type = call.type;
    if (type.starts_with("wrap") || type == "invoke_subgraph" || type == "tag_activation_checkpoint"
        || type == "hints_wrapper" || type == "strict_mode")
        return call.run(*call.bodies.front(), tensorsFrom(call, 0));
    if (type == "cond")
        return branch(call);
    if (call.lists.empty())
        return std::nullopt;
    if (type == "while_loop")
        return whileLoop(call);
    if (type == "scan")
        return scan(call, call.lists.front(), 1);
    return type == "map_impl" ? std::optional(scan(call, {}, 0)) : std::nullopt;
}

} // namespace pga::torch
