#pragma once

#include "core/frontend/lower/layer.h"
#include "core/frontend/lower/node_facts.h"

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
    std::vector<LayerId> writers{}; ///< In order. Only the parts of a concatenation or the like make several.
    NodeId sharedWith{}; ///< A later node that updates this buffer in place.
    bool isRowMajor = false; ///< Something outside the layers depends on it being stored, and in this order.
    /// The elements in a row, where rows are meant for partitions. 0 if it is merely row-major.
    std::int64_t pitch = 0;

    bool isUsed() const { return isRowMajor || !readers.empty(); }
};

/// A graph as layers that pass their results through HBM. They run in the order of the nodes that they write.
struct LayerPlan {
    const Graph& graph;
    IdVector<NodeId, NodeFacts> facts;
    IdVector<NodeId, Buffer> buffers;
    IdVector<LayerId, Layer> layers{};

    std::int64_t pitchOf(const Term& term) const { return buffers[term.node].pitch; }
    /// Whether the node is an input or a constant.
    bool isExternal(NodeId id) const { return graph[id].is<op::Parameter>() || graph[id].is<op::Weights>(); }
};

/// Decides which nodes merge into which layers.
LayerPlan planLayers(const Graph& graph, const std::stop_token& stop);

/// Gives each layer its partition loop and each buffer its layout, so that neighbours agree where they can.
void chooseLayouts(LayerPlan& plan, const std::stop_token& stop);

} // namespace pga::lowering
