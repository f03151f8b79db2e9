#include "core/graph/simplify/auto_cast.h"

#include "core/base/support/enum_names.h"
#include "core/graph/ir/roles.h"
#include "core/graph/simplify/rewriter.h"

#include <map>

namespace pga {
namespace {

constexpr auto autoCastNames = enumNames<AutoCast>("none", "matmult", "all");

class Caster {
public:
    explicit Caster(AutoCast mode)
        : m_mode(mode)
    {
    }

    NodeId rewrite(Rewriter& graph, Node node)
    {
        const bool multiplies = isProduct(node);
        if (m_mode == AutoCast::Matmult && !multiplies)
            return {};
        // What only moves elements has nothing to cast, and a cache that is updated in place has to keep its type.
        const bool onlyMoves = isView(node) || node.is<op::Gather>() || node.is<op::DynamicSlice>()
            || node.is<op::Scatter>() || node.is<op::DynamicUpdateSlice>() || node.is<op::Pad>();
        const bool keepsType = node.is<op::Parameter>() || node.is<op::Weights>() || node.is<op::Splat>();
        if (keepsType)
            return {};
        if (onlyMoves) {
            node.shape.dtype = graph.typeOf(node.operands[0]);
            const std::size_t written = node.is<op::Scatter>() ? 2 : 1;
            if (node.is<op::Scatter>() || node.is<op::DynamicUpdateSlice>() || node.is<op::Pad>())
                node.operands[written] = graph.convert(node.operands[written], node.shape.dtype);
            return graph.copy(std::move(node));
        }
        for (NodeId& operand : node.operands)
            operand = node.is<op::ExtraResult>() ? operand : narrowed(graph, operand);
        if (m_mode == AutoCast::All && node.shape.dtype == DType::Float32)
            node.shape.dtype = DType::BFloat16;
        return node.is<op::Convert>() ? graph.convert(node.operands[0], node.shape.dtype) : graph.copy(std::move(node));
    }

private:
    /// The cast goes beneath the views, where it can merge into what makes the value, and where others share it.
    NodeId narrowed(Rewriter& graph, NodeId id)
    {
        if (graph.typeOf(id) != DType::Float32)
            return id;
        const NodeId base = graph.beneathViews(id);
        NodeId& cast = m_casts[base];
        if (!cast.valid()) {
            Node node = graph.nodeOf(base);
            node.shape.dtype = DType::BFloat16;
            const bool isConstant = node.is<op::Weights>() || node.is<op::Splat>();
            cast = isConstant ? graph.copy(std::move(node)) : graph.convert(base, DType::BFloat16);
        }
        return graph.viewLike(id, cast);
    }

    AutoCast m_mode;
    std::map<NodeId, NodeId> m_casts;
};

} // namespace

std::string_view nameOf(AutoCast mode)
{
    return autoCastNames[mode];
}

std::optional<AutoCast> autoCastNamed(std::string_view name)
{
    return autoCastNames.find(name);
}

Graph autoCast(const Graph& graph, AutoCast mode, const std::stop_token& stop)
{
    if (mode == AutoCast::None)
        return graph;
    Caster caster(mode);
    return Rewriter::apply(
        graph, [&](Rewriter& rewriter, const Node& node) { return caster.rewrite(rewriter, node); }, stop);
}

} // namespace pga
