#include "core/graph/ir/graph_builder.h"

#include <fmt/format.h>

#include <algorithm>

namespace pga {
namespace {

bool withinBounds(std::int64_t value)
{
    return value >= -Shape::maxElements && value <= Shape::maxElements;
}

bool fitsInside(const Dims& part, const Dims& whole)
{
    return std::ranges::equal(part, whole, [](auto size, auto limit) { return size >= 0 && size <= limit; });
}

} // namespace

SourceId GraphBuilder::beginOperator(std::string name, std::string type, std::string scope, std::string sourceLine)
{
    if (m_graph.sources.size() >= maxNodes)
        refuse(fmt::format("the model has more than {} operators", maxNodes), ErrorKind::TooLarge);
    m_source = m_graph.sources.add({std::move(name), std::move(type), std::move(scope), std::move(sourceLine)});
    return m_source;
}

void GraphBuilder::repeatOperators(SourceId first, std::int64_t trips)
{
    for (const SourceId id : idRange<SourceId>(first.value, m_graph.sources.size()))
        m_graph.sources[id].repeats = saturatingProduct(m_graph.sources[id].repeats, trips);
}

void GraphBuilder::rollBack(Mark mark)
{
    m_graph.nodes.resize(mark.nodes);
    m_constants.forgetFrom(NodeId(mark.nodes));
    m_graph.sources.resize(mark.operators);
    m_graph.outputs.resize(mark.outputs);
    m_source = SourceId(mark.operators - 1);
}

NodeId GraphBuilder::parameter(std::string name, Shape shape)
{
    return add(op::Parameter{std::move(name)}, std::move(shape));
}

NodeId GraphBuilder::weights(std::string name, Shape shape, std::shared_ptr<const Elements> elements)
{
    return add(op::Weights{std::move(name), std::move(elements)}, std::move(shape));
}

NodeId GraphBuilder::splat(double value, Shape shape)
{
    return add(op::Splat{value}, std::move(shape));
}

NodeId GraphBuilder::iota(Shape shape, std::size_t axis)
{
    checkAxes({axis}, shape.rank(), "iota dimension");
    return add(op::Iota{axis}, std::move(shape));
}

NodeId GraphBuilder::random(Shape shape)
{
    return add(op::Random{}, std::move(shape));
}

NodeId GraphBuilder::elementwise(Function function, std::vector<NodeId> operands)
{
    if (operands.size() != operandCountOf(function))
        refuse(fmt::format("it takes {} operands, not {}", operandCountOf(function), operands.size()));
    Shape shape = shapeOf(std::ranges::max(operands, {}, [&](NodeId id) { return m_graph[id].shape.rank(); }));
    for (NodeId& operand : operands) {
        if (m_graph[operand].shape.rank() == 0)
            operand = broadcast(operand, shape.dims, {});
        if (m_graph[operand].shape.dims != shape.dims)
            refuse(fmt::format("operands {} and {} differ in size", toString(shape), toString(shapeOf(operand))));
    }
    const bool givesBool = isComparison(function) || function == Function::IsFinite;
    shape.dtype = givesBool ? DType::Bool : m_graph[operands[operands.size() == 3 ? 1 : 0]].shape.dtype;
    return add(op::Elementwise{function}, std::move(shape), std::move(operands));
}

NodeId GraphBuilder::convert(NodeId operand, DType dtype)
{
    const Shape from = shapeOf(operand);
    return from.dtype == dtype ? operand : add(op::Convert{}, {dtype, from.dims}, {operand});
}

NodeId GraphBuilder::barrier(NodeId operand)
{
    // A number takes no memory, and a loop's counter has to stay known.
    const bool holdsNothing = m_graph[operand].shape.elements() == 0 || uniformValueOf(operand);
    return holdsNothing ? operand : add(op::Barrier{}, shapeOf(operand), {operand});
}

NodeId GraphBuilder::broadcast(NodeId operand, Dims dims, Axes axes)
{
    const Shape from = shapeOf(operand);
    require(axes.size() == from.rank(), "a broadcast needs one dimension number for each dimension of its operand");
    checkAxes(axes, dims.size(), "broadcast dimension");
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        if (from.dims[axis] != 1 && from.dims[axis] != dims[axes[axis]])
            refuse(fmt::format("cannot broadcast {} to {}", toString(from), toString({from.dtype, dims})));
    }
    if (dims == from.dims && std::ranges::is_sorted(axes))
        return operand;
    return add(op::Broadcast{std::move(axes)}, {from.dtype, std::move(dims)}, {operand});
}

