#include "core/readers/import/constants.h"

#include "core/readers/import/arithmetic.h"

#include <algorithm>
#include <array>
#include <set>

namespace pga {
namespace {

/// Longer lists are better made on the chip than fetched as constants.
constexpr std::int64_t maxFoldedElements = 64;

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
        const std::int64_t rows = productOf(pick(m_shape.dims, axesBetween(0, concatenate.axis)));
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

} // namespace

NodeId Constants::make(const std::string& name, Shape shape, Elements elements)
{
    m_graph.spend(elements.size());
    if (elements.size() <= 1)
        return m_graph.splat(elements.empty() ? 0 : elements.front(), std::move(shape));
    const NodeId id = m_graph.weights(name, std::move(shape));
    m_computed.emplace(id.value, std::move(elements));
    return id;
}

const Elements* Constants::elementsOf(NodeId id)
{
    if (!mayBeKnown(id))
        return nullptr;
    std::set<NodeId> missing;
    for (std::vector<NodeId> stack{id}; !stack.empty();) {
        const NodeId next = stack.back();
        stack.pop_back();
        const std::vector<NodeId>& operands = m_graph.graph()[next].operands;
        if (!m_computed.contains(next.value) && missing.insert(next).second)
            stack.insert(stack.end(), operands.begin(), operands.end());
    }
    for (const NodeId next : missing)
        m_computed.emplace(next.value, compute(m_graph.graph()[next]));
    const std::optional<Elements>& elements = m_computed.at(id.value);
    return elements ? &*elements : nullptr;
}

NodeId Constants::folded(NodeId id, const std::string& name)
{
    const std::int64_t limit = isFloat(m_graph.typeOf(id)) ? 1 : maxFoldedElements;
    if (m_graph.graph()[id].operands.empty() || m_graph.elementsOf(id) > limit)
        return id;
    const Elements* elements = elementsOf(id);
    return elements ? make(name, m_graph.shapeOf(id), *elements) : id;
}

const Elements* Constants::distanceBetween(NodeId start, NodeId end)
{
    const Node& sum = m_graph.graph()[end];
    if (!computes(sum, Function::Add) || std::ranges::count(sum.operands, start) == 0)
        return nullptr;
    return elementsOf(sum.operands[sum.operands[0] == start ? 1 : 0]);
}

void Constants::forgetFrom(NodeId first)
{
    m_mayBeKnown.resize(std::min<std::size_t>(m_mayBeKnown.size(), first.value));
    m_computed.erase(m_computed.lower_bound(first.value), m_computed.end());
}

bool Constants::mayBeKnown(NodeId id)
{
    while (m_mayBeKnown.size() <= id.value) {
        const NodeId next = m_mayBeKnown.nextId();
        const Node& node = m_graph.graph()[next];
        const bool hasSource = node.operands.empty()
            ? node.is<op::Splat>() || node.is<op::Iota>() || m_computed.contains(next.value)
            : std::ranges::all_of(node.operands, [&](NodeId operand) { return m_mayBeKnown[operand]; });
        m_mayBeKnown.add(hasSource && node.shape.elements() <= maxElements);
    }
    return m_mayBeKnown[id];
}

std::optional<Elements> Constants::compute(const Node& node) const
{
    std::vector<Array> operands;
    for (const NodeId operand : node.operands) {
        const std::optional<Elements>& elements = m_computed.at(operand.value);
        if (!elements)
            return std::nullopt;
        m_graph.spend(elements->size() / 4);
        operands.push_back({m_graph.graph()[operand].shape.dims, *elements});
    }
    m_graph.spend(static_cast<std::size_t>(node.shape.elements()));
    return std::visit(Evaluation(node.shape, std::move(operands)), node.primitive);
}

} // namespace pga
