#include "core/graph/ir/constant_folder.h"

#include "core/graph/ir/arithmetic.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace pga {
namespace {

struct Array {
    const Dims& dims;
    const Elements& elements;

    double at(const Dims& index) const { return elements[offsetOf(index, dims)]; }

    static std::size_t offsetOf(const Dims& index, const Dims& sizes)
    {
        std::int64_t offset = 0;
        for (std::size_t axis = 0; axis < sizes.size(); ++axis)
            offset = offset * sizes[axis] + index[axis];
        return static_cast<std::size_t>(offset);
    }
};

/// Visits the indices in row-major order while `visit` gives true, and tells whether it came to the end.
template <typename Visit>
bool forEachIndex(const Dims& dims, const Visit& visit)
{
    Dims index(dims.size());
    for (std::int64_t left = productOf(dims); left > 0; --left) {
        if (!visit(index))
            return false;
        for (std::size_t axis = dims.size(); axis-- > 0;) {
            if (++index[axis] < dims[axis])
                break;
            index[axis] = 0;
        }
    }
    return true;
}

/// The index in `array` that `index`, in a gather's result or a scatter's updates, stands for.
std::optional<Dims> indexedPlace(const op::Indexing& indexing, const Dims& array, const Array& indices,
                                 const Dims& index)
{
    Dims place(array.size());
    const Axes kept = otherAxes(array.size(), indexing.collapsedAxes);
    for (std::size_t axis = 0; axis < kept.size(); ++axis)
        place[kept[axis]] = index[indexing.windowAxes[axis]];
    Dims vector = pick(index, otherAxes(index.size(), indexing.windowAxes));
    vector.insert(vector.begin() + static_cast<std::ptrdiff_t>(indexing.indexVectorAxis), 0);
    // The importer's batch dimensions stand at the same axes in the array as in the indices.
    for (const std::size_t axis : indexing.collapsedAxes)
        place[axis] = axis < vector.size() ? vector[axis] : 0;
    for (const std::size_t axis : indexing.indexedAxes) {
        const std::int64_t start = wholeNumber(indices.at(vector));
        place[axis] = start < 0 ? start + array[axis] : start;
        ++vector[indexing.indexVectorAxis];
    }
    const bool fits = std::ranges::equal(place, array, [](auto at, auto size) { return at >= 0 && at < size; });
    return fits ? std::optional(place) : std::nullopt;
}

/// One node's elements from those of its operands.
class Evaluation {
public:
    using Result = std::optional<Elements>;

    Evaluation(const Shape& shape, std::vector<Array> operands)
        : m_shape(shape)
        , m_operands(std::move(operands))
    {
    }

    template <typename Other>
    Result operator()(const Other& /*primitive*/) const
    {
        return std::nullopt;
    }

    Result operator()(const op::Splat& splat) const
    {
        return Elements(static_cast<std::size_t>(m_shape.elements()), splat.value);
    }

    Result operator()(const op::Barrier& /*barrier*/) const { return m_operands[0].elements; }
    Result operator()(const op::Reshape& /*reshape*/) const { return m_operands[0].elements; }

    Result operator()(const op::Iota& iota) const
    {
        return tabulate([&](const Dims& index) { return static_cast<double>(index[iota.axis]); });
    }

    Result operator()(const op::Convert& /*convert*/) const
    {
        return tabulate([&](const Dims& index) { return converted(m_operands[0].at(index), m_shape.dtype); });
    }

    Result operator()(const op::Elementwise& elementwise) const
    {
        Elements values(m_operands.size());
        return tabulate([&](const Dims& index) {
            std::ranges::transform(m_operands, values.begin(), [&](const Array& array) { return array.at(index); });
            return evaluate(elementwise.function, values, m_shape.dtype);
        });
    }

    Result operator()(const op::Broadcast& broadcast) const
    {
        return moved([&](const Dims& index, std::size_t axis) {
            return m_operands[0].dims[axis] == 1 ? 0 : index[broadcast.axes[axis]];
        });
    }

    Result operator()(const op::Transpose& transpose) const
    {
        const Axes& order = transpose.permutation;
        return moved([&](const Dims& index, std::size_t axis) {
            return index[static_cast<std::size_t>(std::ranges::find(order, axis) - order.begin())];
        });
    }

    Result operator()(const op::Slice& slice) const
    {
        return moved([&](const Dims& index, std::size_t axis) {
            return slice.dims[axis].start + index[axis] * slice.dims[axis].stride;
        });
    }

    Result operator()(const op::Reverse& reverse) const
    {
        return moved([&](const Dims& index, std::size_t axis) {
            return std::ranges::count(reverse.axes, axis) != 0 ? m_shape.dims[axis] - 1 - index[axis] : index[axis];
        });
    }

