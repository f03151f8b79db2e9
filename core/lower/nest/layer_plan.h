#pragma once

#include "core/lower/nest/layer.h"
#include "core/lower/nest/node_facts.h"

#include <stop_token>

namespace pga::lowering {

using LayerId = Id<struct LayerTag>;

/// A term of a layer.
struct Use {
    LayerId layer;
    TermId term;
};

/// A node's place in HBM, if it has one.
struct Buffer {
    std::vector<Use> readers{};
    std::vector<Use> gathers{}; ///< Readers at run-time indices.
    std::vector<LayerId> writers{}; ///< In order. Only the parts of a concatenation or the like make several.
    NodeId sharedWith{}; ///< A later node that updates this buffer in place.
    bool isRowMajor = false; ///< Something outside the layers depends on it being stored, and in this order.
    bool crossesACut = false; ///< Another part of the model depends on it being stored, in any order.

    bool mustBeStored() const { return isRowMajor || crossesACut; }
    bool isUsed() const { return mustBeStored() || !readers.empty(); }
};

/// A graph as layers that pass their results through HBM. They run in the order of the nodes that they write.
struct LayerPlan {
    const Graph& graph;
    IdVector<NodeId, NodeFacts> facts;
    IdVector<NodeId, Buffer> buffers;
    IdVector<LayerId, Layer> layers{};

    /// Whether the node is an input or a constant.
    bool isExternal(NodeId id) const { return graph[id].is<op::Parameter>() || graph[id].is<op::Weights>(); }
    /// The same, unless it is an input that would be a value between layers, were the model not cut.
    bool isGiven(NodeId id) const
    {
        return graph[id].is<op::Weights>() || (isExternal(id) && !graph[id].as<op::Parameter>()->isFromACut);
    }
};

/// Decides which nodes merge into which layers.
LayerPlan planLayers(const Graph& graph, const std::stop_token& stop);

} // namespace pga::lowering
