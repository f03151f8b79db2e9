#pragma once

#include "core/readers/import/composer.h"

/// RNNs, GRUs and LSTMs. A node that a layer lacks is invalid.
namespace pga::recurrent {

enum class Kind : std::uint8_t { Tanh, Relu, Gru, Lstm };

/// Where each gate's rows stand among the weights. A GRU's candidate is always its third.
struct GateOrder {
    std::int64_t input = 0; ///< This and the next three are an LSTM's.
    std::int64_t forget = 0;
    std::int64_t candidate = 0;
    std::int64_t output = 0;
    std::int64_t reset = 0; ///< These two are a GRU's.
    std::int64_t update = 0;
};

/// What a step does with its state.
struct Cell {
    Kind kind = Kind::Tanh;
    GateOrder order{};
    NodeId weights{}; ///< [gates × width, the hidden state's features]
    NodeId peepholes{}; ///< In the gates' order.
    NodeId projection{}; ///< Narrows an LSTM's hidden state: [its features, width].
    bool resetsAfterProduct = true; ///< Otherwise a GRU resets its state before the candidate's weights.
    NodeId candidateBias{}; ///< What a GRU adds to that product before it resets it.
};

/// Each is [batch, features]. Only an LSTM uses `cell`.
struct State {
    NodeId hidden;
    NodeId cell;
};

/// `input` is [batch, gates × width]: it has been through its own weights, and has the biases.
State step(Composer& graph, const Cell& cell, NodeId input, State state);

/// One direction of one layer.
struct Layer {
    Cell cell;
    NodeId inputWeights; ///< [gates × width, the input's features]
    NodeId biases{}; ///< The input's and then the state's. Their sum is added to the input, for all steps at once.
    bool runsBackwards = false;
};

struct Sequence {
    NodeId outputs; ///< The hidden state after each step.
    State last;
};

/// `input` is [time, batch, features]. Every sequence is taken to have the full length.
Sequence run(Composer& graph, const Layer& layer, NodeId input, State start);

} // namespace pga::recurrent
