#include "core/base/ir/module.h"
#include "core/graph/simplify/narrowing.h"
#include "core/graph/simplify/rules.h"

#include <algorithm>
#include <bit>
#include <set>

// The Tensor engine multiplies 128 features by 128 in the time of one by one. These rules give a convolution more
// features and fewer positions, at the price of rearranging its kernel and its result.
namespace pga::rules {
namespace {

/// Past this many the kernel would be mostly zeros.
constexpr std::int64_t mostPhasesAsFeatures = 64;

/// `array` with two axes in the place of one.
NodeId splitAxis(Rewriter& graph, NodeId array, std::size_t axis, std::int64_t inner)
{
    Dims dims = graph.dimsOf(array);
    dims[axis] /= inner;
    dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis) + 1, inner);
    return graph.reshape(array, std::move(dims));
}

/// `array` without axis `inner`, whose steps now lie within those of `outer`.
NodeId mergeAxes(Rewriter& graph, NodeId array, std::size_t outer, std::size_t inner)
{
    Dims dims = graph.dimsOf(array);
    Axes order = otherAxes(dims.size(), {inner});
    dims[outer] *= dims[inner];
    const Dims merged = pick(dims, order);
    order.insert(std::ranges::find(order, outer) + 1, inner);
    return graph.reshape(graph.transpose(array, std::move(order)), merged);
}

/// Takes the innermost `count` steps of axis `from`, and puts them within each step of axis `to`.
NodeId moveSteps(Rewriter& graph, NodeId array, std::size_t from, std::size_t to, std::int64_t count,
                 bool isReversed = false)
{
    if (count == 1)
        return array;
    const NodeId split = splitAxis(graph, array, from, count);
    return mergeAxes(graph, isReversed ? graph.reverse(split, {from + 1}) : split, to > from ? to + 1 : to, from + 1);
}

/// Weights are rearranged when the model is compiled, unless they are stored narrower than they are used.
NodeId readied(Rewriter& graph, NodeId kernel)
{
    NodeId source = kernel;
    while (isView(graph.graph()[source]) || graph.graph()[source].is<op::Pad>())
        source = graph.graph()[source].operands[0];
    return graph.graph()[source].is<op::Weights>() ? graph.stored(kernel) : kernel;
}

/// `count` steps along `axis`, `step` elements apart from `first` on. Each step along `features` becomes `copies`, each
/// `shift` elements further along `axis` than the one before.
struct ShiftedCopies {
    std::size_t axis = 0;
    std::int64_t first = 0;
    std::int64_t count = 1;
    std::int64_t step = 1;
    std::size_t features = 0;
    std::int64_t copies = 1;
    std::int64_t shift = 1;
};

NodeId withShiftedCopies(Rewriter& graph, NodeId array, const ShiftedCopies& wanted)
{
    Dims dims = graph.dimsOf(array);
    Dims steps = stridesOf(dims);
    const std::int64_t unit = steps[wanted.axis];
    dims[wanted.axis] = wanted.count;
    steps[wanted.axis] *= wanted.step;
    Dims merged = dims;
    merged[wanted.features] *= wanted.copies;
    const auto place = static_cast<std::ptrdiff_t>(wanted.features) + 1;
    dims.insert(dims.begin() + place, wanted.copies);
    steps.insert(steps.begin() + place, wanted.shift * unit);
    return graph.reshape(graph.strided(array, dims, {wanted.first * unit, steps}), merged);
}

std::int64_t reachOf(const WindowDim& window)
{
    return (window.size - 1) * window.windowDilation + 1;
}

/// Gives a window the padding after which it takes just so many positions over `size` elements.
WindowDim withPositions(WindowDim window, std::int64_t size, std::int64_t positions)
{
    window.padHigh = (positions - 1) * window.stride + window.size - size - window.padLow;
    return window;
}

} // namespace

// With the input dilated by 2, position 2 m - r meets taps r, r + 2, r + 4 at elements m, m + 1, m + 2. So the two
// phases r read the same elements, and can be two features of one convolution with half the taps.
NodeId phasesAsFeatures(Rewriter& graph, const Node& node)
{
    if (!node.is<op::Convolution>() || node.shape.rank() == Shape::maxRank)
        return {};
    op::Convolution convolution = std::get<op::Convolution>(node.primitive);
    const std::vector<WindowDim> given = convolution.window;
    std::int64_t phases = 1;
    for (const WindowDim& window : given) {
        phases = saturatingProduct(phases, window.inputDilation);
        if (window.inputDilation > 1 && (window.stride > 1 || window.windowDilation > 1 || window.padLow < 0))
            return {};
    }
    if (phases == 1 || phases > mostPhasesAsFeatures || convolution.batchGroups > 1)
        return {};
    NodeId kernel = node.operands[1];
    Dims skipped(given.size());
    for (std::size_t which = 0; which < given.size(); ++which) {
        const auto [size, stride, padLow, padHigh, holes, windowDilation] = given[which];
        if (holes == 1)
            continue;
        const std::size_t axis = convolution.kernelAxes[which + 2];
        kernel = graph.padAlong(kernel, axis, {0, roundUp(size, holes) - size, 0});
        kernel = moveSteps(graph, kernel, axis, convolution.kernelAxes[0], holes, true);
        skipped[which] = holes - 1 - padLow % holes;
        convolution.window[which] =
            withPositions({.size = ceilDiv(size, holes), .padLow = padLow / holes},
                          graph.dimsOf(node.operands[0])[convolution.inputAxes[which + 2]],
                          ceilDiv(node.shape.dims[convolution.outputAxes[which + 2]] + skipped[which], holes));
    }
    NodeId result = graph.convolution(node.operands[0], readied(graph, kernel), convolution, node.shape.dtype);
    for (std::size_t which = given.size(); which-- > 0;) {
        const std::size_t axis = convolution.outputAxes[which + 2];
        result = moveSteps(graph, result, convolution.outputAxes[1], axis, given[which].inputDilation);
        result = graph.sliceAlong(result, axis, {skipped[which], skipped[which] + node.shape.dims[axis]});
    }
    return result;
}