    Result operator()(const op::Strided& view) const
    {
        return tabulate([&](const Dims& index) {
            const std::int64_t place = std::inner_product(index.begin(), index.end(), view.steps.begin(), view.offset);
            return m_operands[0].elements[static_cast<std::size_t>(place)];
        });
    }

    Result operator()(const op::Pad& pad) const
    {
        return tabulate([&](Dims index) {
            for (std::size_t axis = 0; axis < index.size(); ++axis) {
                const std::int64_t step = pad.dims[axis].interior + 1;
                const std::int64_t distance = index[axis] - pad.dims[axis].low;
                index[axis] = distance / step;
                if (distance < 0 || distance % step != 0 || index[axis] >= m_operands[0].dims[axis])
                    return m_operands[1].elements[0];
            }
            return m_operands[0].at(index);
        });
    }

    Result operator()(const op::Concatenate& concatenate) const
    {
        const std::int64_t rows = productOf(pick(m_shape.dims, otherAxes(concatenate.axis, {})));
        Elements elements;
        for (std::int64_t row = 0; row < rows && m_shape.elements() > 0; ++row) {
            for (const Array& part : m_operands) {
                const std::int64_t length = std::ssize(part.elements) / rows;
                const auto first = part.elements.begin() + row * length;
                elements.insert(elements.end(), first, first + length);
            }
        }
        return elements;
    }

    Result operator()(const op::Reduce& reduce) const
    {
        const Array& input = m_operands[0];
        const Axes kept = otherAxes(input.dims.size(), reduce.axes);
        Elements totals(static_cast<std::size_t>(m_shape.elements()), reduce.combiner == Function::Multiply ? 1 : 0);
        const bool isDefined = forEachIndex(input.dims, [&](const Dims& index) {
            const bool isFirst = std::ranges::all_of(reduce.axes, [&](std::size_t axis) { return index[axis] == 0; });
            return combine(totals[Array::offsetOf(pick(index, kept), m_shape.dims)], input.at(index),
                           isFirst ? std::nullopt : std::optional(reduce.combiner));
        });
        return isDefined ? Result(std::move(totals)) : std::nullopt;
    }

    Result operator()(const op::Gather& gather) const
    {
        return tabulate([&](const Dims& index) {
            const std::optional<Dims> place = indexedPlace(gather.indexing, m_operands[0].dims, m_operands[1], index);
            return place ? std::optional(m_operands[0].at(*place)) : std::nullopt;
        });
    }

    Result operator()(const op::Scatter& scatter) const
    {
        Elements elements = m_operands[0].elements;
        const bool isDefined = forEachIndex(m_operands[2].dims, [&](const Dims& index) {
            const std::optional<Dims> place = indexedPlace(scatter.indexing, m_shape.dims, m_operands[1], index);
            return place
                && combine(elements[Array::offsetOf(*place, m_shape.dims)], m_operands[2].at(index), scatter.combiner);
        });
        return isDefined ? Result(std::move(elements)) : std::nullopt;
    }

private:
    template <typename ElementAt>
    Result tabulate(const ElementAt& elementAt) const
    {
        Elements elements;
        const bool isDefined = forEachIndex(m_shape.dims, [&](const Dims& index) {
            const std::optional<double> element = elementAt(index);
            elements.push_back(element.value_or(0));
            return element.has_value();
        });
        return isDefined ? Result(std::move(elements)) : std::nullopt;
    }

    /// `positionAt` gives, for an index of the result, the position along one axis of the operand.
    template <typename PositionAt>
    Result moved(const PositionAt& positionAt) const
    {
        Dims source(m_operands[0].dims.size());
        return tabulate([&](const Dims& index) {
            for (std::size_t axis = 0; axis < source.size(); ++axis)
                source[axis] = positionAt(index, axis);
            return m_operands[0].at(source);
        });
    }

    /// Without a combiner, `value` replaces `total`.
    bool combine(double& total, double value, std::optional<Function> combiner) const
    {
        const std::optional<double> result =
            combiner ? evaluate(*combiner, std::array{total, value}, m_shape.dtype) : value;
        total = result.value_or(0);
        return result.has_value();
    }

    const Shape& m_shape;
    std::vector<Array> m_operands;
};

/// What a node gives where one of its operands has no elements.
std::optional<double> valueOfNothing(const Node& node)
{
    if (const auto* reduce = node.as<op::Reduce>())
        return identityOf(reduce->combiner, node.shape.dtype);
    if (const auto* window = node.as<op::ReduceWindow>())
        return identityOf(window->combiner, node.shape.dtype);
    return node.is<op::Dot>() || node.is<op::Convolution>() ? std::optional(0.0) : std::nullopt;
}

} // namespace

