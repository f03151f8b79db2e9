#pragma once

#include "core/readers/import/composer.h"

#include <map>

namespace pga {

/// An array's elements, in row-major order.
using Elements = std::vector<double>;

/// Constant folding. It works on the graph's primitives, so no operator needs a second definition for it, and it
/// works on demand, so weights cost nothing. An index below zero counts from the end, as in ONNX.
class Constants {
public:
    static constexpr std::int64_t maxElements = 1 << 16;

    explicit Constants(Composer& graph)
        : m_graph(graph)
    {
        graph.afterEachTrial([this](NodeId first) { forgetFrom(first); });
    }

    Constants(const Constants&) = delete;
    Constants& operator=(const Constants&) = delete;

    NodeId make(const std::string& name, Shape shape, Elements elements);
    /// Null if they depend on data or on weights, or are too many. The pointer stays valid.
    const Elements* elementsOf(NodeId id);
    /// A constant in place of a computed scalar or list of sizes; any other node as it is.
    NodeId folded(NodeId id, const std::string& name);
    /// What is added to `start` to give `end`, if that is known though they may not be. Otherwise null.
    const Elements* distanceBetween(NodeId start, NodeId end);

private:
    void forgetFrom(NodeId first);
    bool mayBeKnown(NodeId id);
    std::optional<Elements> compute(const Node& node) const;

    Composer& m_graph;
    IdVector<NodeId, bool> m_mayBeKnown; // For the nodes seen so far.
    std::map<std::uint32_t, std::optional<Elements>> m_computed;
};

} // namespace pga
