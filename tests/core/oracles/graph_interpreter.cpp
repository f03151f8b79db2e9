#include "tests/core/oracles/graph_interpreter.h"

#include "core/graph/ir/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <ranges>
#include <stdexcept>

namespace pga::test {
namespace {

struct Array {
    Dims dims;
    Values values;

    std::size_t positionOf(const Dims& index) const
    {
        std::int64_t position = 0;
        for (std::size_t axis = 0; axis < dims.size(); ++axis)
            position = position * dims[axis] + index[axis];
        return static_cast<std::size_t>(position);
    }
    double operator[](const Dims& index) const { return values.at(positionOf(index)); }
    double& operator[](const Dims& index) { return values.at(positionOf(index)); }
};

template <typename Visit>
void forEachIndex(const Dims& dims, const Visit& visit)
{
    Dims index(dims.size());
    for (std::int64_t left = productOf(dims); left > 0; --left) {
        visit(index);
        for (std::size_t axis = dims.size(); axis-- > 0;) {
            if (++index[axis] < dims[axis])
                break;
            index[axis] = 0;
        }
    }
}

void put(Dims& target, const Axes& axes, const Dims& source, std::size_t from = 0)
{
    for (std::size_t index = 0; index < axes.size(); ++index)
        target[axes[index]] = source[from + index];
}

double startOf(Function combiner)
{
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const std::map<Function, double> starts{
        {Function::Multiply, 1}, {Function::And, 1}, {Function::Maximum, -infinity}, {Function::Minimum, infinity}};
    return starts.contains(combiner) ? starts.at(combiner) : 0;
}

/// The input's index beneath a tap of a window, or -1 in padding and in the holes of dilation.
std::int64_t beneath(const WindowDim& dim, std::int64_t output, std::int64_t tap, std::int64_t size)
{
    const std::int64_t place = output * dim.stride + tap * dim.windowDilation - dim.padLow;
    return place >= 0 && place % dim.inputDilation == 0 && place / dim.inputDilation < size ? place / dim.inputDilation
                                                                                            : -1;
}

/// Fills one node's result, given its operands.
class Step {
public:
    Step(const NamedValues& inputs, std::vector<const Array*> operands, Array& result, DType dtype)
        : m_inputs(inputs)
        , m_operands(std::move(operands))
        , m_result(result)
        , m_dtype(dtype)
    {
    }

    void operator()(const op::Parameter& parameter) { m_result.values = m_inputs.at(parameter.name); }
    void operator()(const op::Weights& weights)
    {
        m_result.values = weights.elements ? *weights.elements : m_inputs.at(weights.name);
    }
    void operator()(const op::Barrier& /*unused*/) { m_result.values = in(0).values; }
    void operator()(const op::Splat& splat) { std::ranges::fill(m_result.values, splat.value); }
    void operator()(const op::Convert& /*unused*/) { m_result.values = in(0).values; }
    void operator()(const op::Reshape& /*unused*/) { m_result.values = in(0).values; }
    void operator()(const op::Iota& iota)
    {
        each([&](const Dims& index) { return static_cast<double>(index[iota.axis]); });
    }

    void operator()(const op::Elementwise& elementwise)
    {
        for (std::size_t position = 0; position < m_result.values.size(); ++position) {
            const auto at = [&](std::size_t k) { return k < m_operands.size() ? in(k).values[position] : 0; };
            const double allBits = rangeOf(m_dtype).lowest < 0 ? -1 : rangeOf(m_dtype).highest;
            const bool flipsBits = elementwise.function == Function::Not && m_dtype != DType::Bool;
            m_result.values[position] =
                flipsBits ? allBits - at(0) : applyFunction(elementwise.function, at(0), at(1), at(2));
        }
    }

    void operator()(const op::Broadcast& broadcast)
    {
        eachAxis([&](const Dims& index, std::size_t axis) {
            return in(0).dims[axis] == 1 ? 0 : index[broadcast.axes[axis]];
        });
    }

    void operator()(const op::Transpose& transpose)
    {
        forEachIndex(in(0).dims,
                     [&](const Dims& index) { m_result[pick(index, transpose.permutation)] = in(0)[index]; });
    }

    void operator()(const op::Slice& slice)
    {
        eachAxis([&](const Dims& index, std::size_t axis) {
            return slice.dims[axis].start + index[axis] * slice.dims[axis].stride;
        });
    }

    void operator()(const op::Reverse& reverse)
    {
        eachAxis([&](const Dims& index, std::size_t axis) {
            return std::ranges::count(reverse.axes, axis) > 0 ? in(0).dims[axis] - 1 - index[axis] : index[axis];
        });
    }

