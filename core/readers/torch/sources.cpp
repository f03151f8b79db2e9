// Operators that make values from sizes alone.

#include "core/readers/torch/call.h"

#include <array>

namespace pga::torch {
namespace {

using enum Function;

NodeId filled(const Call& call)
{
    return call.graph.splat(call.number(call.has("s") ? "s" : "fill_value", 0), call.shape());
}

NodeId ramp(const Call& call, double start, double step)
{
    const NodeId steps =
        scaled(call.graph,
               call.graph.iota({isFloat(call.dtype()) ? DType::Float32 : call.dtype(), call.shape().dims}, 0), step);
    return start == 0 ? steps : call.graph.apply(Add, {steps, start});
}

NodeId evenlySpaced(const Call& call)
{
    const double start = call.number("start", 0);
    return ramp(call, start, (call.number("end", 0) - start) / std::max(call.number("steps", 1) - 1, 1.0));
}

NodeId triangle(const Call& call)
{
    return triangleOf(call.graph, call.input(), call.type == "triu", call.number("diagonal", 0));
}

NodeId oneHot(const Call& call)
{
    Composer& graph = call.graph;
    const Shape classes{graph.typeOf(call.input()), call.shape().dims};
    return graph.apply(Equal,
                       {graph.spread(call.input(), classes.dims, {call.rank()}), graph.iota(classes, call.rank())});
}

NodeId bernoulli(const Call& call)
{
    const NodeId chances = call.has("p") ? call.operand("p", DType::Float32) : call.input();
    return call.graph.apply(Less, {call.graph.random({DType::Float32, call.shape().dims}), chances});
}

constexpr auto sourceImporters = std::to_array<Importer>({
    {"full full_like new_full scalar_tensor zeros zeros_like new_zeros zero empty empty_like new_empty empty_strided "
     "new_empty_strided empty_permuted",
     filled},
    {"ones ones_like new_ones", [](const Call& call) { return call.graph.splat(1, call.shape()); }},
    {"arange", [](const Call& call) { return ramp(call, call.number("start", 0), call.number("step", 1)); }},
    {"linspace", evenlySpaced},
    {"eye", [](const Call& call) { return diagonalMask(call.graph, call.shape().dims, Equal, 0.0); }},
    {"tril triu", triangle},
    {"one_hot", oneHot},
    {"rand randn randint rand_like randn_like randint_like uniform normal exponential",
     [](const Call& call) { return call.graph.random(call.shape()); }},
    {"bernoulli", bernoulli},
});

} // namespace

std::span<const Importer> sourceOperators()
{
    return sourceImporters;
}

} // namespace pga::torch
