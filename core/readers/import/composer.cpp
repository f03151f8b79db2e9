#include "core/readers/import/composer.h"

#include "core/base/support/stop.h"
#include "core/graph/ir/arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace pga {
namespace {

constexpr std::size_t maxNameLength = 240;
constexpr std::size_t maxWarnings = 20;
constexpr std::size_t stepsPerNode = 40;
/// Some seconds' worth.
constexpr std::size_t mostStepsTried = 50'000'000;

std::string shortened(std::string_view name)
{
    if (name.size() <= maxNameLength)
        return std::string(name);
    name.remove_prefix(name.size() - maxNameLength);
    while (!name.empty() && (static_cast<unsigned char>(name.front()) & 0xC0U) == 0x80) // Inside a character.
        name.remove_prefix(1);
    return "..." + std::string(name);
}

} // namespace

Composer::Composer(ImportOptions options, std::stop_token stop)
    : m_options(std::move(options))
    , m_stop(std::move(stop))
{
}

void Composer::begin(std::string_view name, std::string_view type, std::string_view scope, std::string_view sourceLine)
{
    beginOperator(shortened(name), shortened(type), shortened(scope), shortened(sourceLine));
    spend(1);
}

void Composer::noteType(std::string_view name, DType modelledAs, bool hasSameSize)
{
    if (name.ends_with("fnuz"))
        warn(fmt::format("the Neuron compiler refuses {} values; they are modelled as {}", name, nameOf(modelledAs)));
    else if (!hasSameSize)
        warn(fmt::format("{} values are modelled as {}", name, nameOf(modelledAs)));
}

void Composer::spend(std::size_t steps)
{
    throwIfStopped(m_stop);
    (m_trialWarnings ? m_stepsTried : m_steps) += steps;
    if (std::max(size(), m_steps / stepsPerNode) > m_options.maxNodes || m_stepsTried > mostStepsTried) {
        const auto& assumed = m_result.assumedTrips;
        refuse(fmt::format("with its calls inlined and its loops {}, the model has more than {} operations{}",
                           foldsLoops() ? "folded where their trips are alike" : "unrolled", m_options.maxNodes,
                           assumed.empty() ? "" : "; a loop that ends on data gets fewer trips with --dim trips=N"),
               ErrorKind::TooLarge);
    }
}

void Composer::beginAgain()
{
    const SourceOperator last = graph().sources[SourceId(mark().operators - 1)];
    begin(last.name, last.type, last.scope, last.sourceLine);
}

std::size_t Composer::tryOut(const std::function<void()>& attempt)
{
    std::size_t warnings = 0;
    const auto takeBack = [this, start = mark(), outer = std::exchange(m_trialWarnings, &warnings)] {
        m_trialWarnings = outer;
        rollBack(start);
        for (const auto& forgetFrom : m_forgetters)
            forgetFrom(NodeId(start.nodes));
    };
    try {
        attempt();
    } catch (...) {
        takeBack();
        throw;
    }
    takeBack();
    return warnings;
}

std::optional<std::int64_t> Composer::boundValueOf(const std::string& dimension)
{
    const auto bound = m_options.dimensions.find(dimension);
    if (bound == m_options.dimensions.end())
        return std::nullopt;
    m_result.otherDimensions.insert(dimension);
    return bound->second;
}

void Composer::noteAssumedTrips(const std::string& dimension, std::int64_t trips)
{
    if (!m_trialWarnings)
        m_result.assumedTrips.emplace(dimension, trips);
}

void Composer::warn(const std::string& text)
{
    std::vector<std::string>& warnings = m_result.warnings;
    if (m_trialWarnings)
        ++*m_trialWarnings;
    else if (warnings.size() <= maxWarnings && std::ranges::count(warnings, text) == 0)
        warnings.emplace_back(warnings.size() < maxWarnings ? text : "further warnings are left out");
}

ImportedGraph Composer::take(std::string_view modelName) &&
{
    ImportedGraph result = std::move(m_result);
    result.name = shortened(modelName);
    result.graph = std::move(*this).finish();
    return result;
}

const Elements* Composer::knownElementsOf(NodeId id)
{
    return GraphBuilder::knownElementsOf(id, [this](std::size_t steps) { spend(steps); });
}