    void operator()(const op::Strided& view)
    {
        each([&](const Dims& index) {
            std::int64_t place = view.offset;
            for (std::size_t axis = 0; axis < index.size(); ++axis)
                place += index[axis] * view.steps[axis];
            return in(0).values.at(static_cast<std::size_t>(place));
        });
    }

    void operator()(const op::Pad& pad)
    {
        each([&](Dims index) {
            for (std::size_t axis = 0; axis < index.size(); ++axis) {
                const WindowDim dim{.padLow = pad.dims[axis].low, .inputDilation = pad.dims[axis].interior + 1};
                index[axis] = beneath(dim, index[axis], 0, in(0).dims[axis]);
            }
            return std::ranges::count(index, -1) > 0 ? in(1).values[0] : in(0)[index];
        });
    }

    void operator()(const op::Concatenate& concatenate)
    {
        each([&](Dims index) {
            std::size_t part = 0;
            while (index[concatenate.axis] >= in(part).dims[concatenate.axis])
                index[concatenate.axis] -= in(part++).dims[concatenate.axis];
            return in(part)[index];
        });
    }

    void operator()(const op::Dot& dot)
    {
        Dims left(in(0).dims.size());
        Dims right(in(1).dims.size());
        const Axes leftOwn = joined(dot.lhsBatch, otherAxes(left.size(), dot.lhsBatch, dot.lhsContracting));
        const Axes rightFree = otherAxes(right.size(), dot.rhsBatch, dot.rhsContracting);
        each([&](const Dims& index) {
            put(left, leftOwn, index);
            put(right, dot.rhsBatch, index);
            put(right, rightFree, index, leftOwn.size());
            double sum = 0;
            forEachIndex(pick(in(0).dims, dot.lhsContracting), [&](const Dims& summed) {
                put(left, dot.lhsContracting, summed);
                put(right, dot.rhsContracting, summed);
                sum += in(0)[left] * in(1)[right];
            });
            return sum;
        });
    }

    void operator()(const op::Convolution& convolution)
    {
        const Dims outputSizes = pick(m_result.dims, convolution.outputAxes);
        Dims taps = pick(in(1).dims, convolution.kernelAxes);
        taps[0] = 1;
        Dims image(taps.size());
        Dims filter(taps.size());
        each([&](const Dims& index) {
            const Dims output = pick(index, convolution.outputAxes);
            const std::int64_t featureGroup = output[1] / (outputSizes[1] / convolution.featureGroups);
            const std::int64_t batchGroup = output[1] / (outputSizes[1] / convolution.batchGroups);
            double sum = 0;
            forEachIndex(taps, [&](const Dims& tap) {
                put(filter, convolution.kernelAxes, tap);
                filter[convolution.kernelAxes[0]] = output[1];
                image[convolution.inputAxes[0]] = batchGroup * outputSizes[0] + output[0];
                image[convolution.inputAxes[1]] = featureGroup * taps[1] + tap[1];
                for (std::size_t which = 2; which < tap.size(); ++which) {
                    const std::size_t axis = convolution.inputAxes[which];
                    image[axis] = beneath(convolution.window[which - 2], output[which], tap[which], in(0).dims[axis]);
                }
                sum += std::ranges::count(image, -1) > 0 ? 0 : in(0)[image] * in(1)[filter];
            });
            return sum;
        });
    }

    void operator()(const op::Reduce& reduce)
    {
        std::ranges::fill(m_result.values, startOf(reduce.combiner));
        const Axes kept = otherAxes(in(0).dims.size(), reduce.axes);
        forEachIndex(in(0).dims, [&](const Dims& index) {
            double& total = m_result[pick(index, kept)];
            total = applyFunction(reduce.combiner, total, in(0)[index]);
        });
    }

    void operator()(const op::ReduceWindow& reduce)
    {
        Dims taps;
        for (const WindowDim& dim : reduce.window)
            taps.push_back(dim.size);
        Dims source(taps.size());
        each([&](const Dims& index) {
            double total = startOf(reduce.combiner);
            forEachIndex(taps, [&](const Dims& tap) {
                for (std::size_t axis = 0; axis < tap.size(); ++axis)
                    source[axis] = beneath(reduce.window[axis], index[axis], tap[axis], in(0).dims[axis]);
                if (std::ranges::count(source, -1) == 0)
                    total = applyFunction(reduce.combiner, total, in(0)[source]);
            });
            return total;
        });
    }

    void operator()(const op::Gather& gather)
    {
        each([&](const Dims& index) { return in(0)[indexed(gather.indexing, index, m_result.dims)]; });
    }

