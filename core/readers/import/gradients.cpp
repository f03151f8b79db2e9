#include "core/readers/import/gradients.h"

#include "core/readers/import/layers.h"

namespace pga::gradients {
namespace {

/// The input of a pooling, cut into blocks of one stride along each axis.
///
/// A block lies under a few windows in a row: with size 3 and stride 2, block b lies under window b and, with its first
/// element, under window b - 1. So for each such distance, the pooled values are shifted by it and spread over their
/// blocks. That takes 2 × 2 passes over the input, where one for each tap would take 3 × 3.
class StrideBlocks {
public:
    StrideBlocks(Composer& graph, const Dims& input, const Dims& pooled, const std::vector<WindowDim>& window)
        : m_graph(graph)
        , m_window(window)
    {
        for (std::size_t axis = 0; axis < window.size(); ++axis) {
            const WindowDim& dim = window[axis];
            m_overlaps.push_back(ceilDiv(dim.size, dim.stride));
            m_dims.push_back(pooled[axis] + m_overlaps.back() - 1);
            m_padded.push_back(m_dims.back() * dim.stride);
            m_padding.push_back({dim.padLow, m_padded.back() - input[axis] - dim.padLow, 0});
            m_phaseAxisOf.push_back(m_dims.size());
            if (dim.stride > 1) {
                m_phaseAxes.push_back(m_dims.size());
                m_dims.push_back(dim.stride);
            }
        }
    }

    std::int64_t passes() const { return productOf(m_overlaps); }

    NodeId cut(NodeId input) const { return m_graph.reshape(padded(input, m_padding), m_dims); }

    NodeId joined(NodeId blocks) const
    {
        std::vector<PadDim> cropping = m_padding;
        for (PadDim& dim : cropping)
            dim = {-dim.low, -dim.high, 0};
        return padded(m_graph.reshape(blocks, m_padded), cropping);
    }

    /// What the windows at one distance give to the `blocks` that hold their `pooled` value.
    NodeId shareIn(std::int64_t pass, NodeId blocks, NodeId pooled, NodeId gradient) const
    {
        std::vector<PadDim> shift;
        for (const std::int64_t overlaps : m_overlaps) {
            shift.push_back({pass % overlaps, overlaps - 1 - pass % overlaps, 0});
            pass /= overlaps;
        }
        const auto spread = [&](NodeId values) { return m_graph.spread(padded(values, shift), m_dims, m_phaseAxes); };
        NodeId wins = m_graph.apply(Function::Equal, {blocks, spread(pooled)});
        for (std::size_t axis = 0; axis < shift.size(); ++axis) {
            const std::int64_t covered = m_window[axis].size - shift[axis].low * m_window[axis].stride;
            if (covered >= m_window[axis].stride)
                continue;
            const NodeId phases = m_graph.iota({DType::Int32, m_dims}, m_phaseAxisOf[axis]);
            wins = m_graph.apply(Function::And,
                                 {wins, m_graph.apply(Function::Less, {phases, static_cast<double>(covered)})});
        }
        return m_graph.apply(Function::Select, {wins, spread(gradient), 0.0});
    }

private:
    NodeId padded(NodeId values, const std::vector<PadDim>& padding) const
    {
        return m_graph.pad(values, m_graph.scalar(0, m_graph.typeOf(values)), padding);
    }

    Composer& m_graph;
    const std::vector<WindowDim>& m_window;
    Dims m_overlaps; // How many windows a block lies under.
    Dims m_padded;
    std::vector<PadDim> m_padding;
    Dims m_dims; // An axis with a stride has become two: the block, and the phase within it.
    Axes m_phaseAxes;
    Axes m_phaseAxisOf;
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
    const StrideBlocks blocks(graph, graph.dimsOf(input), graph.dimsOf(pooled), window);
    const auto isDilated = [](const WindowDim& dim) { return dim.inputDilation > 1 || dim.windowDilation > 1; };
    if (std::ranges::any_of(window, isDilated) || blocks.passes() > mostPasses)
        return std::nullopt;
    const NodeId values = blocks.cut(input);
    NodeId sum = blocks.shareIn(0, values, pooled, gradient);
    for (std::int64_t pass = 1; pass < blocks.passes(); ++pass)
        sum = graph.apply(Function::Add, {sum, blocks.shareIn(pass, values, pooled, gradient)});
    return blocks.joined(sum);
}

} // namespace pga::gradients
