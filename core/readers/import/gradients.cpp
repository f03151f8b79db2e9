#include "core/readers/import/gradients.h"

#include "core/base/analysis/lattice.h"
#include "core/readers/import/layers.h"

#include <set>

namespace pga::gradients {
namespace {

/// The input of a pooling, cut into blocks of one stride along each axis.
///
/// A block lies under a few windows in a row: with size 3 and stride 2, block b lies under window b and, with its first
/// element, under window b - 1. So for each such distance, the pooled values are shifted by it and spread over their
/// blocks. The first and the second elements are worked out apart, as they lie under different numbers of windows. Not
/// so along the last axis, where they would have to be stored one by one: a mask tells them apart there.
class StrideBlocks {
public:
    StrideBlocks(Composer& graph, NodeId input, const Dims& pooled, const std::vector<WindowDim>& window)
        : m_graph(graph)
        , m_window(window)
        , m_inputDims(graph.dimsOf(input))
    {
        std::vector<PadDim> padding;
        Dims dims;
        for (std::size_t axis = 0; axis < window.size(); ++axis) {
            const std::int64_t stride = window[axis].stride;
            const std::int64_t blocks = ceilDiv(m_inputDims[axis], stride);
            padding.push_back({0, blocks * stride - m_inputDims[axis], 0});
            m_blockCounts.push_back(blocks);
            dims.push_back(blocks);
            m_phaseAxisOf.push_back(dims.size());
            if (stride > 1) {
                m_phaseAxes.push_back(dims.size());
                dims.push_back(stride);
            }
            m_margins.push_back(
                {-distancesAt(axis, 0).begin, blocks + distancesAt(axis, stride - 1).end - 1 - pooled[axis]});
        }
        const NodeId whole = padded(input, padding);
        m_paddedDims = graph.dimsOf(whole);
        m_blocks = graph.reshape(whole, dims);
    }

    NodeId gradientOf(NodeId pooled, NodeId gradient)
    {
        m_pooled = padded(pooled, m_margins);
        m_gradient = padded(gradient, m_margins);
        const NodeId whole = m_graph.reshape(partFor({}), m_paddedDims);
        return m_graph.slice(whole, rangesAlong(m_inputDims, m_inputDims.size(), {}));
    }

private:
    /// From the block's number to those of the windows over one of its elements.
    Interval distancesAt(std::size_t axis, std::int64_t phase) const
    {
        const WindowDim& dim = m_window[axis];
        return {floorDiv(phase + dim.padLow - dim.size, dim.stride) + 1, floorDiv(phase + dim.padLow, dim.stride) + 1};
    }

    /// The gradient of the elements that have these phases along the first axes.
    NodeId partFor(std::vector<Interval> phases) const
    {
        const std::size_t axis = phases.size();
        if (axis == m_window.size())
            return sumFor(phases);
        const auto [size, stride, padLow, padHigh, inputDilation, windowDilation] = m_window[axis];
        std::set<std::int64_t> cuts{stride};
        if (axis + 1 < m_window.size())
            for (const std::int64_t edge : {-padLow, size - padLow})
                cuts.insert(edge - floorDiv(edge, stride) * stride);
        cuts.erase(0);
        std::vector<NodeId> parts;
        phases.emplace_back();
        for (const std::int64_t cut : cuts) {
            phases.back() = {phases.back().end, cut};
            parts.push_back(partFor(phases));
        }
        return parts.size() == 1 ? parts.front() : m_graph.concatenate(std::move(parts), m_phaseAxisOf[axis]);
    }

    NodeId sumFor(const std::vector<Interval>& phases) const
    {
        NodeId values = m_blocks;
        std::vector<Interval> distances;
        std::int64_t passes = 1;
        for (std::size_t axis = 0; axis < phases.size(); ++axis) {
            if (m_window[axis].stride > 1)
                values = m_graph.sliceAlong(values, m_phaseAxisOf[axis], {phases[axis].begin, phases[axis].end});
            distances.push_back(
                {distancesAt(axis, phases[axis].begin).begin, distancesAt(axis, phases[axis].end - 1).end});
            passes *= distances.back().length();
        }
        NodeId sum = m_graph.splat(0, {m_graph.typeOf(m_gradient), m_graph.dimsOf(values)});
        for (std::int64_t pass = 0; pass < passes; ++pass) {
            Dims shifts;
            for (std::int64_t rest = pass; const Interval& range : distances) {
                shifts.push_back(range.begin + rest % range.length());
                rest /= range.length();
            }
            sum = m_graph.apply(Function::Add, {sum, shareOf(values, shifts)});
        }
        return sum;
    }