    void operator()(const op::Scatter& scatter)
    {
        m_result.values = in(0).values;
        forEachIndex(in(2).dims, [&](const Dims& index) {
            double& target = m_result[indexed(scatter.indexing, index, in(2).dims)];
            target = scatter.combiner ? applyFunction(*scatter.combiner, target, in(2)[index]) : in(2)[index];
        });
    }

    void operator()(const op::DynamicSlice& /*unused*/)
    {
        eachAxis([&](const Dims& index, std::size_t axis) {
            return index[axis] + clamped(startAlong(axis, 1), axis, m_result.dims[axis]);
        });
    }

    void operator()(const op::DynamicUpdateSlice& /*unused*/)
    {
        m_result.values = in(0).values;
        forEachIndex(in(1).dims, [&](const Dims& index) {
            Dims target = index;
            for (std::size_t axis = 0; axis < index.size(); ++axis)
                target[axis] += clamped(startAlong(axis, 2), axis, in(1).dims[axis]);
            m_result[target] = in(1)[index];
        });
    }

    template <typename Other>
    void operator()(const Other& /*unused*/)
    {
        throw std::logic_error("this primitive has no defined values");
    }

private:
    const Array& in(std::size_t index) const { return *m_operands.at(index); }

    /// The operands from `first` on are a scalar for each axis, or one vector.
    double startAlong(std::size_t axis, std::size_t first) const
    {
        return m_operands.size() == first + 1 ? in(first).values.at(axis) : in(first + axis).values.at(0);
    }

    template <typename ValueAt>
    void each(const ValueAt& valueAt)
    {
        forEachIndex(m_result.dims, [&](const Dims& index) { m_result[index] = valueAt(index); });
    }

    /// For a node that picks elements of its first operand.
    template <typename IndexAlong>
    void eachAxis(const IndexAlong& indexAlong)
    {
        Dims source(in(0).dims.size());
        each([&](const Dims& index) {
            for (std::size_t axis = 0; axis < source.size(); ++axis)
                source[axis] = indexAlong(index, axis);
            return in(0)[source];
        });
    }

    std::int64_t clamped(double start, std::size_t axis, std::int64_t size) const
    {
        return std::clamp<std::int64_t>(static_cast<std::int64_t>(start), 0, in(0).dims[axis] - size);
    }

    /// The element of the array that an element of a gather's result or a scatter's updates stands for.
    Dims indexed(const op::Indexing& indexing, const Dims& index, const Dims& dims) const
    {
        const Axes spanned = otherAxes(in(0).dims.size(), indexing.collapsedAxes);
        Dims target(in(0).dims.size());
        Dims sizes(target.size(), 1);
        put(target, spanned, pick(index, indexing.windowAxes));
        put(sizes, spanned, pick(dims, indexing.windowAxes));
        Dims place = pick(index, otherAxes(index.size(), indexing.windowAxes));
        place.insert(place.begin() + static_cast<std::ptrdiff_t>(indexing.indexVectorAxis), 0);
        // A collapsed axis that no index picks along is one of the batch, and stands at the same place in the indices.
        for (const std::size_t axis : otherAxes(std::min(target.size(), place.size()), spanned, indexing.indexedAxes))
            target[axis] = std::min(place[axis], in(0).dims[axis] - 1);
        for (const std::size_t axis : indexing.indexedAxes) {
            target[axis] += clamped(in(1)[place], axis, sizes[axis]);
            ++place[indexing.indexVectorAxis];
        }
        return target;
    }

