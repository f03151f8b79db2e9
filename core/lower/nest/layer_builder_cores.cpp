// The parts of LayerBuilder that expand dots, convolutions, pooling windows and scans.

#include "core/lower/nest/layer_builder.h"

namespace pga::lowering {
namespace {

/// A scan takes an instruction for each row, so short ones are quicker as windows.
constexpr std::int64_t shortestScan = 32;

/// Puts the entries of `values` at the places `axes` of `target`.
void place(std::vector<Affine>& target, const Axes& axes, std::span<const Affine> values)
{
    for (std::size_t index = 0; index < axes.size(); ++index)
        target[axes[index]] = values[index];
}

LoopSet loopsIn(std::span<const Affine> indices)
{
    LoopSet loops;
    for (const Affine& index : indices)
        loops = loops | index.loops();
    return loops;
}

bool isPadded(const WindowDim& dim)
{
    return dim.padLow > 0 || dim.padHigh > 0 || dim.inputDilation > 1;
}

bool overlaps(const WindowDim& dim)
{
    return (dim.size - 1) * dim.windowDilation >= dim.stride;
}

/// The axis of a running sum or the like, which HLO spells as a window as long as that axis.
std::optional<std::size_t> scannedAxisOf(const std::vector<WindowDim>& window, const Dims& dims)
{
    if (std::ranges::count(window, WindowDim()) != std::ssize(window) - 1)
        return std::nullopt;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        const std::int64_t size = dims[axis];
        const bool runsForwards = window[axis] == WindowDim{.size = size, .padLow = size - 1};
        if (size >= shortestScan && (runsForwards || window[axis] == WindowDim{.size = size, .padHigh = size - 1}))
            return axis;
    }
    return std::nullopt;
}

} // namespace

bool LayerBuilder::expandDot(TermId id, const op::Dot& dot)
{
    const Node& node = nodeOf(id);
    const Dims& leftDims = m_graph.operandShape(node, 0).dims;
    const Dims& rightDims = m_graph.operandShape(node, 1).dims;
    const auto indices = m_layer.indicesOf(m_layer.terms[id].position, node.shape.dims);
    if (!indices || m_layer.spareLoops() < dot.lhsContracting.size())
        return false;

    const Axes leftFree = otherAxes(leftDims.size(), dot.lhsBatch, dot.lhsContracting);
    const Axes rightFree = otherAxes(rightDims.size(), dot.rhsBatch, dot.rhsContracting);
    const std::span batch = std::span(*indices).first(dot.lhsBatch.size());
    const std::span rows = std::span(*indices).subspan(batch.size(), leftFree.size());
    const std::span columns = std::span(*indices).last(rightFree.size());
    std::vector<Affine> summed;
    for (const std::size_t axis : dot.lhsContracting)
        summed.push_back(addSummed(leftDims[axis]));
    m_layer.setRole(loopsIn(batch), LoopRole::Batch);
    m_layer.setRole(loopsIn(rows), LoopRole::Left);
    m_layer.setRole(loopsIn(columns), LoopRole::Right);

    std::vector<Affine> left(leftDims.size());
    place(left, dot.lhsBatch, batch);
    place(left, leftFree, rows);
    place(left, dot.lhsContracting, summed);
    std::vector<Affine> right(rightDims.size());
    place(right, dot.rhsBatch, batch);
    place(right, rightFree, columns);
    place(right, dot.rhsContracting, summed);

    const TermId leftTerm = demand(node.operands[0], positionOf(left, leftDims), node.source, true);
    const TermId rightTerm = demand(node.operands[1], positionOf(right, rightDims), node.source, true);
    contract(id, leftTerm, rightTerm);
    return true;
}

