#include "core/base/support/units.h"
#include "core/graph/simplify/rules.h"

#include <algorithm>
#include <numeric>

namespace pga::rules {
namespace {

/// Each phase is a layer, so past this many the holes are multiplied after all.
constexpr std::int64_t maxPhases = 256;

/// What one spatial axis of a convolution comes to, if it needs no window.
enum class AxisKind : std::uint8_t {
    Batch, ///< Position p meets element p and tap p, and nothing else.
    Summed, ///< One position covers all elements.
    Outer, ///< Each element meets each tap in a position of its own, the last tap first.
};

std::optional<AxisKind> kindOf(const WindowDim& window, std::int64_t size)
{
    const std::int64_t taps = window.size;
    if (size == taps && window == WindowDim{taps, window.stride})
        return AxisKind::Summed;
    if (size == taps && window == WindowDim{.size = taps, .stride = taps - 1, .inputDilation = taps})
        return AxisKind::Batch;
    const std::int64_t dilation = size == 1 ? window.inputDilation : taps;
    if (window == WindowDim{taps, 1, taps - 1, taps - 1, dilation})
        return AxisKind::Outer;
    return std::nullopt;
}

/// The positions `phase`, `phase + period` and so on of a window over a dilated input. They all take the same taps,
/// and slide over the input as it is.
struct Phase {
    SliceDim taps;
    WindowDim window;
};

std::int64_t periodOf(const WindowDim& window)
{
    return window.inputDilation / std::gcd(window.inputDilation, window.stride);
}

/// Nothing if all its taps fall into holes.
std::optional<Phase> phaseOf(const WindowDim& window, std::int64_t size, std::int64_t phase, std::int64_t positions)
{
    const std::optional<std::int64_t> first = firstTapOf(window, phase);
    if (!first)
        return std::nullopt;
    const std::int64_t holes = window.inputDilation;
    const std::int64_t tapPeriod = holes / std::gcd(holes, window.windowDilation);
    WindowDim own{.size = ceilDiv(window.size - *first, tapPeriod),
                  .stride = window.stride * periodOf(window) / holes,
                  .padLow = (window.padLow - phase * window.stride - *first * window.windowDilation) / holes,
                  .windowDilation = window.windowDilation * tapPeriod / holes};
    own.padHigh = (positions - 1) * own.stride + (own.size - 1) * own.windowDilation + 1 - size - own.padLow;
    return Phase{{*first, window.size, tapPeriod}, own};
}

/// Phase number `index` of all axes together, with `dims` as its sizes.
NodeId convolutionOfPhase(Rewriter& graph, const Node& node, std::int64_t index, const Dims& dims)
{
    op::Convolution convolution = std::get<op::Convolution>(node.primitive);
    const Dims image = graph.dimsOf(node.operands[0]);
    NodeId kernel = node.operands[1];
    for (std::size_t axis = convolution.window.size(); axis-- > 0;) {
        WindowDim& window = convolution.window[axis];
        const std::int64_t period = periodOf(window);
        const std::optional<Phase> phase = phaseOf(window, image[convolution.inputAxes[axis + 2]], index % period,
                                                   dims[convolution.outputAxes[axis + 2]]);
        if (!phase)
            return graph.splat(0, {node.shape.dtype, dims});
        kernel = graph.sliceAlong(kernel, convolution.kernelAxes[axis + 2], phase->taps);
        window = phase->window;
        index /= period;
    }
    return graph.convolution(node.operands[0], kernel, std::move(convolution), node.shape.dtype);
}

} // namespace

NodeId convolutionAsDot(Rewriter& graph, const Node& node)
{
    const auto* convolution = node.as<op::Convolution>();
    if (!convolution || convolution->groups() > 1 || 2 * node.shape.rank() > Shape::maxRank)
        return {};
    const auto& [inputAxes, kernelAxes, outputAxes, window, featureGroups, batchGroups] = *convolution;
    const Dims image = graph.dimsOf(node.operands[0]);
    op::Dot dot{.lhsContracting = {inputAxes[1]}, .rhsContracting = {kernelAxes[1]}};
    Axes flipped;
    for (std::size_t which = 2; which < image.size(); ++which) {
        const std::optional<AxisKind> kind = kindOf(window[which - 2], image[inputAxes[which]]);
        if (!kind)
            return {};
        if (kind == AxisKind::Outer) {
            flipped.push_back(kernelAxes[which]);
            continue;
        }
        (kind == AxisKind::Batch ? dot.lhsBatch : dot.lhsContracting).push_back(inputAxes[which]);
        (kind == AxisKind::Batch ? dot.rhsBatch : dot.rhsContracting).push_back(kernelAxes[which]);
    }

    // The dot's axes are those that the input keeps and then those that the kernel keeps. Each goes to an axis of the
    // convolution's result, where the input's lies outside the kernel's.
    Axes destinations;
    const auto follow = [&](const Axes& kept, const Axes& own, std::size_t first) {
        for (const std::size_t axis : kept) {
            const auto which = static_cast<std::size_t>(std::ranges::find(own, axis) - own.begin());
            destinations.push_back(outputAxes[which == 0 ? first : which]);
        }
    };
    follow(joined(dot.lhsBatch, otherAxes(image.size(), dot.lhsBatch, dot.lhsContracting)), inputAxes, 0);
    follow(otherAxes(image.size(), dot.rhsBatch, dot.rhsContracting), kernelAxes, 1);
    Axes permutation = otherAxes(destinations.size(), {});
    std::ranges::stable_sort(permutation, {}, [&](std::size_t axis) { return destinations[axis]; });
    const NodeId product =
        graph.dot(node.operands[0], graph.reverse(node.operands[1], flipped), std::move(dot), node.shape.dtype);
    return graph.reshape(graph.transpose(product, std::move(permutation)), node.shape.dims);
}

// With an input dilated by 2 and four taps, even positions meet taps 0 and 2, and odd ones taps 1 and 3. So two
// convolutions of two taps do the work, and their results are interleaved.
NodeId convolutionByPhases(Rewriter& graph, const Node& node)
{
    const auto* convolution = node.as<op::Convolution>();
    if (!convolution || 2 * node.shape.rank() > Shape::maxRank)
        return {};
    const Axes spatial(convolution->outputAxes.begin() + 2, convolution->outputAxes.end());
    Dims periods;
    std::int64_t mostHoles = 1;
    Dims ofPhase = node.shape.dims;
    Dims rounded = node.shape.dims;
    for (std::size_t which = 0; which < spatial.size(); ++which) {
        periods.push_back(periodOf(convolution->window[which]));
        mostHoles = std::max(mostHoles, convolution->window[which].inputDilation);
        ofPhase[spatial[which]] = ceilDiv(ofPhase[spatial[which]], periods.back());
        rounded[spatial[which]] = ofPhase[spatial[which]] * periods.back();
    }
    if (mostHoles == 1 || std::max(mostHoles, productOf(periods)) > maxPhases)
        return {};

    // The phases of one row of the image lie side by side, since they are read together.
    const std::size_t place = std::ranges::max(spatial);
    const auto withPhases = [&](const Dims& inserted) {
        Dims dims = ofPhase;
        dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(place), inserted.begin(), inserted.end());
        return dims;
    };
    std::vector<NodeId> phases;
    phases.reserve(static_cast<std::size_t>(productOf(periods)));
    for (std::int64_t index = 0; index < productOf(periods); ++index)
        phases.push_back(graph.reshape(convolutionOfPhase(graph, node, index, ofPhase), withPhases({1})));
    const NodeId all = graph.reshape(graph.concatenate(std::move(phases), place), withPhases(periods));

