#include "core/readers/import/recurrent.h"

#include "core/readers/import/loops.h"

namespace pga::recurrent {
namespace {

using enum Function;

/// Takes `count` gates out of those that lie side by side along `axis`.
NodeId gatesOf(Composer& graph, const Cell& cell, NodeId all, std::size_t axis, std::int64_t first,
               std::int64_t count = 1)
{
    const std::int64_t width = graph.dimsOf(cell.weights).front() / (cell.kind == Kind::Lstm ? 4 : 3);
    return graph.sliceAlong(all, axis, {first * width, (first + count) * width, 1});
}

NodeId timesWeights(Composer& graph, NodeId state, NodeId weights)
{
    return graph.dot(state, weights, {{}, {}, {1}, {1}}, graph.typeOf(state));
}

State lstmStep(Composer& graph, const Cell& cell, NodeId sums, NodeId memory)
{
    const auto gate = [&](std::int64_t index) {
        const NodeId sum = gatesOf(graph, cell, sums, 1, index);
        if (!cell.peepholes.valid())
            return graph.apply(Sigmoid, {sum});
        const NodeId peeped = graph.apply(Multiply, {memory, gatesOf(graph, cell, cell.peepholes, 0, index)});
        return graph.apply(Sigmoid, {graph.apply(Add, {sum, peeped})});
    };
    const GateOrder& order = cell.order;
    const NodeId added =
        graph.apply(Multiply, {gate(order.input), graph.apply(Tanh, {gatesOf(graph, cell, sums, 1, order.candidate)})});
    memory = graph.apply(Add, {graph.apply(Multiply, {gate(order.forget), memory}), added});
    const NodeId hidden = graph.apply(Multiply, {gate(order.output), graph.apply(Tanh, {memory})});
    return {cell.projection.valid() ? timesWeights(graph, hidden, cell.projection) : hidden, memory};
}

/// What a GRU's candidate takes from the state.
NodeId recalled(Composer& graph, const Cell& cell, NodeId reset, NodeId hidden)
{
    const NodeId weights = gatesOf(graph, cell, cell.weights, 0, 2);
    if (!cell.resetsAfterProduct)
        return timesWeights(graph, graph.apply(Multiply, {reset, hidden}), weights);
    const NodeId product = timesWeights(graph, hidden, weights);
    return graph.apply(Multiply,
                       {reset, cell.candidateBias.valid() ? graph.apply(Add, {product, cell.candidateBias}) : product});
}

NodeId gruStep(Composer& graph, const Cell& cell, NodeId input, NodeId hidden)
{
    const auto gates = [&](NodeId all, std::size_t axis, std::int64_t first, std::int64_t count = 1) {
        return gatesOf(graph, cell, all, axis, first, count);
    };
    const NodeId sums =
        graph.apply(Add, {gates(input, 1, 0, 2), timesWeights(graph, hidden, gates(cell.weights, 0, 0, 2))});
    const NodeId opened = graph.apply(Sigmoid, {sums});
    const NodeId past = recalled(graph, cell, gates(opened, 1, cell.order.reset), hidden);
    const NodeId candidate = graph.apply(Tanh, {graph.apply(Add, {gates(input, 1, 2), past})});
    const NodeId retained =
        graph.apply(Multiply, {gates(opened, 1, cell.order.update), graph.apply(Subtract, {hidden, candidate})});
    return graph.apply(Add, {candidate, retained});
}

} // namespace

State step(Composer& graph, const Cell& cell, NodeId input, State state)
{
    graph.require(graph.rankOf(input) == 2 && graph.rankOf(cell.weights) == 2,
                  "a step's input and weights must be matrices");
    if (cell.kind == Kind::Gru)
        return {gruStep(graph, cell, input, state.hidden), state.cell};
    const NodeId sums = graph.apply(Add, {input, timesWeights(graph, state.hidden, cell.weights)});
    if (cell.kind == Kind::Lstm)
        return lstmStep(graph, cell, sums, state.cell);
    return {graph.apply(cell.kind == Kind::Relu ? Relu : Tanh, {sums}), state.cell};
}

Sequence run(Composer& graph, const Layer& layer, NodeId input, State start)
{
    NodeId projected = graph.dot(input, layer.inputWeights, {{}, {}, {2}, {1}}, graph.typeOf(input));
    if (layer.biases.valid()) {
        const NodeId biases = graph.reshape(layer.biases, {2, graph.dimsOf(projected).back()});
        projected = graph.apply(Add, {projected, graph.reduce(biases, Add, {0})});
    }
    const std::string name = graph.operatorName();
    LoopBody body{name, "operator " + name, [&](const LoopState& state, std::optional<std::int64_t> time) {
                      const NodeId row = rowFor(graph, projected, 0, time, layer.runsBackwards);
                      const auto [hidden, cell] = step(graph, layer.cell, row, {state.arrays[0], state.arrays[1]});
                      return LoopBody::Result{{{hidden, cell}}, {hidden}};
                  }};
    body.mostTrips = graph.dimsOf(input).front();
    if (!start.cell.valid())
        start.cell = graph.splat(0, graph.shapeOf(start.hidden));
    const LoopResult steps = importLoop(graph, body, {{start.hidden, start.cell}});
    graph.require(!steps.outputs.empty(), "the sequence is empty");
    return {steps.outputs.front().stack(graph, 0, layer.runsBackwards), {steps.state.arrays[0], steps.state.arrays[1]}};
}

} // namespace pga::recurrent
