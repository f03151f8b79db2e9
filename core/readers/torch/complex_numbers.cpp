#include "core/readers/torch/complex_numbers.h"

#include <array>

namespace pga::torch {
namespace {

using enum Function;

NodeId imaginaryOf(Composer& graph, Complex z)
{
    return z.imaginary.valid() ? z.imaginary : graph.scalar(0, graph.typeOf(z.real));
}

/// What joinParts() made `pairs` from, if it did. The next operator can then take the parts as they are.
std::optional<Complex> partsBehind(const Graph& graph, NodeId pairs)
{
    const Node& node = graph[pairs];
    const auto* choice = node.as<op::Elementwise>();
    if (choice == nullptr || choice->function != Select)
        return std::nullopt;
    const std::size_t last = node.shape.rank() - 1;
    const auto spreadFrom = [&](NodeId id, const Axes& axes) {
        const auto* broadcast = graph[id].as<op::Broadcast>();
        const bool fits = broadcast != nullptr && broadcast->axes == axes
            && graph.operandShape(graph[id], 0).dims == pick(node.shape.dims, axes);
        return fits ? graph[id].operands.front() : NodeId();
    };
    const NodeId picks = spreadFrom(node.operands[0], {last});
    const Complex parts{spreadFrom(node.operands[2], axesBetween(0, last)),
                        spreadFrom(node.operands[1], axesBetween(0, last))};
    const bool picksByPlace =
        picks.valid() && graph[picks].is<op::Convert>() && graph[graph[picks].operands.front()].is<op::Iota>();
    return picksByPlace && parts.real.valid() && parts.imaginary.valid() ? std::optional(parts) : std::nullopt;
}

/// A tensor or a number, complex or not.
Complex complexOperand(const Call& call, std::string_view name)
{
    Composer& graph = call.graph;
    const DType dtype = isFloat(call.dtype()) ? call.dtype() : DType::Float32;
    const NodeId whole = call.operand(name, dtype);
    const Call::Given& given = *call.given(name);
    if (!given.areComplex.empty() && given.areComplex.front())
        return {partOf(graph, whole, Part::Real), partOf(graph, whole, Part::Imaginary)};
    return {whole, given.stated.imaginary != 0 ? graph.scalar(given.stated.imaginary, dtype) : NodeId()};
}

Complex complexInput(const Call& call)
{
    return complexOperand(call, "self");
}

Complex elementProduct(Composer& graph, Complex a, Complex b)
{
    return complexProduct(graph, a, b, [&](NodeId left, NodeId right) { return graph.apply(Multiply, {left, right}); });
}

NodeId squaredSizeOf(Composer& graph, Complex z)
{
    const NodeId imaginary = imaginaryOf(graph, z);
    return graph.apply(Add, {graph.apply(Multiply, {z.real, z.real}), graph.apply(Multiply, {imaginary, imaginary})});
}

NodeId angleOf(Composer& graph, Complex z)
{
    return graph.apply(Atan2, {imaginaryOf(graph, z), z.real});
}

Complex fromPolar(Composer& graph, NodeId size, NodeId angle)
{
    return elementProduct(graph, {graph.apply(Cos, {angle}), graph.apply(Sin, {angle})}, {size});
}

Complex complexInverse(Composer& graph, Complex z)
{
    if (!z.imaginary.valid())
        return {graph.apply(Reciprocal, {z.real})};
    const Complex conjugate{z.real, graph.apply(Negate, {z.imaginary})};
    return elementProduct(graph, conjugate, {graph.apply(Reciprocal, {squaredSizeOf(graph, z)})});
}

Complex complexExp(Composer& graph, Complex z)
{
    const NodeId size = graph.apply(Exp, {z.real});
    return fromPolar(graph, size, imaginaryOf(graph, z));
}

Complex complexLog(Composer& graph, Complex z)
{
    return {scaled(graph, graph.apply(Log, {squaredSizeOf(graph, z)}), 0.5), angleOf(graph, z)};
}

Complex complexRoot(Composer& graph, Complex z)
{
    const NodeId size = graph.apply(Sqrt, {graph.apply(Sqrt, {squaredSizeOf(graph, z)})});
    return fromPolar(graph, size, scaled(graph, angleOf(graph, z), 0.5));
}

Complex complexSquare(Composer& graph, Complex z)
{
    return elementProduct(graph, z, z);
}

Complex complexSign(Composer& graph, Complex z)
{
    const NodeId square = graph.apply(Maximum, {squaredSizeOf(graph, z), std::numeric_limits<float>::min()});
    return elementProduct(graph, z, {graph.apply(Rsqrt, {square})});
}

template <Complex (*Compose)(Composer&, Complex)>
NodeId ofComplex(const Call& call)
{
    return resultFrom(call, Compose(call.graph, complexInput(call)));
}

template <bool Divides>
NodeId productOrQuotient(const Call& call)
{
    const Complex left = complexInput(call);
    const Complex right = complexOperand(call, "other");
    return resultFrom(call, elementProduct(call.graph, left, Divides ? complexInverse(call.graph, right) : right));
}

NodeId complexPower(const Call& call)
{
    const Complex logarithm = complexLog(call.graph, complexInput(call));
    return resultFrom(call,
                      complexExp(call.graph, elementProduct(call.graph, logarithm, complexOperand(call, "exponent"))));
}

template <Function Comparison, Function Combiner>
NodeId complexComparison(const Call& call)
{
    Composer& graph = call.graph;
    const Complex left = complexInput(call);
    const Complex right = complexOperand(call, "other");
    return graph.apply(Combiner,
                       {graph.apply(Comparison, {left.real, right.real}),
                        graph.apply(Comparison, {imaginaryOf(graph, left), imaginaryOf(graph, right)})});
}

/// It stays a view, so that a write to it reaches the complex tensor.
template <Part Taken>
NodeId viewOfPart(const Call& call)
{
    call.graph.require(call.rank() > 0, "a complex tensor does not have its stated type");
    return unstack(call.graph, call.input(), call.rank() - 1, static_cast<std::int64_t>(Taken));
}

constexpr auto complexImporters = std::to_array<Importer>({
    {"view_as_real view_as_complex view",
     [](const Call& call) { return call.graph.reshape(call.input(), call.shape().dims); }},
    {"real", viewOfPart<Part::Real>},
    {"imag", viewOfPart<Part::Imaginary>},
    {"complex", [](const Call& call) { return resultFrom(call, {call.tensor("real"), call.tensor("imag")}); }},
    {"polar",
     [](const Call& call) {
         return resultFrom(call, fromPolar(call.graph, call.tensor("abs"), call.tensor("angle")));
     }},
    {"conj _conj conj_physical _conj_physical", [](const Call& call) { return conjugateOf(call, call.input()); }},
    {"abs absolute", magnitudesOf},
    {"angle", [](const Call& call) { return angleOf(call.graph, complexInput(call)); }},
    {"mul multiply", productOrQuotient<false>},
    {"div divide true_divide", productOrQuotient<true>},
    {"pow", complexPower},
    {"square", ofComplex<complexSquare>},
    {"reciprocal", ofComplex<complexInverse>},
    {"sqrt", ofComplex<complexRoot>},
    {"exp", ofComplex<complexExp>},
    {"log", ofComplex<complexLog>},
    {"sgn", ofComplex<complexSign>},
    {"eq", complexComparison<Equal, And>},
    {"ne not_equal", complexComparison<NotEqual, Or>},
});

} // namespace

NodeId partOf(Composer& graph, NodeId pairs, Part part)
{
    const Dims dims = graph.dimsOf(pairs);
    graph.require(!dims.empty() && dims.back() == 2, "a complex tensor does not have its stated type");
    const std::optional<Complex> parts = partsBehind(graph.graph(), pairs);
    if (parts)
        return part == Part::Real ? parts->real : parts->imaginary;
    return unstack(graph, pairs, dims.size() - 1, static_cast<std::int64_t>(part));
}

/// The last axis picks a part. Concatenating along it would say the same, as copies of one element each.
NodeId joinParts(Composer& graph, Complex parts)
{
    const std::size_t last = graph.rankOf(parts.real);
    const Dims dims = withAxis(graph.dimsOf(parts.real), last, 2);
    const NodeId isImaginary = graph.convert(graph.iota({DType::Int32, {2}}, 0), DType::Bool);
    return graph.apply(
        Select, {isImaginary, graph.spread(parts.imaginary, dims, {last}), graph.spread(parts.real, dims, {last})});
}

std::vector<Complex> factorsOf(const Call& call)
{
    Composer& graph = call.graph;
    std::vector<Complex> factors;
    for (const Call::Given& given : call.arguments) {
        for (std::size_t index = 0; index < given.areComplex.size() && given.stated.name != "out"; ++index) {
            graph.require(given.tensors[index].valid(), "a factor is missing");
            const NodeId whole = graph.convert(given.tensors[index], call.dtype());
            factors.push_back(given.areComplex[index]
                                  ? Complex{partOf(graph, whole, Part::Real), partOf(graph, whole, Part::Imaginary)}
                                  : Complex{whole});
        }
    }
    graph.require(!factors.empty(), "there are no factors");
    return factors;
}

NodeId resultFrom(const Call& call, Complex number)
{
    Composer& graph = call.graph;
    if (!call.givesComplex)
        return number.real;
    graph.require(call.shape().rank() > 0, "a complex tensor does not have its stated type");
    const Dims dims(call.shape().dims.begin(), call.shape().dims.end() - 1);
    const auto whole = [&](NodeId part) { return graph.broadcastTo(graph.convert(part, call.dtype()), dims); };
    return joinParts(graph, {whole(number.real), whole(imaginaryOf(graph, number))});
}

std::span<const Importer> complexOperators()
{
    return complexImporters;
}

NodeId magnitudesOf(const Call& call)
{
    return call.graph.apply(Sqrt, {squaredSizeOf(call.graph, complexInput(call))});
}

NodeId conjugateOf(const Call& call, NodeId pairs)
{
    Composer& graph = call.graph;
    return resultFrom(call,
                      {partOf(graph, pairs, Part::Real), graph.apply(Negate, {partOf(graph, pairs, Part::Imaginary)})});
}

} // namespace pga::torch