NodeId Composer::constant(const std::string& name, Shape shape, Elements elements)
{
    spend(elements.size());
    if (elements.size() <= 1)
        return splat(elements.empty() ? 0 : elements.front(), std::move(shape));
    return weights(name, std::move(shape), std::make_shared<const Elements>(std::move(elements)));
}

NodeId Composer::folded(NodeId id, const std::string& name)
{
    // Longer lists are better made on the chip than fetched as constants.
    constexpr std::int64_t longestList = 64;
    if (graph()[id].operands.empty() || elementsOf(id) > (isFloat(typeOf(id)) ? 1 : longestList))
        return id;
    const Elements* elements = knownElementsOf(id);
    return elements ? constant(name, shapeOf(id), *elements) : id;
}

const Elements* Composer::distanceBetween(NodeId start, NodeId end)
{
    const Node& sum = graph()[end];
    if (!computes(sum, Function::Add) || std::ranges::count(sum.operands, start) == 0)
        return nullptr;
    return knownElementsOf(sum.operands[sum.operands[0] == start ? 1 : 0]);
}

std::size_t Composer::axisAt(std::int64_t number, std::size_t rank) const
{
    const auto signedRank = static_cast<std::int64_t>(rank);
    if (number < -signedRank || number >= signedRank)
        refuse(fmt::format("axis {} is out of range for rank {}", number, rank));
    return static_cast<std::size_t>(number < 0 ? number + signedRank : number);
}

Dims Composer::commonDims(const Dims& a, const Dims& b) const
{
    Dims common = a.size() >= b.size() ? a : b;
    const Dims& shorter = a.size() >= b.size() ? b : a;
    for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
        std::int64_t& size = common[common.size() - shorter.size() + axis];
        if (size == 1)
            size = shorter[axis];
        else if (shorter[axis] != 1 && shorter[axis] != size)
            refuse(fmt::format("sizes {} and {} do not broadcast together", dimsText(a), dimsText(b)));
    }
    return common;
}

NodeId Composer::broadcastTo(NodeId operand, const Dims& dims)
{
    if (rankOf(operand) > dims.size())
        refuse(fmt::format("cannot broadcast {} to {}", dimsText(dimsOf(operand)), dimsText(dims)));
    return broadcast(operand, dims, axesBetween(dims.size() - rankOf(operand), dims.size()));
}

NodeId Composer::apply(Function function, std::initializer_list<Term> terms)
{
    const std::size_t firstValue = function == Function::Select ? 1 : 0;
    Dims dims;
    std::optional<DType> dtype;
    for (std::size_t index = 0; index < terms.size(); ++index) {
        if (const auto* node = std::get_if<NodeId>(terms.begin() + index)) {
            dims = commonDims(dims, dimsOf(*node));
            if (!dtype && index >= firstValue)
                dtype = typeOf(*node);
        }
    }
    std::vector<NodeId> operands;
    for (const Term& term : terms) {
        const auto* node = std::get_if<NodeId>(&term);
        const DType wanted = operands.size() < firstValue ? DType::Bool : dtype.value_or(DType::Float32);
        operands.push_back(broadcastTo(node ? convert(*node, wanted) : scalar(std::get<double>(term), wanted), dims));
    }
    return elementwise(function, std::move(operands));
}

NodeId Composer::spread(NodeId reduced, const Dims& dims, const Axes& axes)
{
    return broadcast(reduced, dims, otherAxes(dims.size(), axes));
}

NodeId Composer::mean(NodeId operand, const Axes& axes)
{
    const NodeId sum = reduce(operand, Function::Add, axes);
    const auto count = static_cast<double>(std::max<std::int64_t>(productOf(pick(dimsOf(operand), axes)), 1));
    return isFloat(typeOf(sum)) ? apply(Function::Multiply, {sum, 1 / count}) : apply(Function::Divide, {sum, count});
}

NodeId Composer::sliceAlong(NodeId operand, std::size_t axis, SliceDim range)
{
    return slice(operand, rangesAlong(dimsOf(operand), axis, range));
}

