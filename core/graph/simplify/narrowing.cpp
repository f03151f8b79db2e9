#include "core/graph/simplify/narrowing.h"

#include "core/graph/ir/free_loops.h"

#include <algorithm>

namespace pga {
namespace {

/// Negative padding is a slice too.
bool isCropping(const WindowDim& window)
{
    return window.padLow < 0 || window.padHigh < 0;
}

/// Whether the windows at the `wanted` positions meet only padding, and none of the input's `size` elements.
bool meetsOnlyPadding(const WindowDim& window, const SliceDim& wanted, std::int64_t size)
{
    const std::int64_t end = (size - 1) * window.inputDilation;
    const std::int64_t reach = (window.size - 1) * window.windowDilation;
    const std::int64_t step = wanted.stride * window.stride;
    const std::int64_t first = wanted.start * window.stride - window.padLow;
    // From the first window that reaches the input. In doubt the answer is no, which is always safe.
    const std::int64_t skipped = ceilDiv(std::max<std::int64_t>(-first - reach, 0), step);
    constexpr std::int64_t mostTaps = 4096;
    std::int64_t taps = 0;
    for (std::int64_t index = skipped; index < countOf(wanted) && first + index * step <= end; ++index) {
        for (std::int64_t at = first + index * step; at <= std::min(first + index * step + reach, end);
             at += window.windowDilation) {
            if ((at >= 0 && at % window.inputDilation == 0) || ++taps > mostTaps)
                return false;
        }
    }
    return true;
}

class Narrower {
public:
    Narrower(const Graph& graph, const Node& node, const Region& wanted)
        : m_graph(graph)
        , m_wanted(wanted)
        , m_result{node, wholeRegionOf(node.shape.dims)}
    {
        for (const NodeId operand : node.operands)
            m_result.operands.push_back(wholeRegionOf(graph[operand].shape.dims));
    }

    NarrowedNode narrow() &&
    {
        Node& node = m_result.node;
        if (takesOnlyPadding()) {
            becomePadding();
        } else {
            if (!node.is<op::Reshape>())
                followFreeLoops();
            std::visit(*this, node.primitive);
        }
        node.shape.dims = sizesOf(m_result.region);
        return std::move(m_result);
    }

    bool takesOnlyPadding() const
    {
        const Node& node = m_result.node;
        bool isPadding = false;
        const auto look = [&](const WindowDim& window, std::size_t axis, std::size_t inputAxis) {
            isPadding = isPadding || meetsOnlyPadding(window, m_wanted[axis], inputDims()[inputAxis]);
        };
        for (std::size_t axis = 0; axis < node.shape.rank(); ++axis) {
            if (const auto* pad = node.as<op::Pad>())
                look(windowOf(pad->dims[axis]), axis, axis);
            else if (const auto* reduction = node.as<op::ReduceWindow>())
                look(reduction->window[axis], axis, axis);
            else if (const auto* convolution = node.as<op::Convolution>(); convolution && axis >= 2)
                look(convolution->window[axis - 2], convolution->outputAxes[axis], convolution->inputAxes[axis]);
        }
        return isPadding;
    }

    void operator()(auto& /*withFreeLoopsOnly*/) { }

    void operator()(op::Reshape& /*own*/)
    {
        auto [ofResult, ofOperand] = reshapedRegion(m_wanted, m_result.node.shape.dims, inputDims());
        m_result.region = std::move(ofResult);
        m_result.operands[0] = std::move(ofOperand);
    }

    void operator()(op::Slice& own)
    {
        for (std::size_t axis = 0; axis < own.dims.size(); ++axis) {
            const auto [start, limit, stride] = own.dims[axis];
            const SliceDim& wanted = m_wanted[axis];
            take(axis, wanted, axis,
                 indicesFrom(start + wanted.start * stride, countOf(wanted), wanted.stride * stride));
        }
    }

    /// A start is clamped so that the window fits. So it stays right if the array loses at its ends what the window
    /// does.
    void operator()(op::DynamicSlice& /*own*/)
    {
        for (std::size_t axis = 0; axis < m_wanted.size(); ++axis) {
            const auto [start, limit, stride] = m_wanted[axis];
            const std::int64_t play = inputDims()[axis] - m_result.node.shape.dims[axis];
            if (play == 0)
                continue;
            const std::optional<std::int64_t> offset = fixedStartOf(1 + axis, play);
            take(axis, {start, limit, 1}, axis, {start + offset.value_or(0), limit + offset.value_or(play), 1});
        }
    }