NodeId GraphBuilder::reshape(NodeId operand, Dims dims)
{
    const Shape from = shapeOf(operand);
    Shape to{from.dtype, std::move(dims)};
    checkShape(to);
    if (to.elements() != from.elements())
        refuse(fmt::format("cannot reshape {} to {}", toString(from), toString(to)));
    return to == from ? operand : add(op::Reshape{}, std::move(to), {operand});
}

NodeId GraphBuilder::transpose(NodeId operand, Axes permutation)
{
    const Shape from = shapeOf(operand);
    checkPermutation(permutation, from.rank(), "transposed dimension");
    if (std::ranges::is_sorted(permutation))
        return operand;
    Shape to{from.dtype, pick(from.dims, permutation)};
    return add(op::Transpose{std::move(permutation)}, std::move(to), {operand});
}

NodeId GraphBuilder::slice(NodeId operand, std::vector<SliceDim> dims)
{
    Shape shape = shapeOf(operand);
    require(dims.size() == shape.rank(), "a slice needs one range for each dimension");
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        auto& [start, limit, stride] = dims[axis];
        if (start < 0 || limit < start || limit > shape.dims[axis] || stride < 1)
            refuse(fmt::format("slice {}:{}:{} does not fit a size of {}", start, limit, stride, shape.dims[axis]));
        shape.dims[axis] = limit == start ? 0 : (limit - start - 1) / stride + 1;
        stride = shape.dims[axis] > 1 ? stride : 1;
    }
    return shape == m_graph[operand].shape ? operand : add(op::Slice{std::move(dims)}, std::move(shape), {operand});
}

NodeId GraphBuilder::reverse(NodeId operand, Axes axes)
{
    checkAxes(axes, m_graph[operand].shape.rank(), "reversed dimension");
    return add(op::Reverse{std::move(axes)}, shapeOf(operand), {operand});
}

NodeId GraphBuilder::strided(NodeId operand, Dims dims, op::Strided view)
{
    const Shape from = shapeOf(operand);
    require(view.steps.size() == dims.size(), "a strided view needs one step for each dimension");
    std::int64_t lowest = view.offset;
    std::int64_t highest = view.offset;
    for (std::size_t axis = 0; axis < dims.size(); ++axis)
        (view.steps[axis] < 0 ? lowest : highest) += view.steps[axis] * (dims[axis] - 1);
    require(lowest >= 0 && highest < from.elements(), "a strided view reaches past its operand");
    return add(std::move(view), {from.dtype, std::move(dims)}, {operand});
}

NodeId GraphBuilder::pad(NodeId operand, NodeId value, std::vector<PadDim> dims)
{
    Shape shape = shapeOf(operand);
    require(dims.size() == shape.rank(), "padding needs one entry for each dimension");
    require(m_graph[value].shape.elements() == 1, "the padding value is not a scalar");
    bool changes = false;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        const auto [low, high, interior] = dims[axis];
        require(interior >= 0, "interior padding is negative");
        const std::int64_t gaps = saturatingProduct(std::max<std::int64_t>(shape.dims[axis] - 1, 0), interior);
        if (!withinBounds(low) || !withinBounds(high) || !withinBounds(interior) || !withinBounds(gaps))
            refuse("the padded size overflows", ErrorKind::TooLarge);
        shape.dims[axis] += low + high + gaps;
        changes = changes || low != 0 || high != 0 || gaps != 0;
    }
    if (!changes)
        return operand;
    const NodeId scalar = convert(reshape(value, {}), shape.dtype);
    return add(op::Pad{std::move(dims)}, std::move(shape), {operand, scalar});
}

NodeId GraphBuilder::concatenate(std::vector<NodeId> operands, std::size_t axis)
{
    require(!operands.empty(), "there is nothing to concatenate");
    Shape shape = shapeOf(operands.front());
    checkAxes({axis}, shape.rank(), "concatenated dimension");
    const Axes others = otherAxes(shape.rank(), {axis});
    shape.dims[axis] = 0;
    for (NodeId& operand : operands) {
        const Shape part = shapeOf(operand);
        if (part.rank() != shape.rank() || pick(part.dims, others) != pick(shape.dims, others))
            refuse(fmt::format("{} does not match the first operand outside dimension {}", toString(part), axis));
        shape.dims[axis] = saturatingSum(shape.dims[axis], part.dims[axis]);
        operand = convert(operand, shape.dtype);
    }
    return operands.size() == 1 ? operands.front() : add(op::Concatenate{axis}, std::move(shape), std::move(operands));
}