    Axes interleaving;
    for (std::size_t axis = 0; axis < ofPhase.size(); ++axis) {
        interleaving.push_back(axis < place ? axis : axis + periods.size());
        if (const auto found = std::ranges::find(spatial, axis); found != spatial.end())
            interleaving.push_back(place + static_cast<std::size_t>(found - spatial.begin()));
    }
    NodeId result = graph.reshape(graph.transpose(all, std::move(interleaving)), rounded);
    for (const std::size_t axis : spatial)
        result = graph.sliceAlong(result, axis, {0, node.shape.dims[axis]});
    return result;
}

NodeId paddingBeforeLargeWindow(Rewriter& graph, const Node& node)
{
    if (!node.is<op::Convolution>() || !isMostlyWindow(node))
        return {};
    op::Convolution convolution = std::get<op::Convolution>(node.primitive);
    std::vector<PadDim> padding(node.shape.rank());
    for (std::size_t axis = 0; axis < convolution.window.size(); ++axis) {
        WindowDim& window = convolution.window[axis];
        padding[convolution.inputAxes[axis + 2]] = {window.padLow, window.padHigh, window.inputDilation - 1};
        window = {.size = window.size, .stride = window.stride, .windowDilation = window.windowDilation};
    }
    const NodeId zero = graph.splat(0, {graph.typeOf(node.operands[0]), {}});
    const NodeId padded = graph.pad(node.operands[0], zero, std::move(padding));
    return graph.convolution(padded, node.operands[1], std::move(convolution), node.shape.dtype);
}

} // namespace pga::rules
