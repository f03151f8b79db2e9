#include "core/readers/import/layers.h"

#include "core/graph/ir/arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace pga::layers {
namespace {

using enum Function;

NodeId lessItsMaximum(Composer& graph, NodeId input, const Axes& axes)
{
    const NodeId maximum = graph.reduce(input, Maximum, axes);
    return graph.apply(Subtract, {input, graph.spread(maximum, graph.dimsOf(input), axes)});
}

NodeId resampleNearest(Composer& graph, NodeId input, std::size_t axis, std::int64_t size)
{
    Dims dims = graph.dimsOf(input);
    const std::int64_t from = dims[axis];
    if (from == 0 || size == 0)
        graph.refuse("an empty array cannot be resized");
    if (from % size == 0)
        return graph.sliceAlong(input, axis, {0, from, from / size});
    if (size % from != 0)
        return graph.takeAlong(input, axis, graph.weights("resize_indices", {DType::Int32, {size}}));
    Dims repeated = dims;
    repeated.insert(repeated.begin() + static_cast<std::ptrdiff_t>(axis) + 1, size / from);
    dims[axis] = size;
    return graph.reshape(graph.spread(input, repeated, {axis + 1}), dims);
}

NodeId interpolate(Composer& graph, NodeId input, std::size_t axis, std::int64_t size, int taps)
{
    const std::int64_t from = graph.dimsOf(input)[axis];
    const bool isEven = std::gcd(from, size) == std::min(from, size);
    NodeId sum;
    for (int tap = 0; tap < taps; ++tap) {
        const std::int64_t shift = std::min<std::int64_t>(tap - (taps - 1) / 2, from);
        // At an uneven ratio, each tap has indices of its own.
        const NodeId shifted = isEven ? graph.padAlong(input, axis, {-shift, shift, 0}, 0) : input;
        const NodeId neighbours = resampleNearest(graph, shifted, axis, size);
        const NodeId shares = graph.weights("resize_weights", {graph.typeOf(input), {size}});
        const NodeId term = perFeature(graph, Multiply, neighbours, shares, axis);
        sum = sum.valid() ? graph.apply(Add, {sum, term}) : term;
    }
    return sum;
}

} // namespace

NodeId softmax(Composer& graph, NodeId input, const Axes& axes)
{
    const NodeId powers = graph.apply(Exp, {lessItsMaximum(graph, input, axes)});
    const NodeId sum = graph.reduce(powers, Add, axes);
    return graph.apply(Divide, {powers, graph.spread(sum, graph.dimsOf(input), axes)});
}

NodeId logSoftmax(Composer& graph, NodeId input, const Axes& axes)
{
    const NodeId shifted = lessItsMaximum(graph, input, axes);
    const NodeId logarithm = graph.apply(Log, {graph.reduce(graph.apply(Exp, {shifted}), Add, axes)});
    return graph.apply(Subtract, {shifted, graph.spread(logarithm, graph.dimsOf(input), axes)});
}

Normalized standardize(Composer& graph, NodeId input, const Axes& axes, double epsilon)
{
    const NodeId mean = graph.mean(input, axes);
    const NodeId centred = graph.apply(Subtract, {input, graph.spread(mean, graph.dimsOf(input), axes)});
    Normalized result = rmsNormalize(graph, centred, axes, epsilon);
    result.mean = mean;
    return result;
}

Normalized rmsNormalize(Composer& graph, NodeId input, const Axes& axes, Composer::Term epsilon)
{
    const NodeId meanSquare = graph.mean(graph.apply(Multiply, {input, input}), axes);
    const NodeId inverse = graph.apply(Rsqrt, {graph.apply(Add, {meanSquare, epsilon})});
    return {graph.apply(Multiply, {input, graph.spread(inverse, graph.dimsOf(input), axes)}), {}, meanSquare, inverse};
}

NodeId batchNorm(Composer& graph, NodeId input, std::size_t featureAxis, const FeatureStatistics& statistics,
                 double epsilon)
{
    const NodeId inverse = graph.apply(Rsqrt, {graph.apply(Add, {statistics.variance, epsilon})});
    const NodeId multiplier = graph.apply(Multiply, {statistics.scale, inverse});
    const NodeId addend =
        graph.apply(Subtract, {statistics.offset, graph.apply(Multiply, {statistics.mean, multiplier})});
    return perFeature(graph, Add, perFeature(graph, Multiply, input, multiplier, featureAxis), addend, featureAxis);
}

NodeId perFeature(Composer& graph, Function function, NodeId input, NodeId vector, std::size_t axis)
{
    const NodeId flat = graph.reshape(graph.convert(vector, graph.typeOf(input)), {graph.elementsOf(vector)});
    return graph.apply(function, {input, graph.broadcast(flat, graph.dimsOf(input), {axis})});
}

Extreme findExtreme(Composer& graph, NodeId input, NodeId positions, Function extreme, const Axes& axes)
{
    const NodeId value = graph.reduce(input, extreme, axes);
    const NodeId matches = graph.apply(Equal, {input, graph.spread(value, graph.dimsOf(input), axes)});
    const NodeId candidates = graph.apply(Select, {matches, positions, rangeOf(graph.typeOf(positions)).highest});
    return {value, graph.reduce(candidates, Minimum, axes)};
}

