// The weights are widened on chip, and their scales are applied to the product, which is much smaller:
//
//     x · w    becomes    (x · widen(q)) * s
//
// where q has the shape of w and s one number for each output feature. Two neighbouring features share a byte
// in 4 bits. One multiply-add unpacks either: by 1/16 and with rounding it gives the high half, and by 1 the whole
// byte, which is the low half plus 16 times the high one. Putting that right in the product costs too little to count.
#include "core/graph/simplify/narrow_weights.h"

#include "core/graph/ir/roles.h"
#include "core/graph/simplify/rewriter.h"

#include <map>

namespace pga {
namespace {

class Quantiser {
public:
    Quantiser(const Graph& graph, WeightType type)
        : m_roles(graph)
        , m_type(type)
    {
    }

    NodeId rewrite(Rewriter& graph, Node product)
    {
        const std::optional<std::size_t> side = m_roles.weightsOf(graph.graph(), product);
        if (!side || !isFloat(product.shape.dtype) || product.shape.elements() == 0)
            return {};
        const NodeId wide = product.operands[*side];
        const DType stored = graph.typeOf(sourceOf(graph.graph(), wide));
        const std::optional<Features> features = featuresOf(graph, product, *side);
        if (!features || !isFloat(stored) || sizeOf(stored) <= (m_type == WeightType::Int4 ? 0 : 1))
            return {};

        const Shape result = product.shape;
        const std::int64_t count = result.dims[features->inResult];
        const NodeId scales = graph.weights(nameOf(graph, wide) + ".scale", {result.dtype, {count}});
        NodeId unscaled;
        if (m_type == WeightType::Int4 && count % 2 == 0) {
            unscaled = packedProduct(graph, std::move(product), *side, features->inWeights);
        } else {
            product.operands[*side] = graph.convert(replayed(graph, wide, storedFor(graph, wide)), graph.typeOf(wide));
            unscaled = graph.copy(std::move(product));
        }
        return graph.elementwise(Function::Multiply,
                                 {unscaled, graph.broadcast(scales, result.dims, {features->inResult})});
    }

private:
    struct Features {
        std::size_t inWeights;
        std::size_t inResult;
    };

    /// The last of the weights' axes that the result keeps.
    static std::optional<Features> featuresOf(const Rewriter& graph, const Node& product, std::size_t side)
    {
        if (const auto* convolution = product.as<op::Convolution>())
            return Features{convolution->kernelAxes[0], convolution->outputAxes[1]};
        const auto& dot = std::get<op::Dot>(product.primitive);
        const Axes& batch = side == 0 ? dot.lhsBatch : dot.rhsBatch;
        const Axes free = otherAxes(graph.dimsOf(product.operands[side]).size(), batch,
                                    side == 0 ? dot.lhsContracting : dot.rhsContracting);
        if (free.empty())
            return std::nullopt;
        return Features{free.back(), side == 0 ? batch.size() + free.size() - 1 : product.shape.rank() - 1};
    }

    static std::string nameOf(const Rewriter& graph, NodeId id)
    {
        const Node source = graph.nodeOf(sourceOf(graph.graph(), id));
        return source.is<op::Weights>() ? std::get<op::Weights>(source.primitive).name
                                        : std::get<op::Parameter>(source.primitive).name;
    }

    /// Products that share weights share the narrow ones. Any other user, such as a table look-up, keeps the wide ones.
    NodeId storedFor(Rewriter& graph, NodeId wide)
    {
        const NodeId source = sourceOf(graph.graph(), wide);
        NodeId& stored = m_stored[source];
        if (!stored.valid())
            stored =
                graph.weights(nameOf(graph, wide),
                              {m_type == WeightType::Float8 ? DType::Float8E4M3Fn : DType::Int8, graph.dimsOf(source)});
        return stored;
    }

    /// The views that lead from the source of `id` to it, taken of `base` and without the conversions.
    static NodeId replayed(Rewriter& graph, NodeId id, NodeId base)
    {
        Node node = graph.nodeOf(id);
        if (!passesOn(node))
            return base;
        node.operands[0] = replayed(graph, node.operands[0], base);
        node.shape.dtype = graph.typeOf(base);
        return node.is<op::Convert>() ? node.operands[0] : graph.copy(std::move(node));
    }

    NodeId packedProduct(Rewriter& graph, Node product, std::size_t side, std::size_t axis)
    {
        const NodeId wide = product.operands[side];
        const Dims dims = graph.dimsOf(wide);
        Dims packed = dims;
        packed[axis] /= 2;
        Dims both = packed;
        both.insert(both.begin() + static_cast<std::ptrdiff_t>(axis) + 1, 2);
        NodeId& bytes = m_packed[{wide, axis}];
        if (!bytes.valid())
            bytes = graph.weights(nameOf(graph, wide), {DType::UInt8, packed});
        const DType type = graph.typeOf(wide);
        const NodeId factors = graph.weights(nameOf(graph, wide) + ".shift", {type, {2}});
        const NodeId widened =
            graph.elementwise(Function::Multiply,
                              {graph.convert(graph.broadcast(bytes, both, otherAxes(both.size(), {axis + 1})), type),
                               graph.broadcast(factors, both, {axis + 1})});
        if (!product.is<op::Dot>()) {
            product.operands[side] = graph.reshape(widened, dims);
            return graph.copy(std::move(product));
        }
        // With the halves as an axis of its own, a dot unpacks each tile as it needs it.
        op::Dot dot = std::get<op::Dot>(product.primitive);
        for (Axes* axes :
             {side == 0 ? &dot.lhsBatch : &dot.rhsBatch, side == 0 ? &dot.lhsContracting : &dot.rhsContracting}) {
            for (std::size_t& other : *axes)
                other += other > axis ? 1 : 0;
        }
        product.operands[side] = widened;
        return graph.reshape(graph.dot(product.operands[0], product.operands[1], dot, product.shape.dtype),
                             product.shape.dims);
    }

    Roles m_roles;
    WeightType m_type;

    std::map<NodeId, NodeId> m_stored;
    std::map<std::pair<NodeId, std::size_t>, NodeId> m_packed;
};

} // namespace

Graph narrowWeights(const Graph& graph, WeightType type, const std::stop_token& stop)
{
    if (type == WeightType::AsTheyAre)
        return graph;
    Quantiser quantiser(graph, type);
    return Rewriter::apply(
        graph, [&](Rewriter& rewriter, const Node& node) { return quantiser.rewrite(rewriter, node); }, stop);
}

} // namespace pga
