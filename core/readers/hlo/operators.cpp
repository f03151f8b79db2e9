#include "core/readers/hlo/site.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/einsum.h"
#include "core/readers/import/layers.h"
#include "core/readers/import/transcendentals.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace pga::hlo {
namespace {

using NamedFunction = std::pair<std::string_view, Function>;
using enum Function;

constexpr auto functions = std::to_array<NamedFunction>({
    {"add", Add},
    {"multiply", Multiply},
    {"subtract", Subtract},
    {"divide", Divide},
    {"maximum", Maximum},
    {"minimum", Minimum},
    {"select", Select},
    {"clamp", Clamp},
    {"remainder", Remainder},
    {"power", Power},
    {"atan2", Atan2},
    {"and", And},
    {"or", Or},
    {"xor", Xor},
    {"not", Not},
    {"shift-left", ShiftLeft},
    {"shift-right-logical", ShiftRightLogical},
    {"shift-right-arithmetic", ShiftRightArithmetic},
    {"abs", Abs},
    {"negate", Negate},
    {"sign", Sign},
    {"floor", Floor},
    {"ceil", Ceil},
    {"round-nearest-afz", Round},
    {"round-nearest-even", Round},
    {"is-finite", IsFinite},
    {"popcnt", BitCount},
    {"count-leading-zeros", BitCount},
    {"sqrt", Sqrt},
    {"rsqrt", Rsqrt},
    {"cbrt", Cbrt},
    {"exponential", Exp},
    {"exponential-minus-one", Expm1},
    {"log", Log},
    {"log-plus-one", Log1p},
    {"sine", Sin},
    {"cosine", Cos},
    {"tan", Tan},
    {"atan", Atan},
    {"tanh", Tanh},
    {"erf", Erf},
    {"logistic", Sigmoid},
});

constexpr auto directions = std::to_array<NamedFunction>(
    {{"EQ", Equal}, {"NE", NotEqual}, {"LT", Less}, {"LE", LessEqual}, {"GT", Greater}, {"GE", GreaterEqual}});

constexpr auto collectiveKinds = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"all-reduce", "AllReduce"},
    {"cross-replica-sum", "AllReduce"},
    {"all-gather", "AllGather"},
    {"reduce-scatter", "ReduceScatter"},
    {"all-to-all", "AllToAll"},
    {"ragged-all-to-all", "AllToAll"},
    {"collective-permute", "Permute"},
    {"collective-broadcast", "Permute"},
});

/// The values of `nodes`, if each is one known number. Loop counters and slice indices are found this way.
std::optional<std::vector<double>> knownScalars(const Composer& graph, const std::vector<NodeId>& nodes)
{
    std::vector<double> values;
    for (const NodeId node : nodes) {
        const std::optional<double> value = graph.uniformValueOf(node);
        if (!value || graph.elementsOf(node) != 1)
            return std::nullopt;
        values.push_back(*value);
    }
    return values;
}

Value elementwise(const Site& site, Function function)
{
    std::vector<NodeId> operands;
    operands.reserve(site.operands.size());
    for (std::size_t index = 0; index < site.operands.size(); ++index)
        operands.push_back(site.array(index));
    return site.graph.elementwise(function, std::move(operands));
}

template <NodeId (*Compose)(Composer&, NodeId)>
Value composed(const Site& site)
{
    return Compose(site.graph, site.array(0));
}

Value compare(const Site& site)
{
    const std::optional<Function> function = lookUp(directions, site.instruction.detail);
    if (!function)
        site.graph.refuse("a comparison needs one of the directions EQ, NE, LT, LE, GT and GE");
    return elementwise(site, *function);
}

Value constant(const Site& site)
{
    const std::optional<double> value = site.instruction.uniformValue;
    const Numbers& elements = site.instruction.list(Key::Elements);
    if (!value && !elements.empty() && std::ssize(elements) == site.shape().elements())
        return site.graph.constant(site.instruction.name, site.shape(), {elements.begin(), elements.end()});
    return site.fill(site.type, [&](const Shape& shape) {
        return value ? site.graph.splat(*value, shape) : site.graph.weights(site.instruction.name, shape);
    });
}

Value convert(const Site& site)
{
    return site.graph.convert(site.array(0), site.dtype());
}

Value reshape(const Site& site)
{
    return site.graph.reshape(site.array(0), site.shape().dims);
}

Value broadcast(const Site& site)
{
    return site.graph.broadcast(site.array(0), site.shape().dims, site.axes(Key::Dimensions));
}