NodeId GraphBuilder::dot(NodeId lhs, NodeId rhs, op::Dot dot, DType dtype)
{
    const Shape left = shapeOf(lhs);
    const Shape right = shapeOf(rhs);
    checkAxes(joined(dot.lhsBatch, dot.lhsContracting), left.rank(), "left operand's dimension");
    checkAxes(joined(dot.rhsBatch, dot.rhsContracting), right.rank(), "right operand's dimension");
    if (pick(left.dims, dot.lhsBatch) != pick(right.dims, dot.rhsBatch)
        || pick(left.dims, dot.lhsContracting) != pick(right.dims, dot.rhsContracting))
        refuse(fmt::format("{} and {} differ in a batch or contracting dimension", toString(left), toString(right)));
    Dims dims = pick(left.dims, joined(dot.lhsBatch, otherAxes(left.rank(), dot.lhsBatch, dot.lhsContracting)));
    for (const std::size_t axis : otherAxes(right.rank(), dot.rhsBatch, dot.rhsContracting))
        dims.push_back(right.dims[axis]);
    return add(std::move(dot), {dtype, std::move(dims)}, {lhs, rhs});
}

NodeId GraphBuilder::convolution(NodeId input, NodeId kernel, op::Convolution convolution, DType dtype)
{
    const std::size_t rank = convolution.window.size() + 2;
    require(m_graph[input].shape.rank() == rank && m_graph[kernel].shape.rank() == rank,
            "the input and the kernel need two dimensions more than the window");
    checkPermutation(convolution.inputAxes, rank, "input dimension");
    checkPermutation(convolution.kernelAxes, rank, "kernel dimension");
    checkPermutation(convolution.outputAxes, rank, "output dimension");
    const Dims image = pick(m_graph[input].shape.dims, convolution.inputAxes);
    const Dims filter = pick(m_graph[kernel].shape.dims, convolution.kernelAxes);
    const std::int64_t featureGroups = convolution.featureGroups;
    const std::int64_t batchGroups = convolution.batchGroups;
    require(std::min(featureGroups, batchGroups) == 1, "one group count must be 1, and the other at least 1");
    if (saturatingProduct(filter[1], featureGroups) != image[1])
        refuse(fmt::format("{} input features are not {} groups of {}", image[1], featureGroups, filter[1]));
    require(filter[0] % (featureGroups * batchGroups) == 0 && image[0] % batchGroups == 0,
            "the group count does not divide the output features or the batch");

    Dims dims(rank);
    dims[convolution.outputAxes[0]] = image[0] / batchGroups;
    dims[convolution.outputAxes[1]] = filter[0];
    for (std::size_t axis = 2; axis < rank; ++axis) {
        require(convolution.window[axis - 2].size == filter[axis], "the window's size is not the kernel's");
        dims[convolution.outputAxes[axis]] = checkedPositions(image[axis], convolution.window[axis - 2]);
    }
    return add(std::move(convolution), {dtype, std::move(dims)}, {input, kernel});
}

NodeId GraphBuilder::reduce(NodeId operand, Function combiner, Axes axes)
{
    const Shape from = shapeOf(operand);
    require(isCombiner(combiner), "this function cannot combine the values of a reduction");
    checkAxes(axes, from.rank(), "reduced dimension");
    std::ranges::sort(axes);
    Dims dims = pick(from.dims, otherAxes(from.rank(), axes));
    if (productOf(pick(from.dims, axes)) == 1)
        return reshape(operand, std::move(dims));
    return add(op::Reduce{combiner, std::move(axes)}, {from.dtype, std::move(dims)}, {operand});
}

NodeId GraphBuilder::reduceWindow(NodeId operand, Function combiner, std::vector<WindowDim> window)
{
    Shape shape = shapeOf(operand);
    require(isCombiner(combiner), "this function cannot combine the values of a window");
    require(window.size() == shape.rank(), "the window needs one entry for each dimension");
    for (std::size_t axis = 0; axis < window.size(); ++axis)
        shape.dims[axis] = checkedPositions(shape.dims[axis], window[axis]);
    return add(op::ReduceWindow{combiner, std::move(window)}, std::move(shape), {operand});
}