bool LayerBuilder::expandConvolution(TermId id, const op::Convolution& convolution)
{
    const Node& node = nodeOf(id);
    const Dims& inputDims = m_graph.operandShape(node, 0).dims;
    const Dims& kernelDims = m_graph.operandShape(node, 1).dims;
    const std::int64_t groups = convolution.groups();
    const std::int64_t outputFeatures = kernelDims[convolution.kernelAxes[0]] / groups;
    const std::int64_t inputFeatures = kernelDims[convolution.kernelAxes[1]];

    // The result's feature axis is really two: the group, and the feature in it.
    const auto featureAxis = static_cast<std::ptrdiff_t>(convolution.outputAxes[1]);
    Dims dims = node.shape.dims;
    dims[convolution.outputAxes[1]] = outputFeatures;
    dims.insert(dims.begin() + featureAxis, groups);
    auto indices = m_layer.indicesOf(m_layer.terms[id].position, dims);
    if (!indices || m_layer.spareLoops() < 2 * convolution.window.size() + 1)
        return false;
    const Affine group = (*indices)[convolution.outputAxes[1]];
    indices->erase(indices->begin() + featureAxis);
    const auto outputIndex = [&](std::size_t which) { return (*indices)[convolution.outputAxes[which]]; };
    std::vector<WindowDim> window(inputDims.size());
    for (std::size_t which = 2; which < inputDims.size(); ++which)
        window[convolution.inputAxes[which]] = convolution.window[which - 2];

    m_layer.setRole(m_layer.resultLoops(), LoopRole::Left);
    m_layer.setRole(group.loops(), LoopRole::Batch);
    m_layer.setRole(outputIndex(1).loops(), LoopRole::Right);
    const Affine feature = addSummed(inputFeatures);
    const bool groupsBatch = convolution.batchGroups > 1;
    std::vector<Affine> image{outputIndex(0).add(group, groupsBatch ? node.shape.dims[convolution.outputAxes[0]] : 0),
                              Affine(feature).add(group, groupsBatch ? 0 : inputFeatures)};
    std::vector<Affine> filter{outputIndex(1).add(group, outputFeatures), feature};
    const WindowInput source{node.operands[0], window, 0};
    const bool isLarge = isMostlyWindow(node);
    std::vector<WindowAxis> axes;
    for (std::size_t which = 2; which < inputDims.size(); ++which) {
        const std::size_t axis = convolution.inputAxes[which];
        const WindowDim& dim = source.window[axis];
        const auto [tap, element] =
            addWindowAxis(outputIndex(which), dim, m_graph[source.node].shape.dims[axis],
                          isPadded(dim) || (overlaps(dim) && !isLarge && dim.size < enoughRows), axes);
        image.push_back(element);
        filter.push_back(tap);
    }

    std::vector<Affine> inInput(inputDims.size());
    place(inInput, convolution.inputAxes, image);
    std::vector<Affine> inKernel(kernelDims.size());
    place(inKernel, convolution.kernelAxes, filter);
    const TermId leftTerm = addWindow(id, source, inInput, std::move(axes));
    const TermId rightTerm = demand(node.operands[1], positionOf(inKernel, kernelDims), node.source, true);
    contract(id, leftTerm, rightTerm);
    return true;
}

bool LayerBuilder::expandReduceWindow(TermId id, const op::ReduceWindow& reduce)
{
    const Node& node = nodeOf(id);
    if (const std::optional<std::size_t> axis = scannedAxisOf(reduce.window, m_graph.operandShape(node, 0).dims))
        return expandScan(id, reduce, *axis);
    const WindowInput input =
        windowInput(node.operands[0], reduce.window, identityOf(reduce.combiner, node.shape.dtype));
    auto indices = m_layer.indicesOf(m_layer.terms[id].position, node.shape.dims);
    Axes moving;
    for (std::size_t axis = 0; axis < input.window.size(); ++axis) {
        if (input.window[axis] != WindowDim())
            moving.push_back(axis);
    }
    if (!indices || m_layer.spareLoops() < 2 * moving.size())
        return false;

    std::vector<WindowAxis> axes;
    for (const std::size_t axis : moving) {
        const WindowDim& dim = input.window[axis];
        (*indices)[axis] = addWindowAxis((*indices)[axis], dim, m_graph[input.node].shape.dims[axis],
                                         isPadded(dim) || overlaps(dim), axes)
                               .second;
    }
    m_layer.core = Core::Window;
    const TermId window = addWindow(id, input, *indices, std::move(axes));
    Term& term = m_layer.terms[id];
    term.kind = TermKind::Reduce;
    term.source = node.source;
    term.function = reduce.combiner;
    term.operands = {window};
    term.position = m_layer.walk(m_layer.summedLoops().filter(m_layer.order()));
    return true;
}