    const NamedValues& m_inputs;
    std::vector<const Array*> m_operands;
    Array& m_result;
    DType m_dtype;
};

} // namespace

NamedValues interpret(const Graph& graph, const NamedValues& inputs)
{
    const IdVector<NodeId, bool> live = findLive(graph);
    IdVector<NodeId, Array> arrays(graph.nodes.size());
    for (const NodeId id : graph.nodes.ids()) {
        if (!live[id])
            continue;
        const Node& node = graph[id];
        std::vector<const Array*> operands;
        operands.reserve(node.operands.size());
        for (const NodeId operand : node.operands)
            operands.push_back(&arrays[operand]);
        arrays[id] = {node.shape.dims, Values(static_cast<std::size_t>(node.shape.elements()))};
        std::visit(Step(inputs, std::move(operands), arrays[id], node.shape.dtype), node.primitive);
        for (double& value : arrays[id].values)
            value = node.shape.dtype == DType::Bool ? applyFunction(Function::NotEqual, value)
                                                    : castTo(node.shape.dtype, value);
    }
    NamedValues outputs;
    for (const GraphOutput& output : graph.outputs)
        outputs[output.name] = arrays[output.node].values;
    return outputs;
}

Graph withValuesOfWeights(Graph graph, const NamedValues& inputs)
{
    for (Node& node : graph.nodes) {
        if (auto* weights = std::get_if<op::Weights>(&node.primitive); weights && !weights->elements)
            weights->elements = std::make_shared<const Elements>(inputs.at(weights->name));
    }
    return graph;
}

bool canInterpret(const Graph& graph, const NamedValues& inputs)
{
    const IdVector<NodeId, bool> live = findLive(graph);
    return std::ranges::none_of(std::views::iota(std::size_t{0}, graph.nodes.size()), [&](std::size_t index) {
        const NodeId id(index);
        const Node& node = graph[id];
        const auto* weights = node.as<op::Weights>();
        return live[id]
            && (node.is<op::Opaque>() || node.is<op::Random>()
                || (weights != nullptr && !weights->elements && !inputs.contains(weights->name)));
    });
}

std::string differenceOf(const NamedValues& actual, const NamedValues& wanted, double tolerance)
{
    for (const auto& [name, expected] : wanted) {
        const Values values = expected.empty() ? Values() : actual.at(name);
        // A variance is worked out in another order than the graph's, so rounding is judged by the largest value.
        double largest = 1;
        for (const double value : expected)
            largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
        const auto [wrong, right] = std::ranges::mismatch(
            values, expected, [&](double a, double b) { return a == b || std::abs(a - b) <= tolerance * largest; });
        if (wrong != values.end() || right != expected.end())
            return name + " differs at element " + std::to_string(wrong - values.begin());
    }
    return {};
}

double applyFunction(Function function, double a, double b, double c)
{
    const auto truth = [](bool condition) { return condition ? 1.0 : 0.0; };
    const auto bitwise = [&](const auto& combine) {
        return static_cast<double>(combine(std::llround(a), std::llround(b)));
    };
    // clang-format off
    switch (function) {
    case Function::Abs: return std::abs(a);
    case Function::Negate: return -a;
    case Function::Sign: return truth(a > 0) - truth(a < 0);
    case Function::Not: return truth(a == 0);
    case Function::Floor: return std::floor(a);
    case Function::Ceil: return std::ceil(a);
    case Function::Round: return std::round(a);
    case Function::IsFinite: return truth(std::isfinite(a));
    case Function::Reciprocal: return 1 / a;
    case Function::Rsqrt: return 1 / std::sqrt(a);
    case Function::Cbrt: return std::cbrt(a);
    case Function::Exp: return std::exp(a);
    case Function::Expm1: return std::expm1(a);
    case Function::Log: return std::log(a);
    case Function::Log1p: return std::log1p(a);
    case Function::Sin: return std::sin(a);
    case Function::Cos: return std::cos(a);
    case Function::Tan: return std::tan(a);
    case Function::Tanh: return std::tanh(a);
    case Function::Relu: return std::max(a, 0.0);
    case Function::Sqrt: return std::sqrt(a);
    case Function::Atan: return std::atan(a);
    case Function::Erf: return std::erf(a);
    case Function::Sigmoid: return 1 / (1 + std::exp(-a));
    case Function::Softplus: return std::log1p(std::exp(a));
    case Function::Remainder: return std::fmod(a, b);
    case Function::Atan2: return std::atan2(a, b);
    case Function::Or: return bitwise(std::bit_or());
    case Function::Xor: return bitwise(std::bit_xor());
    case Function::ShiftRightLogical:
    case Function::ShiftRightArithmetic: return std::floor(std::ldexp(a, -static_cast<int>(b)));
    case Function::ShiftLeft: return std::ldexp(a, static_cast<int>(b));
    case Function::Gelu: return a * (1 + std::erf(a / std::numbers::sqrt2)) / 2;
    case Function::Mish: return a * std::tanh(std::log1p(std::exp(a)));
    case Function::Silu: return a / (1 + std::exp(-a));
    case Function::LessEqual: return truth(a <= b);
    case Function::GreaterEqual: return truth(a >= b);
    case Function::Add: return a + b;
    case Function::Subtract: return a - b;
    case Function::Multiply: return a * b;
    case Function::Divide: return a / b;
    case Function::Power: return std::pow(a, b);
    case Function::Maximum: return std::max(a, b);
    case Function::Minimum: return std::min(a, b);
    case Function::And: return bitwise(std::bit_and());
    case Function::Equal: return truth(a == b);
    case Function::NotEqual: return truth(a != b);
    case Function::Less: return truth(a < b);
    case Function::Greater: return truth(a > b);
    case Function::Select: return a != 0 ? b : c;
    case Function::Clamp: return std::min(std::max(a, b), c);
    default: throw std::logic_error("the tests do not use this function");
    }
    // clang-format on
}

double castTo(DType dtype, double value)
{
    return isFloat(dtype) ? value : std::trunc(value);
}

} // namespace pga::test