    /// What the windows at one distance give to the `values` that equal their result.
    NodeId shareOf(NodeId values, const Dims& shifts) const
    {
        std::vector<SliceDim> ranges;
        for (std::size_t axis = 0; axis < shifts.size(); ++axis) {
            const std::int64_t first = shifts[axis] + m_margins[axis].low;
            ranges.push_back({first, first + m_blockCounts[axis]});
        }
        const Dims dims = m_graph.dimsOf(values);
        const auto spread = [&](NodeId each) { return m_graph.spread(m_graph.slice(each, ranges), dims, m_phaseAxes); };
        const NodeId wins = m_graph.apply(Function::Equal, {values, spread(m_pooled)});
        const NodeId share = m_graph.apply(Function::Multiply, {spread(m_gradient), wins});

        const WindowDim& last = m_window.back();
        const std::int64_t firstTap = last.padLow - shifts.back() * last.stride;
        if (firstTap >= 0 && firstTap + last.stride <= last.size)
            return share;
        const NodeId taps = m_graph.apply(
            Function::Add, {m_graph.iota({DType::Int32, {last.stride}}, 0), static_cast<double>(firstTap)});
        const NodeId inside = m_graph.apply(Function::Clamp, {0.0, taps, static_cast<double>(last.size - 1)});
        const NodeId isCovered = m_graph.apply(Function::Equal, {taps, inside});
        return m_graph.apply(Function::Multiply, {share, isCovered});
    }

    NodeId padded(NodeId values, const std::vector<PadDim>& padding) const
    {
        return m_graph.pad(values, m_graph.scalar(0, m_graph.typeOf(values)), padding);
    }

    Composer& m_graph;
    const std::vector<WindowDim>& m_window;
    Dims m_inputDims;
    Dims m_paddedDims;
    Dims m_blockCounts;
    NodeId m_blocks; // An axis with a stride has become two: the block, and the phase within it.
    Axes m_phaseAxes;
    Axes m_phaseAxisOf;
    std::vector<PadDim> m_margins; // Around the pooled values, so that each shift of them is a slice.
    NodeId m_pooled;
    NodeId m_gradient;
};

} // namespace

NodeId ofKernel(Composer& graph, NodeId input, NodeId gradient, op::Convolution forward, DType dtype)
{
    const Dims inputSizes = layers::spatialSizes(graph, graph.dimsOf(input), forward.inputAxes, forward);
    const Dims outputSizes = layers::spatialSizes(graph, graph.dimsOf(gradient), forward.outputAxes, forward);
    if (forward.kernelAxes.size() != forward.inputAxes.size())
        graph.refuse("the kernel needs two dimensions more than the window");
    for (std::size_t axis = 0; axis < forward.window.size(); ++axis) {
        const WindowDim dim = forward.window[axis];
        WindowDim window{outputSizes[axis], dim.windowDilation, dim.padLow, 0, 1, dim.stride};
        layers::checkWindow(graph, dim);
        layers::checkWindow(graph, window);
        window.padHigh = (dim.size - 1) * window.stride + (window.size - 1) * window.windowDilation + 1
            - inputSizes[axis] - window.padLow;
        forward.window[axis] = window;
    }
    std::swap(forward.kernelAxes, forward.outputAxes);
    for (Axes* axes : {&forward.inputAxes, &forward.kernelAxes, &forward.outputAxes})
        std::swap((*axes)[0], (*axes)[1]);
    std::swap(forward.featureGroups, forward.batchGroups);
    return graph.convolution(input, gradient, std::move(forward), dtype);
}

std::optional<NodeId> ofExtremePooling(Composer& graph, NodeId input, NodeId gradient, Function extreme,
                                       const std::vector<WindowDim>& window)
{
    constexpr std::int64_t mostPasses = 256;
    const NodeId pooled = graph.reduceWindow(input, extreme, window);
    if (graph.dimsOf(gradient) != graph.dimsOf(pooled))
        graph.refuse("the gradient does not have one element for each window");
    std::int64_t passes = 1;
    for (const WindowDim& dim : window)
        passes = saturatingProduct(passes, ceilDiv(dim.size, dim.stride));
    const auto isDilated = [](const WindowDim& dim) { return dim.inputDilation > 1 || dim.windowDilation > 1; };
    if (std::ranges::any_of(window, isDilated) || passes > mostPasses)
        return std::nullopt;
    if (window.empty())
        return gradient;
    return StrideBlocks(graph, input, graph.dimsOf(pooled), window).gradientOf(pooled, gradient);
}

} // namespace pga::gradients