NodeId GraphBuilder::gather(NodeId array, NodeId indices, op::Gather gather)
{
    const Shape from = shapeOf(array);
    require(fitsInside(gather.sliceSizes, from.dims), "the slice sizes do not fit the operand");
    const Dims window = pick(gather.sliceSizes, otherAxes(from.rank(), gather.indexing.collapsedAxes));
    Dims dims = indexedDims(from, shapeOf(indices), gather.indexing, window);
    require(productOf(pick(gather.sliceSizes, gather.indexing.collapsedAxes)) == 1,
            "a collapsed dimension's slice size is not 1");
    return add(std::move(gather), {from.dtype, std::move(dims)}, {array, indices});
}

NodeId GraphBuilder::scatter(NodeId array, NodeId indices, NodeId updates, op::Scatter scatter)
{
    const Shape into = shapeOf(array);
    const Shape given = shapeOf(updates);
    require(isCombiner(scatter.combiner.value_or(Function::Add)), "this function cannot combine scattered values");
    checkAxes(scatter.indexing.windowAxes, given.rank(), "window dimension");
    const Dims window = pick(given.dims, scatter.indexing.windowAxes);
    require(indexedDims(into, shapeOf(indices), scatter.indexing, window) == given.dims,
            "the updates do not match the indices");
    return add(std::move(scatter), into, {array, indices, updates});
}

NodeId GraphBuilder::dynamicSlice(NodeId array, const std::vector<NodeId>& starts, Dims sizes)
{
    const Shape from = shapeOf(array);
    require(fitsInside(sizes, from.dims), "the slice sizes do not fit the operand");
    checkStarts(starts, from.rank());
    if (sizes == from.dims)
        return array;
    std::vector<NodeId> operands{array};
    operands.insert(operands.end(), starts.begin(), starts.end());
    return add(op::DynamicSlice{}, {from.dtype, std::move(sizes)}, std::move(operands));
}

NodeId GraphBuilder::dynamicUpdateSlice(NodeId array, NodeId update, const std::vector<NodeId>& starts)
{
    const Shape into = shapeOf(array);
    require(fitsInside(m_graph[update].shape.dims, into.dims), "the update does not fit the operand");
    checkStarts(starts, into.rank());
    if (m_graph[update].shape == into)
        return update;
    std::vector<NodeId> operands{array, update};
    operands.insert(operands.end(), starts.begin(), starts.end());
    return add(op::DynamicUpdateSlice{}, into, std::move(operands));
}

std::vector<NodeId> GraphBuilder::collective(std::string kind, std::vector<NodeId> operands, std::vector<Shape> results)
{
    if (results.empty())
        return {};
    std::vector<NodeId> nodes{add(op::Opaque{std::move(kind), results.size()}, results.front(), std::move(operands))};
    for (std::size_t index = 1; index < results.size(); ++index)
        nodes.push_back(add(op::ExtraResult{}, std::move(results[index]), {nodes.front()}));
    return nodes;
}

std::vector<NodeId> GraphBuilder::opaque(std::vector<NodeId> operands, std::vector<Shape> results)
{
    return collective({}, std::move(operands), std::move(results));
}

void GraphBuilder::donate(NodeId parameter)
{
    Primitive& primitive = m_graph.nodes[parameter].primitive;
    if (const auto* stored = std::get_if<op::Weights>(&primitive)) {
        primitive = op::Parameter{stored->name};
        m_constants.forgetFrom(parameter);
    }
    std::get<op::Parameter>(primitive).isDonated = true;
}

void GraphBuilder::addOutput(std::string name, NodeId node, bool isForACut)
{
    m_graph.outputs.push_back({std::move(name), node, isForACut});
}

void GraphBuilder::checkShape(const Shape& shape) const
{
    if (shape.rank() > Shape::maxRank)
        refuse(fmt::format("rank {} is above the limit of {}", shape.rank(), Shape::maxRank), ErrorKind::Unsupported);
    std::int64_t elements = 1;
    for (const std::int64_t size : shape.dims) {
        if (size < 0)
            refuse(fmt::format("{} has a negative size", toString(shape)));
        elements = saturatingProduct(elements, std::max<std::int64_t>(size, 1));
    }
    if (elements > Shape::maxElements)
        refuse(fmt::format("the size of {} overflows", toString(shape)), ErrorKind::TooLarge);
}