/// The axes from the slowest in memory to the fastest.
Axes memoryOrder(const Type& type)
{
    const Axes rowMajor = axesBetween(0, type.dims.size());
    const Axes stated(type.minorToMajor.rbegin(), type.minorToMajor.rend());
    return std::ranges::is_permutation(stated, rowMajor) ? stated : rowMajor;
}

/// The same bytes under another shape and layout, which is a reshape between two transposes.
Value bitcast(const Site& site)
{
    Composer& graph = site.graph;
    const Shape to = site.shape();
    if (to.elements() != graph.elementsOf(site.array(0)))
        return importOpaque(site);
    const Type& from = site.computation.instructions[site.instruction.operands[0]].type;
    const Axes order = memoryOrder(site.type);
    const NodeId stored = graph.transpose(site.array(0), memoryOrder(from));
    return graph.transpose(graph.reshape(stored, pick(to.dims, order)), inverseOf(order));
}

/// It costs no more than a cast. Narrow elements lie along a last axis, which a wide one joins.
Value bitcastConvert(const Site& site)
{
    Composer& graph = site.graph;
    const NodeId cast = graph.convert(site.array(0), site.dtype());
    const Dims dims = graph.dimsOf(cast);
    if (site.type.dims.size() == dims.size() + 1)
        return graph.spread(cast, withAxis(dims, dims.size(), site.type.dims.back()), {dims.size()});
    return site.type.isStated && site.type.dims.size() + 1 == dims.size() ? graph.reduce(cast, Add, {dims.size() - 1})
                                                                          : cast;
}

template <typename Triple>
std::vector<Triple> triplesOf(const Numbers& numbers)
{
    std::vector<Triple> triples;
    for (std::size_t index = 0; index + 2 < numbers.size(); index += 3)
        triples.push_back({numbers[index], numbers[index + 1], numbers[index + 2]});
    return triples;
}

Value dynamicSlice(const Site& site)
{
    const Dims sizes = site.type.isStated ? site.shape().dims : site.instruction.list(Key::SliceSizes);
    const std::vector<NodeId> starts = site.arrays(1);
    const auto known = knownScalars(site.graph, starts);
    return known ? site.graph.clampedSlice(site.array(0), *known, sizes)
                 : site.graph.dynamicSlice(site.array(0), starts, sizes);
}

Value convolution(const Site& site)
{
    op::Convolution geometry = site.convolution();
    if (std::ranges::count(geometry.window, unstatedSize, &WindowDim::size) != 0) {
        const Dims sizes =
            layers::spatialSizes(site.graph, site.graph.dimsOf(site.array(1)), geometry.kernelAxes, geometry);
        for (std::size_t axis = 0; axis < sizes.size(); ++axis)
            geometry.window[axis].size = sizes[axis];
    }
    return site.graph.convolution(site.array(0), site.array(1), std::move(geometry), site.dtype());
}

Value randomBits(const Site& site)
{
    if (site.type.isArray())
        return site.graph.random(site.shape());
    return Value::tuple({site.operand(0), site.graph.random(site.shapeOf(site.memberType(1)))});
}

Value dimensionSize(const Site& site)
{
    const Dims dims = site.graph.dimsOf(site.array(0));
    if (site.axis(Key::Dimensions) >= dims.size())
        site.graph.refuse("the dimension is out of range");
    return site.graph.splat(static_cast<double>(dims[site.axis(Key::Dimensions)]), site.shape());
}

/// What comes from the host or from another device is an input of the module.
Value receive(const Site& site)
{
    return site.fill(site.type, [&](const Shape& shape) { return site.graph.parameter(site.instruction.name, shape); });
}

Value send(const Site& site)
{
    for (const NodeId array : site.arrays())
        site.graph.addOutput(site.instruction.name, array);
    return site.unused(site.type);
}

Value behindBarrier(Composer& graph, const Value& value)
{
    if (value.isArray())
        return graph.barrier(value.node());
    graph.spend(value.members().size());
    std::vector<Value> members;
    for (const Value& member : value.members())
        members.push_back(behindBarrier(graph, member));
    return Value::tuple(std::move(members));
}

Value same(const Site& site)
{
    return site.operand(0);
}

Value zeros(const Site& site)
{
    return site.unused(site.type);
}