NodeId Composer::clampedSlice(NodeId operand, const std::vector<double>& starts, const Dims& sizes)
{
    const Dims whole = dimsOf(operand);
    if (starts.size() != whole.size() || !std::ranges::equal(sizes, whole, std::less_equal()))
        refuse("the slice's starts and sizes do not fit the operand");
    std::vector<SliceDim> ranges;
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
        const auto start = std::clamp<std::int64_t>(wholeNumber(starts[axis]), 0, whole[axis] - sizes[axis]);
        ranges.push_back({start, start + sizes[axis], 1});
    }
    return slice(operand, std::move(ranges));
}

NodeId Composer::moveAxis(NodeId operand, std::size_t from, std::size_t to)
{
    Axes order = otherAxes(rankOf(operand), {from});
    order.insert(order.begin() + static_cast<std::ptrdiff_t>(std::min(to, order.size())), from);
    return transpose(operand, std::move(order));
}

NodeId Composer::tile(NodeId operand, const Dims& repeats)
{
    Dims dims = dimsOf(operand);
    if (repeats.size() != dims.size())
        refuse("there must be one count of repeats for each axis");
    Dims repeated;
    Axes places;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (repeats[axis] != 1)
            repeated.push_back(repeats[axis]);
        places.push_back(repeated.size());
        repeated.push_back(dims[axis]);
        dims[axis] = saturatingProduct(dims[axis], repeats[axis]);
    }
    return reshape(broadcast(operand, repeated, places), dims);
}

NodeId Composer::padAlong(NodeId operand, std::size_t axis, PadDim padding, double value)
{
    std::vector<PadDim> dims(rankOf(operand));
    dims[axis] = padding;
    return pad(operand, scalar(value, typeOf(operand)), std::move(dims));
}

NodeId Composer::takeAlong(NodeId array, std::size_t axis, NodeId indices)
{
    Dims sliceSizes = dimsOf(array);
    if (axis >= sliceSizes.size())
        refuse(fmt::format("dimension {} is out of range for rank {}", axis, sliceSizes.size()));
    sliceSizes[axis] = 1;
    const std::size_t indexRank = rankOf(indices);
    Axes windowAxes = otherAxes(sliceSizes.size() - 1 + indexRank, axesBetween(axis, axis + indexRank));
    return gather(array, indices, {{std::move(windowAxes), {axis}, {axis}, indexRank}, std::move(sliceSizes)});
}

NodeId Composer::matmul(NodeId lhs, NodeId rhs, DType dtype)
{
    const Dims left = dimsOf(lhs);
    const Dims right = dimsOf(rhs);
    if (left.empty() || right.empty())
        refuse("a scalar cannot be multiplied as a matrix");
    if (right.size() <= 2 || left.size() == 1)
        return dot(lhs, rhs, {{}, {}, {left.size() - 1}, {std::max<std::size_t>(right.size(), 2) - 2}}, dtype);

    const Dims batch = commonDims({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
    const auto withBatch = [&](std::int64_t rows, std::int64_t columns) {
        Dims dims = batch;
        dims.insert(dims.end(), {rows, columns});
        return dims;
    };
    const Dims matrix(right.end() - 2, right.end());
    if (productOf(right) == productOf(matrix)) {
        // One matrix serves the whole batch, so it need not be repeated.
        const NodeId product = dot(lhs, reshape(rhs, matrix), {{}, {}, {left.size() - 1}, {0}}, dtype);
        return reshape(product, withBatch(left[left.size() - 2], matrix[1]));
    }
    const NodeId wideLeft = broadcastTo(lhs, withBatch(left[left.size() - 2], left.back()));
    const NodeId wideRight = broadcastTo(rhs, withBatch(matrix[0], matrix[1]));
    const Axes batchAxes = axesBetween(0, batch.size());
    return dot(wideLeft, wideRight, {batchAxes, batchAxes, {batch.size() + 1}, {batch.size()}}, dtype);
}

Axes axesBetween(std::size_t first, std::size_t last)
{
    Axes axes(last > first ? last - first : 0);
    std::iota(axes.begin(), axes.end(), first);
    return axes;
}

Dims withAxis(Dims dims, std::size_t axis, std::int64_t size)
{
    dims.insert(dims.begin() + static_cast<std::ptrdiff_t>(axis), size);
    return dims;
}

Axes toAxes(const Dims& numbers)
{
    return {numbers.begin(), numbers.end()};
}

std::string dimsText(const Dims& dims)
{
    const std::string shape = toString({DType::Bool, dims});
    return shape.substr(shape.find('['));
}

} // namespace pga