bool ConstantFolder::isConstant(const Graph& graph, NodeId id)
{
    return factsOf(graph, id).isConstant;
}

std::optional<double> ConstantFolder::uniformValueOf(const Graph& graph, NodeId id)
{
    return factsOf(graph, id).uniformValue;
}

const Elements* ConstantFolder::knownElementsOf(const Graph& graph, NodeId id, const Spend& spend)
{
    if (!factsOf(graph, id).mayBeKnown)
        return nullptr;
    std::set<NodeId> missing;
    for (std::vector<NodeId> stack{id}; !stack.empty();) {
        const NodeId next = stack.back();
        stack.pop_back();
        const std::vector<NodeId>& operands = graph[next].operands;
        if (!m_computed.contains(next) && missing.insert(next).second)
            stack.insert(stack.end(), operands.begin(), operands.end());
    }
    for (const NodeId next : missing)
        m_computed.emplace(next, compute(graph, graph[next], spend));
    return m_computed.at(id).get();
}

void ConstantFolder::forgetFrom(NodeId first)
{
    m_facts.resize(std::min<std::size_t>(m_facts.size(), first.value));
    m_computed.erase(m_computed.lower_bound(first), m_computed.end());
}

ConstantFolder::Facts ConstantFolder::factsOf(const Graph& graph, NodeId id)
{
    while (m_facts.size() <= id.value) {
        const Node& node = graph[m_facts.nextId()];
        const auto holdsForAll = [&](bool Facts::* fact) {
            return std::ranges::all_of(node.operands, [&](NodeId operand) { return m_facts[operand].*fact; });
        };
        const auto* weights = node.as<op::Weights>();
        Facts facts{.uniformValue = uniformValueFromOperands(graph, node)};
        facts.isConstant = !node.is<op::Parameter>() && !node.is<op::Random>() && !node.is<op::Opaque>()
            && holdsForAll(&Facts::isConstant);
        facts.mayBeKnown = facts.isConstant && (weights == nullptr || weights->elements != nullptr)
            && holdsForAll(&Facts::mayBeKnown) && node.shape.elements() <= maxElements;
        m_facts.add(facts);
    }
    return m_facts[id];
}

// The values of weights are never looked at here, so a model scores the same with them and without.
std::optional<double> ConstantFolder::uniformValueFromOperands(const Graph& graph, const Node& node) const
{
    if (const auto* splat = node.as<op::Splat>())
        return splat->value;
    if (const auto* iota = node.as<op::Iota>(); iota && node.shape.dims[iota->axis] == 1)
        return 0;
    if (isView(node) || node.is<op::Barrier>() || node.is<op::Gather>() || node.is<op::DynamicSlice>())
        return m_facts[node.operands[0]].uniformValue;
    if (std::ranges::any_of(node.operands, [&](NodeId id) { return graph[id].shape.elements() == 0; })) {
        if (const std::optional<double> value = valueOfNothing(node))
            return value;
    }
    Elements values;
    for (const NodeId operand : node.operands) {
        const std::optional<double> value = m_facts[operand].uniformValue;
        if (!value)
            return std::nullopt;
        values.push_back(*value);
    }
    if (const auto* elementwise = node.as<op::Elementwise>())
        return evaluate(elementwise->function, values, node.shape.dtype);
    if (node.is<op::Convert>())
        return isFloat(node.shape.dtype) ? values[0] : converted(values[0], node.shape.dtype);
    if (const auto* reduce = node.as<op::Reduce>(); reduce && reduce->combiner == Function::Add) {
        const auto length = static_cast<double>(productOf(pick(graph.operandShape(node, 0).dims, reduce->axes)));
        return converted(values[0] * length, node.shape.dtype);
    }
    const bool joinsLikeValues = (node.is<op::Pad>() || node.is<op::Concatenate>())
        && std::ranges::count(values, values[0]) == std::ssize(values);
    return joinsLikeValues ? std::optional(values[0]) : std::nullopt;
}

std::shared_ptr<const Elements> ConstantFolder::compute(const Graph& graph, const Node& node, const Spend& spend) const
{
    if (const auto* weights = node.as<op::Weights>())
        return weights->elements;
    std::vector<Array> operands;
    auto steps = static_cast<std::size_t>(node.shape.elements());
    for (const NodeId operand : node.operands) {
        const std::shared_ptr<const Elements>& elements = m_computed.at(operand);
        if (!elements)
            return nullptr;
        steps += elements->size() / 4;
        operands.push_back({graph[operand].shape.dims, *elements});
    }
    if (spend)
        spend(steps);
    std::optional<Elements> elements = std::visit(Evaluation(node.shape, std::move(operands)), node.primitive);
    return elements ? std::make_shared<const Elements>(*std::move(elements)) : nullptr;
}

} // namespace pga