    /// What lies all inside the update, or all beside it, is a slice of the one operand.
    void operator()(op::DynamicUpdateSlice& /*own*/)
    {
        const Dims& sizes = m_graph.operandShape(m_result.node, 1).dims;
        Region inUpdate = m_wanted;
        bool isInside = true;
        for (std::size_t axis = 0; axis < m_wanted.size(); ++axis) {
            const std::optional<std::int64_t> offset = fixedStartOf(2 + axis, inputDims()[axis] - sizes[axis]);
            SliceDim& own = inUpdate[axis];
            own = {own.start - offset.value_or(0), own.limit - offset.value_or(0), own.stride};
            if (offset && (own.limit <= 0 || own.start >= sizes[axis])) {
                become(op::Slice(), 0, m_wanted);
                return;
            }
            isInside = isInside && offset && own.start >= 0 && own.limit <= sizes[axis];
        }
        if (isInside)
            become(op::Slice(), 1, inUpdate);
    }

    void operator()(op::Gather& own)
    {
        for (std::size_t axis = 0; axis < own.sliceSizes.size(); ++axis)
            own.sliceSizes[axis] = std::min(own.sliceSizes[axis], countOf(m_result.operands[0][axis]));
    }

    void operator()(op::Reverse& own)
    {
        for (const std::size_t axis : own.axes) {
            const SliceDim& wanted = m_wanted[axis];
            take(axis, wanted, axis, indicesFrom(inputDims()[axis] - wanted.limit, countOf(wanted), wanted.stride));
        }
    }

    void operator()(op::Pad& own)
    {
        for (std::size_t axis = 0; axis < own.dims.size(); ++axis) {
            PadDim& pad = own.dims[axis];
            WindowDim window = windowOf(pad);
            if (window != WindowDim()
                && narrowWindow(window, {m_wanted[axis].start, m_wanted[axis].limit, 1}, axis, axis))
                pad = {window.padLow, window.padHigh, pad.interior};
        }
    }

    void operator()(op::Convolution& own)
    {
        for (std::size_t dim = 0; dim < own.window.size(); ++dim)
            narrowWindow(own.window[dim], m_wanted[own.outputAxes[dim + 2]], own.outputAxes[dim + 2],
                         own.inputAxes[dim + 2]);
    }

    void operator()(op::ReduceWindow& own)
    {
        for (std::size_t axis = 0; axis < own.window.size(); ++axis) {
            if (own.window[axis] != WindowDim())
                narrowWindow(own.window[axis], m_wanted[axis], axis, axis);
        }
    }

    void operator()(op::Concatenate& own)
    {
        const auto [start, limit, stride] = m_wanted[own.axis];
        m_result.region[own.axis] = {start, limit, 1};
        std::vector<NodeId> kept;
        std::vector<Region> regions;
        std::int64_t offset = 0;
        for (std::size_t index = 0; index < m_result.operands.size(); ++index) {
            const std::int64_t size = m_graph.operandShape(m_result.node, index).dims[own.axis];
            const SliceDim share{std::max<std::int64_t>(start - offset, 0), std::min(limit - offset, size), 1};
            if (share.start < share.limit) {
                kept.push_back(m_result.node.operands[index]);
                regions.emplace_back(m_result.operands[index])[own.axis] = share;
            }
            offset += size;
        }
        m_result.node.operands = std::move(kept);
        m_result.operands = std::move(regions);
    }

private:
    const Dims& inputDims() const { return m_graph.operandShape(m_result.node, 0).dims; }

    static WindowDim windowOf(const PadDim& pad)
    {
        return {.padLow = pad.low, .padHigh = pad.high, .inputDilation = pad.interior + 1};
    }

    /// Nothing if only the run tells it. In a folded loop, a constant stands for those of the other trips.
    std::optional<std::int64_t> fixedStartOf(std::size_t operand, std::int64_t play) const
    {
        const auto* constant = m_graph[m_result.node.operands[operand]].as<op::Splat>();
        if (play > 0 && (constant == nullptr || m_graph.sources[m_result.node.source].repeats > 1))
            return std::nullopt;
        return play == 0 ? 0 : static_cast<std::int64_t>(std::clamp(constant->value, 0.0, static_cast<double>(play)));
    }

