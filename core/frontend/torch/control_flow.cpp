#include "core/frontend/torch/control_flow.h"

#include "core/frontend/onnx/site.h"

#include <fmt/core.h>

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
    const Elements* known = node.valid() ? call.constants.elementsOf(node) : nullptr;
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

/// The graphs are the condition and the body; the lists are the state, and what else both use.
Tensors whileLoop(const HigherOrderCall& call)
{
    Tensors state = call.lists.front();
    for (std::int64_t trips = 0; trips == 0 || !call.graph.isPastLastOperator(); ++trips) {
        const Tensors answer = call.run(*call.bodies.front(), tensorsFrom(call, 1, state));
        const std::optional<bool> goesOn =
            knownTruthOf(call, answer.empty() ? NodeId() : call.storages.read(answer.front()));
        if (goesOn == false)
            break;
        if (!goesOn && trips > 0) {
            call.graph.warn(fmt::format("operator {}: the loop's trip count depends on data, so it ends after trip {}",
                                        call.graph.operatorName(), trips));
            break;
        }
        state = call.run(*call.bodies.back(), tensorsFrom(call, 1, state));
    }
    return state;
}

/// Runs the graph on each row of the list at `scanned`, and stacks what it gives beyond the state. A map has no state.
Tensors scan(const HigherOrderCall& call, Tensors state, std::size_t scanned)
{
    Composer& graph = call.graph;
    graph.require(scanned < call.lists.size() && !call.lists[scanned].empty(), "there is nothing to scan");
    const Dims dims = graph.dimsOf(call.storages.read(call.lists[scanned].front()));
    graph.require(!dims.empty() && dims.front() > 0, "there are no rows to scan");
    const std::int64_t trips = dims.front();
    std::vector<std::vector<NodeId>> blocks;
    for (std::int64_t trip = 0; trip < trips;) {
        // This operator, begun as the trip before ended, takes the rows.
        Composer::Mark start = graph.mark();
        --start.operators;
        Tensors inputs = state;
        for (const TensorId whole : call.lists[scanned])
            inputs.push_back(call.storages.fresh(onnx::unstack(graph, call.storages.read(whole), 0, trip)));
        const Tensors results = call.run(*call.bodies.front(), tensorsFrom(call, scanned + 1, inputs));
        graph.require(results.size() >= state.size(), "the graph does not hand on its state");
        std::copy_n(results.begin(), state.size(), state.begin());
        const std::int64_t rows = trip == 1 && graph.foldIfLong(start, trips) ? trips - 2 : 1;
        blocks.resize(results.size() - state.size());
        for (std::size_t index = 0; index < blocks.size(); ++index) {
            const NodeId row = call.storages.read(results[state.size() + index]);
            const Dims block = withAxis(graph.dimsOf(row), 0, rows);
            blocks[index].push_back(rows == 1 ? graph.reshape(row, block) : graph.broadcastTo(row, block));
        }
        trip += rows;
    }
    for (std::vector<NodeId>& parts : blocks)
        state.push_back(call.storages.fresh(graph.concatenate(std::move(parts), 0)));
    return state;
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
