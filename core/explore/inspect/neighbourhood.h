#pragma once

#include "core/explore/inspect/inspection.h"

namespace pga {

/// How a value gets from one operator to the next, in one run.
enum class Passage : std::uint8_t {
    Merged, ///< The lowering made one loop of the two, so the value is never stored.
    OnChip,
    Spilled, ///< It was moved on chip, and some of it does not fit there.
    ThroughHbm,
    External, ///< It is an input, a constant or an output of the model.
};

/// "on chip"
std::string_view nameOf(Passage passage);

/// A few operators around one, however large the model is.
struct Neighbourhood {
    using NodeId = Id<struct NeighbourTag>;

    /// An operator, or else an input or a constant of the model.
    struct Node {
        ModelOperatorId modelOperator{};
        TensorId tensor{};
        std::string shape{};
        std::size_t hiddenNeighbours = 0;
    };
    struct Edge {
        NodeId from{};
        NodeId to{};
        Passage passage = Passage::Merged;
        TensorId tensor{};
        std::string shape{};
    };

    IdVector<NodeId, Node> nodes; ///< The first is the centre.
    std::vector<Edge> edges;
};

/// Goes up to `reach` steps towards the inputs and as many towards the outputs, and takes the nearest `mostNodes`.
Neighbourhood neighbourhoodOf(const Inspection& inspection, ModelOperatorId centre, int reach, std::size_t mostNodes);

} // namespace pga