void GraphBuilder::refuse(const std::string& cause, ErrorKind kind) const
{
    throw Error(kind, m_source.valid() ? "operator " + m_graph.sources[m_source].name : std::string(), cause);
}

NodeId GraphBuilder::add(Primitive primitive, Shape shape, std::vector<NodeId> operands)
{
    checkShape(shape);
    if (m_graph.nodes.size() >= m_mostNodes)
        refuse(fmt::format("the model has more than {} operations", maxNodes), ErrorKind::TooLarge);
    if (!m_source.valid())
        beginOperator("model", {});
    return m_graph.nodes.add({std::move(primitive), std::move(shape), std::move(operands), m_source});
}

void GraphBuilder::require(bool condition, std::string_view cause) const
{
    if (!condition)
        refuse(std::string(cause));
}

void GraphBuilder::checkAxes(const Axes& axes, std::size_t rank, std::string_view what) const
{
    for (const std::size_t axis : axes) {
        if (axis >= rank)
            refuse(fmt::format("{} {} is out of range for rank {}", what, static_cast<std::int64_t>(axis), rank));
    }
    Axes sorted = axes;
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
        refuse(fmt::format("{} {} is named twice", what, *twice));
}

void GraphBuilder::checkPermutation(const Axes& axes, std::size_t rank, std::string_view what) const
{
    if (axes.size() != rank)
        refuse(fmt::format("{} {}s are named for rank {}", axes.size(), what, rank));
    checkAxes(axes, rank, what);
}

void GraphBuilder::checkStarts(const std::vector<NodeId>& starts, std::size_t rank) const
{
    std::int64_t count = 0;
    for (const NodeId start : starts)
        count = saturatingSum(count, m_graph[start].shape.elements());
    require(std::cmp_equal(count, rank), "there must be one start index for each dimension");
}

std::int64_t GraphBuilder::checkedPositions(std::int64_t size, const WindowDim& window) const
{
    require(std::min({window.size, window.stride, window.inputDilation, window.windowDilation}) >= 1,
            "a window's size, stride and dilations must be at least 1");
    constexpr std::int64_t maxExtent = std::int64_t{1} << 40; // Leaves room to multiply by the steps inside a tile.
    if (std::min(window.padLow, window.padHigh) < -maxExtent
        || std::max({window.padLow, window.padHigh, window.stride, saturatingProduct(size + 1, window.inputDilation),
                     saturatingProduct(window.size, window.windowDilation)})
            > maxExtent)
        refuse("the window's extent overflows", ErrorKind::TooLarge);
    return windowPositions(size, window);
}

Dims GraphBuilder::indexedDims(const Shape& array, const Shape& indices, const op::Indexing& indexing,
                               const Dims& window) const
{
    checkAxes(indexing.collapsedAxes, array.rank(), "collapsed dimension");
    checkAxes(indexing.indexedAxes, array.rank(), "indexed dimension");
    checkAxes({indexing.indexVectorAxis}, indices.rank() + 1, "index vector dimension");
    const bool hasVector = indexing.indexVectorAxis < indices.rank();
    require(std::cmp_equal(hasVector ? indices.dims[indexing.indexVectorAxis] : 1, indexing.indexedAxes.size()),
            "an index vector needs one entry for each indexed dimension");
    require(window.size() == indexing.windowAxes.size() && std::ranges::is_sorted(indexing.windowAxes)
                && fitsInside(window, pick(array.dims, otherAxes(array.rank(), indexing.collapsedAxes))),
            "the window dimensions do not match the operand");

    const Dims batch = pick(indices.dims, otherAxes(indices.rank(), {indexing.indexVectorAxis}));
    Dims dims(batch.size() + window.size());
    checkAxes(indexing.windowAxes, dims.size(), "window dimension");
    const Axes places = joined(indexing.windowAxes, otherAxes(dims.size(), indexing.windowAxes));
    for (std::size_t index = 0; index < dims.size(); ++index)
        dims[places[index]] = index < window.size() ? window[index] : batch[index - window.size()];
    return dims;
}

} // namespace pga
