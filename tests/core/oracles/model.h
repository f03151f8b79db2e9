#pragma once

#include "core/graph/ir/graph_builder.h"

namespace pga::test {

constexpr WindowDim same3{.size = 3, .padLow = 1, .padHigh = 1};

/// A GraphBuilder with short ways to say what the tests often need.
class Model : public GraphBuilder {
public:
    NodeId input(Dims dims, DType dtype = DType::Float32)
    {
        const std::string name = "in" + std::to_string(graph().nodes.size());
        beginOperator(name, "parameter");
        return parameter(name, {dtype, std::move(dims)});
    }
    NodeId apply(Function function, NodeId x) { return elementwise(function, {x}); }
    NodeId apply(Function function, NodeId x, NodeId y) { return elementwise(function, {x, y}); }

    /// With a fresh vector along the last axis.
    NodeId perFeature(Function function, NodeId x)
    {
        const Dims dims = shapeOf(x).dims;
        return apply(function, x, broadcast(input({dims.back()}), dims, {dims.size() - 1}));
    }
    NodeId withRowTotal(Function function, NodeId x, Function combiner, NodeId of)
    {
        const Dims dims = shapeOf(x).dims;
        const Axes last{dims.size() - 1};
        return apply(function, x, broadcast(reduce(of, combiner, last), dims, otherAxes(dims.size(), last)));
    }
    NodeId softmax(NodeId x)
    {
        const NodeId powers = apply(Function::Exp, withRowTotal(Function::Subtract, x, Function::Maximum, x));
        return withRowTotal(Function::Divide, powers, Function::Add, powers);
    }
    NodeId dense(NodeId x, std::int64_t features)
    {
        const Dims dims = shapeOf(x).dims;
        const NodeId matrix = input({dims.back(), features});
        beginOperator("dense", "dot");
        return dot(x, matrix, {.lhsContracting = {dims.size() - 1}, .rhsContracting = {0}}, DType::Float32);
    }
    /// Features last, with the same window along both spatial axes.
    NodeId conv(NodeId x, std::int64_t features, WindowDim window, std::int64_t groups = 1)
    {
        const NodeId kernel = input({window.size, window.size, shapeOf(x).dims.back() / groups, features});
        beginOperator("conv", "convolution");
        return convolution(x, kernel, {{0, 3, 1, 2}, {3, 2, 0, 1}, {0, 3, 1, 2}, {window, window}, groups},
                           DType::Float32);
    }
    /// The same with the features first, and a kernel of the input's type.
    NodeId convFeaturesFirst(NodeId x, std::int64_t features, WindowDim window, std::int64_t groups = 1)
    {
        const Shape shape = shapeOf(x);
        const NodeId kernel = input({features, shape.dims[1] / groups, window.size, window.size}, shape.dtype);
        beginOperator("conv", "convolution");
        const Axes plain{0, 1, 2, 3};
        return convolution(x, kernel, {plain, plain, plain, {window, window}, groups}, shape.dtype);
    }
    NodeId matmul(NodeId a, NodeId b, DType dtype = DType::Float32)
    {
        return dot(a, b, {.lhsContracting = {1}, .rhsContracting = {0}}, dtype);
    }
    /// Along the last axis. `share` is what the sum is multiplied by to give the centre.
    NodeId layerNorm(NodeId x, double share)
    {
        const Dims dims = shapeOf(x).dims;
        const Axes last{dims.size() - 1};
        const auto spread = [&](NodeId each) { return broadcast(each, dims, otherAxes(dims.size(), last)); };
        const auto meanOf = [&](NodeId of) {
            return apply(Function::Multiply, reduce(of, Function::Add, last), splat(share, {}));
        };
        const NodeId centred = apply(Function::Subtract, x, spread(meanOf(x)));
        const NodeId variance = apply(Function::Add, meanOf(apply(Function::Multiply, centred, centred)), splat(1, {}));
        return perFeature(Function::Multiply,
                          apply(Function::Multiply, centred, spread(apply(Function::Rsqrt, variance))));
    }
    Graph giving(NodeId result)
    {
        addOutput("out", result);
        return graph();
    }
};

} // namespace pga::test
