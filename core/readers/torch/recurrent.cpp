// RNNs, GRUs and LSTMs.

#include "core/readers/torch/call.h"

#include "core/readers/import/recurrent.h"

#include <array>
#include <utility>

namespace pga::torch {
namespace {

using enum Function;

recurrent::Cell cellOf(const Call& call, NodeId weights)
{
    constexpr recurrent::GateOrder order{.input = 0, .forget = 1, .candidate = 2, .output = 3, .reset = 0, .update = 1};
    if (call.type.starts_with("rnn"))
        return {call.type.starts_with("rnn_relu") ? recurrent::Kind::Relu : recurrent::Kind::Tanh, order, weights};
    return {call.type.starts_with("gru") ? recurrent::Kind::Gru : recurrent::Kind::Lstm, order, weights};
}

/// `parameters` are the weights of the input and of the state, any two biases, and any projection.
recurrent::Layer layerOf(const Call& call, std::span<const NodeId> parameters, bool runsBackwards)
{
    recurrent::Layer layer{cellOf(call, parameters[1]), parameters[0], {}, runsBackwards};
    if (parameters.size() >= 4)
        layer.biases = call.graph.concatenate({parameters[2], parameters[3]}, 0);
    if (parameters.size() % 2 == 1)
        layer.cell.projection = parameters.back();
    return layer;
}

/// How many tensors each direction of each layer has.
std::size_t parametersPerRun(const Call& call, std::int64_t runs)
{
    const std::int64_t count = std::ssize(call.tensors("params"));
    call.graph.require(!call.has("batch_sizes") && call.rank() == 3, "its sequences are packed");
    call.graph.require(runs > 0 && count % runs == 0 && count / runs >= 2 && count / runs <= 5,
                       "the weights do not fit the layers");
    return static_cast<std::size_t>(count / runs);
}

/// The directions' outputs of [time, batch, features], as the features of one sequence.
NodeId sideBySide(Composer& graph, const Nodes& outputs)
{
    const NodeId joined = graph.transpose(stack(graph, outputs, 1), {0, 2, 1, 3});
    const Dims dims = graph.dimsOf(joined);
    return graph.reshape(joined, {dims[0], dims[1], dims[2] * dims[3]});
}

Nodes recurrentLayers(const Call& call)
{
    Composer& graph = call.graph;
    const std::int64_t directions = call.flag("bidirectional") ? 2 : 1;
    const std::int64_t runs = call.integer("num_layers", 1) * directions;
    const std::size_t each = parametersPerRun(call, runs);
    const Nodes parameters = call.tensors("params");
    const Nodes initial = call.tensors("hx");
    const Axes timeFirst = call.flag("batch_first") ? Axes{1, 0, 2} : Axes{0, 1, 2};
    NodeId sequence = graph.transpose(call.input(), timeFirst);
    Nodes outputs;
    Nodes hidden;
    Nodes cells;
    for (std::int64_t run = 0; run < runs; ++run) {
        const recurrent::Layer layer =
            layerOf(call, std::span(parameters).subspan(hidden.size() * each, each), !outputs.empty());
        const recurrent::State start{unstack(graph, initial.front(), 0, run),
                                     initial.size() > 1 ? unstack(graph, initial[1], 0, run) : NodeId()};
        const recurrent::Sequence result = recurrent::run(graph, layer, sequence, start);
        outputs.push_back(result.outputs);
        hidden.push_back(result.last.hidden);
        cells.push_back(result.last.cell);
        if (std::ssize(outputs) == directions)
            sequence = sideBySide(graph, std::exchange(outputs, {}));
    }
    return {graph.transpose(sequence, timeFirst), stack(graph, hidden, 0), stack(graph, cells, 0)};
}

/// One direction of one layer of an LSTM, as a decomposition for the CPU leaves it.
Nodes lstmLayer(const Call& call)
{
    Composer& graph = call.graph;
    Nodes parameters{call.tensor("weight0"), call.tensor("weight1")};
    if (call.flag("has_biases"))
        parameters.insert(parameters.end(), {call.tensor("weight2"), call.tensor("weight3")});
    graph.require(call.rank() == 3, "its sequences are packed");
    const Dims state{call.dims()[1], call.integer("hidden_size", 0)};
    const recurrent::State start{graph.reshape(call.tensor("hx_"), state), graph.reshape(call.tensor("cx_"), state)};
    const auto [outputs, last] =
        recurrent::run(graph, layerOf(call, parameters, call.flag("reverse")), call.input(), start);
    return {outputs, last.hidden, last.cell};
}

/// The state's bias goes in with the input's, but for that of a GRU's candidate, which is reset with the state.
Nodes recurrentCell(const Call& call)
{
    Composer& graph = call.graph;
    recurrent::Cell cell = cellOf(call, call.tensor("w_hh"));
    NodeId input = linearLayer(graph, call.input(), call.tensor("w_ih"), call.optional("b_ih"), call.dtype());
    if (NodeId bias = call.optional("b_hh"); bias.valid()) {
        if (cell.kind == recurrent::Kind::Gru) {
            const std::int64_t width = graph.elementsOf(bias) / 3;
            bias = graph.reshape(bias, {3 * width});
            cell.candidateBias = graph.sliceAlong(bias, 0, {2 * width, 3 * width, 1});
            bias = graph.padAlong(graph.sliceAlong(bias, 0, {0, 2 * width, 1}), 0, {0, width, 0}, 0);
        }
        input = graph.apply(Add, {input, bias});
    }
    const Nodes state = call.tensors("hx");
    const auto [hidden, memory] = recurrent::step(graph, cell, input, {state.front(), state.back()});
    return {hidden, memory};
}

constexpr auto recurrentImporters = std::to_array<Importer>({
    {"lstm gru rnn_tanh rnn_relu", recurrentLayers},
    {"mkldnn_rnn_layer", lstmLayer},
    {"lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell", recurrentCell},
});

} // namespace

std::span<const Importer> recurrentOperators()
{
    return recurrentImporters;
}

} // namespace pga::torch