Dims spatialSizes(const Composer& graph, const Dims& dims, const Axes& axes, const op::Convolution& convolution)
{
    if (axes.size() != convolution.window.size() + 2 || !std::ranges::is_permutation(axes, axesBetween(0, dims.size())))
        graph.refuse("the convolution's dimension numbers do not fit the shapes");
    return pick(dims, {axes.begin() + 2, axes.end()});
}

NodeId regrouped(Composer& graph, NodeId kernel, std::int64_t groups)
{
    if (groups == 1)
        return kernel;
    Dims dims = graph.dimsOf(kernel);
    const NodeId apart =
        graph.reshape(kernel, {groups, dims[0] / groups, productOf(dims) / std::max<std::int64_t>(dims[0], 1)});
    dims[0] /= groups;
    dims[1] = saturatingProduct(dims[1], groups);
    return graph.reshape(graph.transpose(apart, {1, 0, 2}), dims);
}

NodeId transposedConvolution(Composer& graph, NodeId gradient, NodeId kernel, op::Convolution forward,
                             const Dims& sizes)
{
    const std::size_t rank = forward.window.size() + 2;
    if (graph.rankOf(gradient) != rank || forward.outputAxes.size() != rank || forward.kernelAxes.size() != rank
        || sizes.size() != rank - 2 || std::ranges::max(forward.outputAxes) >= rank)
        graph.refuse("the input and the kernel need two dimensions more than the window");
    const Dims given = pick(graph.dimsOf(gradient), forward.outputAxes);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        WindowDim& window = forward.window[axis];
        checkWindow(graph, window);
        graph.checkShape({DType::Bool, {given[axis + 2], window.stride}});
        graph.checkShape({DType::Bool, {sizes[axis]}});
        const std::int64_t reach = (window.size - 1) * window.windowDilation;
        const std::int64_t dilated = (given[axis + 2] - 1) * window.stride + 1;
        const std::int64_t padLow = reach - window.padLow;
        window = {window.size, 1, padLow, sizes[axis] + reach - dilated - padLow, window.stride, window.windowDilation};
    }
    std::swap(forward.inputAxes, forward.outputAxes);
    std::swap(forward.kernelAxes[0], forward.kernelAxes[1]);
    const NodeId flipped = graph.reverse(kernel, {forward.kernelAxes.begin() + 2, forward.kernelAxes.end()});
    return graph.convolution(gradient, flipped, std::move(forward), graph.typeOf(gradient));
}

NodeId unpackFields(Composer& graph, NodeId bytes, std::int64_t bits)
{
    Dims dims = graph.dimsOf(bytes);
    Dims byField = dims;
    byField.push_back(8 * static_cast<std::int64_t>(sizeOf(graph.typeOf(bytes))) / bits);
    dims.back() *= byField.back();
    const NodeId shifts =
        graph.apply(Multiply, {graph.iota({graph.typeOf(bytes), {byField.back()}}, 0), static_cast<double>(bits)});
    const NodeId shifted = graph.apply(ShiftRightLogical, {graph.spread(bytes, byField, {dims.size()}), shifts});
    return graph.reshape(graph.apply(And, {shifted, static_cast<double>((1U << static_cast<unsigned>(bits)) - 1)}),
                         dims);
}

bool canBePacked(const Shape& shape)
{
    return shape.rank() > 0 && shape.rank() < Shape::maxRank && shape.dims.back() % 2 == 0;
}

Shape packedShapeOf(Shape shape)
{
    shape.dims.back() /= 2;
    return shape;
}

NodeId unpackHalves(Composer& graph, NodeId bytes)
{
    constexpr double signBit = 8;
    const NodeId fields = unpackFields(graph, bytes, 4);
    if (graph.typeOf(bytes) == DType::UInt8)
        return fields;
    return graph.apply(Subtract, {graph.apply(Xor, {fields, signBit}), signBit});
}

void checkWindow(const Composer& graph, const WindowDim& window)
{
    constexpr std::int64_t limit = std::int64_t{1} << 28;
    if (std::min({window.size, window.stride, window.windowDilation}) < 1)
        graph.refuse("a window's size, stride and dilation must be at least 1");
    if (std::max({window.size, window.stride, window.windowDilation, window.padLow, window.padHigh}) > limit
        || std::min(window.padLow, window.padHigh) < -limit)
        graph.refuse("the window's extent overflows", ErrorKind::TooLarge);
}

NodeId resize(Composer& graph, NodeId input, const Dims& dims, int taps)
{
    graph.checkShape({graph.typeOf(input), dims});
    if (dims.size() != graph.rankOf(input))
        graph.refuse(fmt::format("cannot resize {} to {}", dimsText(graph.dimsOf(input)), dimsText(dims)));
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (dims[axis] == graph.dimsOf(input)[axis])
            continue;
        input = taps == 1 ? resampleNearest(graph, input, axis, dims[axis])
                          : interpolate(graph, input, axis, dims[axis], taps);
    }
    return input;
}

} // namespace pga::layers