    /// The node gives what is wanted from a region of one of its operands.
    void become(Primitive primitive, std::size_t operand, const Region& region)
    {
        m_result.node.primitive = std::move(primitive);
        m_result.node.operands = {m_result.node.operands[operand]};
        m_result.region = m_wanted;
        m_result.operands = {region};
    }

    void becomePadding()
    {
        Node& node = m_result.node;
        m_result.region = m_wanted;
        if (node.is<op::Pad>()) {
            become(op::Broadcast(), 1, {});
            return;
        }
        const auto* reduction = node.as<op::ReduceWindow>();
        node.primitive = op::Splat{reduction ? identityOf(reduction->combiner, node.shape.dtype) : 0};
        node.operands.clear();
        m_result.operands.clear();
    }

    void take(std::size_t axis, const SliceDim& ofResult, std::size_t inputAxis, const SliceDim& ofInput)
    {
        m_result.region[axis] = ofResult;
        m_result.operands[0][inputAxis] = ofInput;
    }

    static bool walks(const FreeLoop& loop, std::size_t operand)
    {
        return std::ranges::count(loop, std::optional(operand), &LoopAxis::operand) > 0;
    }

    /// Groups of features, and the rows that a gather picks, are addressed by position, which a slice would shift.
    bool mayFollow(const FreeLoop& loop) const
    {
        const Node& node = m_result.node;
        if (const auto* convolution = node.as<op::Convolution>())
            return convolution->groups() == 1 || loop.front().axis == convolution->outputAxes[0];
        return !node.is<op::Gather>() || !walks(loop, 0) || !walks(loop, 1);
    }

    void followFreeLoops()
    {
        for (const FreeLoop& loop : freeLoopsOf(m_graph, m_result.node)) {
            if (loop.front().operand || !mayFollow(loop))
                continue;
            for (const auto [operand, axis] : loop)
                (operand ? m_result.operands[*operand] : m_result.region)[axis] = m_wanted[loop.front().axis];
        }
    }

    /// Makes a window take just the `wanted` positions. False if it stays as it is.
    bool narrowWindow(WindowDim& window, const SliceDim& wanted, std::size_t axis, std::size_t inputAxis)
    {
        // In the input as it is dilated, without its padding.
        const std::int64_t first = wanted.start * window.stride - window.padLow;
        const std::int64_t last =
            (wanted.limit - 1) * window.stride - window.padLow + (window.size - 1) * window.windowDilation;
        const std::int64_t spacing = window.inputDilation;
        const SliceDim read{ceilDiv(std::max<std::int64_t>(first, 0), spacing),
                            std::min(last / spacing + 1, inputDims()[inputAxis]), 1};
        if ((countOf(wanted) == m_result.node.shape.dims[axis] && !isCropping(window)) || last < 0
            || read.limit <= read.start)
            return false;
        window.stride *= wanted.stride;
        window.padLow = read.start * spacing - first;
        window.padHigh = last - (read.limit - 1) * spacing;
        take(axis, wanted, inputAxis, read);
        return true;
    }

    const Graph& m_graph;
    const Region& m_wanted;
    NarrowedNode m_result;
};

} // namespace

NarrowedNode narrowed(const Graph& graph, const Node& node, const Region& wanted)
{
    return Narrower(graph, node, wanted).narrow();
}

bool crops(const Graph& graph, const Node& node)
{
    const bool hasWindows = node.is<op::Convolution>() || node.is<op::ReduceWindow>();
    if (hasWindows && node.shape.elements() > 0
        && Narrower(graph, node, wholeRegionOf(node.shape.dims)).takesOnlyPadding())
        return true;
    const auto anyCrops = [](const auto* own) {
        return own && std::ranges::any_of(own->window, [](const WindowDim& window) { return isCropping(window); });
    };
    if (const auto* pad = node.as<op::Pad>())
        return std::ranges::any_of(pad->dims, [](const PadDim& dim) { return dim.low < 0 || dim.high < 0; });
    return node.is<op::Slice>() || anyCrops(node.as<op::Convolution>()) || anyCrops(node.as<op::ReduceWindow>());
}

} // namespace pga