// A filter of taps a b c, in blocks of two positions. Four elements give two results, through a kernel that has the
// taps along its diagonals:
//
//     x0 x1 | x2 x3
//      a  b |  c  0   -> y0
//      0  a |  b  c   -> y1
//
// The four are either two taps of two features, or four features, of which the next block reads two again.
NodeId positionsAsFeatures(Rewriter& graph, const Node& node, const PositionBlocks& blocks)
{
    op::Convolution convolution = std::get<op::Convolution>(node.primitive);
    const auto [which, block, overlaps] = blocks;
    const WindowDim window = convolution.window[which];
    const std::size_t inputAxis = convolution.inputAxes[which + 2];
    const std::size_t kernelAxis = convolution.kernelAxes[which + 2];
    const std::size_t outputAxis = convolution.outputAxes[which + 2];
    const std::int64_t size = graph.dimsOf(node.operands[0])[inputAxis];
    const std::int64_t count = node.shape.dims[outputAxis] / block;

    // In elements of the input: from one block to the next, and from a block's first window to its last.
    const std::int64_t step = block * window.stride;
    const std::int64_t slide = step - window.stride;
    const std::int64_t early = overlaps ? 0 : roundUp(window.padLow, step) - window.padLow;
    const std::int64_t features = overlaps ? slide + reachOf(window) : step;
    const std::int64_t taps = ceilDiv(early + slide + reachOf(window), features);

    NodeId input = node.operands[0];
    if (overlaps) {
        input = graph.padAlong(input, inputAxis, {window.padLow, (count - 1) * step + features - size - window.padLow});
        input = withShiftedCopies(graph, input, {inputAxis, 0, count, step, convolution.inputAxes[1], features, 1});
        convolution.window[which] = {};
    } else {
        input = graph.padAlong(input, inputAxis, {0, roundUp(size, step) - size});
        input = moveSteps(graph, input, inputAxis, convolution.inputAxes[1], step);
        convolution.window[which] =
            withPositions({.size = taps, .padLow = ceilDiv(window.padLow, step)}, ceilDiv(size, step), count);
    }

    NodeId kernel =
        graph.padAlong(node.operands[1], kernelAxis,
                       {early + slide, taps * features - early - reachOf(window), window.windowDilation - 1});
    if (block > 1) {
        kernel = withShiftedCopies(
            graph, kernel, {kernelAxis, slide, taps * features, 1, convolution.kernelAxes[0], block, -window.stride});
    }
    kernel = readied(graph, moveSteps(graph, kernel, kernelAxis, convolution.kernelAxes[1], features));

    const NodeId result = graph.convolution(input, kernel, convolution, node.shape.dtype);
    const NodeId body = moveSteps(graph, result, convolution.outputAxes[1], outputAxis, block);
    if (count * block == node.shape.dims[outputAxis])
        return body;
    Region rest = wholeRegionOf(node.shape.dims);
    rest[outputAxis].start = count * block;
    NarrowedNode last = narrowed(graph.graph(), node, rest);
    for (std::size_t index = 0; index < last.operands.size(); ++index)
        last.node.operands[index] = graph.slice(last.node.operands[index], last.operands[index]);
    return graph.concatenate({body, graph.slice(graph.copy(last.node), relativeTo(last.region, rest))}, outputAxis);
}

std::vector<PositionBlocks> positionBlocksFor(const Graph& graph, const Node& node)
{
    constexpr std::int64_t fewestBlocks = 4;
    const auto* convolution = node.as<op::Convolution>();
    if (!convolution || convolution->batchGroups > 1 || node.shape.rank() == Shape::maxRank)
        return {};
    const Dims filter = pick(graph.operandShape(node, 1).dims, convolution->kernelAxes);
    const std::int64_t inputs = filter[1] * convolution->featureGroups;
    const auto hasHoles = [](const WindowDim& window) { return window.inputDilation > 1; };
    // Few is what fills less than one row of the engine, or four in float32, whose matmuls take four times as long.
    const std::int64_t fewPairs = partitionCount * (graph.operandShape(node, 0).dtype == DType::Float32 ? 4 : 1);
    if (saturatingProduct(inputs, filter[0]) > fewPairs || std::ranges::any_of(convolution->window, hasHoles))
        return {};
    std::vector<PositionBlocks> choices;
    for (std::size_t which = 0; which < convolution->window.size(); ++which) {
        const WindowDim& window = convolution->window[which];
        const std::int64_t positions = node.shape.dims[convolution->outputAxes[which + 2]];
        const std::int64_t most =
            std::max<std::int64_t>(std::min(partitionCount / filter[0], positions / fewestBlocks), 1);
        const auto largest = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(most)));
        if (window.size == 1 || window.padLow < 0)
            continue;
        // Along an outer axis every run stays whole, so reading a few rows twice costs little. A block that divides the
        // positions leaves no remainder.
        for (const std::int64_t block : std::set{largest, most, largestDivisor(positions, most)}) {
            if (2 * block > most)
                choices.push_back({which, block, true});
        }
        if (convolution->inputAxes[which + 2]
            != *std::max_element(convolution->inputAxes.begin() + 2, convolution->inputAxes.end()))
            continue;
        for (const std::int64_t block : std::set<std::int64_t>{ceilDiv(largest, 2), largest}) {
            if (block * window.stride > 1)
                choices.push_back({which, block, false});
        }
    }
    return choices;
}

} // namespace pga::rules