constexpr auto opcodeImporters = std::to_array<NamedImporter>({
    {"broadcast", broadcast},
    {"reshape", reshape},
    {"convert", convert},
    {"constant", constant},
    {"compare", compare},
    {"dot", importDot},
    {"einsum", [](const Site& site) -> Value { return einsum(site.graph, site.instruction.detail, site.arrays()); }},
    {"ragged-dot", importRaggedDot},
    {"scaled-dot", importScaledDot},
    {"convolution", convolution},
    {"iota", [](const Site& site) -> Value { return site.graph.iota(site.shape(), site.axis(Key::Dimensions)); }},
    {"transpose",
     [](const Site& site) -> Value { return site.graph.transpose(site.array(0), site.axes(Key::Dimensions)); }},
    {"reverse",
     [](const Site& site) -> Value { return site.graph.reverse(site.array(0), site.axes(Key::Dimensions)); }},
    {"concatenate",
     [](const Site& site) -> Value { return site.graph.concatenate(site.arrays(), site.axis(Key::Dimensions)); }},
    {"slice",
     [](const Site& site) -> Value {
         return site.graph.slice(site.array(0), triplesOf<SliceDim>(site.instruction.list(Key::Slice)));
     }},
    {"pad",
     [](const Site& site) -> Value {
         return site.graph.pad(site.array(0), site.array(1), triplesOf<PadDim>(site.instruction.list(Key::Padding)));
     }},
    {"dynamic-slice", dynamicSlice},
    {"dynamic-update-slice",
     [](const Site& site) -> Value {
         return site.graph.dynamicUpdateSlice(site.array(0), site.array(1), site.arrays(2));
     }},
    {"sinh", composed<transcendentals::sinh>},
    {"cosh", composed<transcendentals::cosh>},
    {"asinh", composed<transcendentals::asinh>},
    {"acosh", composed<transcendentals::acosh>},
    {"atanh", composed<transcendentals::atanh>},
    {"asin", composed<transcendentals::asin>},
    {"acos", composed<transcendentals::acos>},
    {"erfc", composed<transcendentals::erfcByPolynomials>},
    {"erf-inv", composed<transcendentals::inverseErf>},
    {"bitcast", bitcast},
    {"bitcast-convert", bitcastConvert},
    {"stochastic-convert", convert},
    {"dynamic-reshape", reshape},
    {"reduce", importReduce},
    {"reduce-window", importReduceWindow},
    {"select-and-scatter", importSelectAndScatter},
    {"gather", importGather},
    {"scatter", importScatter},
    {"batch-norm-inference", importBatchNormInference},
    {"batch-norm-training", importBatchNormTraining},
    {"batch-norm-grad", importBatchNormGradient},
    {"custom-call", importCustomCall},
    {"rng", [](const Site& site) -> Value { return site.graph.random(site.shape()); }},
    {"rng-bit-generator", randomBits},
    {"get-dimension-size", dimensionSize},
    {"infeed", receive},
    {"recv-done", receive},
    {"rng-get-and-update-state", receive},
    {"outfeed", send},
    {"send", send},
    {"copy", same},
    {"reduce-precision", same},
    {"opt-barrier", [](const Site& site) { return behindBarrier(site.graph, site.operand(0)); }},
    {"add-dependency", same},
    {"domain", same},
    {"set-dimension-size", same},
    {"after-all", zeros},
    {"recv", zeros},
    {"send-done", zeros},
    // The module is modelled as it runs on the first device.
    {"partition-id", zeros},
    {"replica-id", zeros},
});

} // namespace

std::optional<Function> functionOfOpcode(std::string_view opcode)
{
    return lookUp(functions, opcode);
}

std::optional<Function> functionOf(const Instruction& instruction)
{
    return instruction.opcode == "compare" ? lookUp(directions, instruction.detail)
                                           : functionOfOpcode(instruction.opcode);
}

Value importOperator(const Site& site)
{
    if (const std::optional<Function> function = functionOfOpcode(site.opcode))
        return elementwise(site, *function);
    if (const std::optional<Importer> importer = lookUp(opcodeImporters, site.opcode))
        return (*importer)(site);
    if (std::optional<Value> resolved = importDynamicShape(site))
        return std::move(*resolved);
    return importOpaque(site, lookUp(collectiveKinds, site.opcode).value_or(""));
}

Value importOpaque(const Site& site, std::string_view collective)
{
    std::vector<Shape> shapes;
    site.fill(site.type, [&](const Shape& shape) {
        shapes.push_back(shape);
        return NodeId();
    });
    if (shapes.empty() && site.instruction.hasSideEffect)
        return send(site);
    if (shapes.empty())
        site.graph.warn(fmt::format("{} gives no array, and is left out", site.instruction.place()));
    const std::vector<NodeId> results =
        site.graph.collective(std::string(collective), site.arrays(), std::move(shapes));
    return site.fill(site.type, [next = results.begin()](const Shape&) mutable { return *next++; });
}

} // namespace pga::hlo