bool LayerBuilder::expandScan(TermId id, const op::ReduceWindow& reduce, std::size_t axis)
{
    const Node& node = nodeOf(id);
    const auto indices = m_layer.indicesOf(m_layer.terms[id].position, node.shape.dims);
    if (!indices || !isPlainLoop((*indices)[axis]))
        return false;
    const Loop loop = *(*indices)[axis].loops().begin();
    if (reduce.window[axis].padHigh > 0)
        m_layer.reverse(loop);
    m_layer.fix(loop);
    m_layer.core = Core::Scan;
    m_layer.terms[id].function = reduce.combiner;
    link(id, TermKind::Scan, node.operands[0], std::exchange(m_layer.terms[id].position, m_layer.counter(loop)));
    return true;
}

/// Makes `id` the sum of products of two terms.
void LayerBuilder::contract(TermId id, TermId left, TermId right)
{
    m_layer.core = Core::Contraction;
    Term& term = m_layer.terms[id];
    term.kind = TermKind::Contraction;
    term.source = nodeOf(id).source;
    term.operands = {left, right};
}

Affine LayerBuilder::addSummed(std::int64_t size)
{
    return size > 1 ? m_layer.counter(m_layer.addLoop(size, LoopRole::Summed)) : Affine();
}

LayerBuilder::WindowInput LayerBuilder::windowInput(NodeId node, std::vector<WindowDim> window, double padding) const
{
    WindowInput unchanged{node, window, padding};
    const auto* pad = m_graph[node].as<op::Pad>();
    if (!pad || m_graph.operandShape(m_graph[node], 0).elements() == 0)
        return unchanged;
    const std::optional<double> value = m_plan.facts[m_graph[node].operands[1]].constant;
    if (!value || (*value != padding && std::ranges::any_of(window, isPadded)))
        return unchanged;
    for (std::size_t axis = 0; axis < window.size(); ++axis) {
        const PadDim& dim = pad->dims[axis];
        if (dim.low < 0 || dim.high < 0 || window[axis].inputDilation > 1)
            return unchanged;
        window[axis].padLow += dim.low;
        window[axis].padHigh += dim.high;
        window[axis].inputDilation = m_graph.operandShape(m_graph[node], 0).dims[axis] > 1 ? dim.interior + 1 : 1;
    }
    return {m_graph[node].operands[0], std::move(window), *value};
}

/// Whether an index is the counter of one loop, or is always 0.
bool LayerBuilder::isPlainLoop(const Affine& index) const
{
    const LoopSet loops = index.loops();
    return index == m_layer.counter(loops.empty() ? Loop::None : *loops.begin());
}

std::pair<Affine, Affine> LayerBuilder::addWindowAxis(const Affine& position, const WindowDim& dim,
                                                      std::int64_t inputSize, bool needsHalo,
                                                      std::vector<WindowAxis>& axes)
{
    const Affine tap = dim.size > 1
        ? m_layer.counter(m_layer.addLoop(dim.size, needsHalo ? LoopRole::Tap : LoopRole::Summed))
        : Affine();
    const Affine place = Affine{-dim.padLow}.add(position, dim.stride).add(tap, dim.windowDilation);
    if (!needsHalo)
        return {tap, place};
    const Loop halo = m_layer.addLoop(inputSize, LoopRole::Halo);
    m_layer.fix(halo);
    axes.push_back({place, halo, dim.inputDilation});
    return {tap, m_layer.counter(halo)};
}

TermId LayerBuilder::addWindow(TermId user, const WindowInput& input, const std::vector<Affine>& indices,
                               std::vector<WindowAxis> axes)
{
    const SourceId source = nodeOf(user).source;
    const Shape& shape = m_graph[input.node].shape;
    const TermId operand = demand(input.node, positionOf(indices, shape.dims), source, true);
    if (axes.empty())
        return operand;
    return add({.kind = TermKind::Window,
                .source = source,
                .dtype = shape.dtype,
                .isOperand = true,
                .operands = {operand},
                .value = input.padding,
                .window = std::move(axes)});
}

} // namespace pga::lowering
