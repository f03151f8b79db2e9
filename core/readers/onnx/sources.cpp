// Operators that make values from sizes alone, and those that only hand tensors on: sequences and optionals.

#include "core/readers/onnx/site.h"

#include "core/graph/ir/arithmetic.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace pga::onnx {
namespace {

using enum Function;

/// A constant that is a tensor never comes here: it is treated as an initializer is.
NodeId constant(const Site& site)
{
    if (site.attribute("value_int"))
        return site.sizes({site.integer("value_int", 0)}, {});
    if (const Attribute* list = site.attribute("value_ints"))
        return site.sizes(list->integers, {std::ssize(list->integers)});
    if (site.attribute("value_float"))
        return site.graph.scalar(site.real("value_float", 0), DType::Float32);
    if (const Attribute* list = site.attribute("value_floats"))
        return site.graph.constant(site.operation.name, {DType::Float32, {std::ssize(list->reals)}}, list->reals);
    const Attribute* sparse = site.attribute("sparse_value");
    if (!sparse || !sparse->tensor)
        site.graph.refuse("the constant holds no numbers", ErrorKind::Unsupported);
    return site.graph.weights(site.operation.name,
                              {modelledType(site.graph, sparse->tensor->elementType), sparse->tensor->dims});
}

/// Models are made small by putting this in the place of their weights. A real fill is a zero, a one or a mask, so
/// any other fraction is taken for weights, which must be fetched.
NodeId constantOfShape(const Site& site)
{
    const Attribute* attribute = site.attribute("value");
    const Tensor fill = attribute && attribute->tensor ? *attribute->tensor : Tensor{1};
    const double value = fill.elements && !fill.elements->empty() ? fill.elements->front() : 0;
    const Shape shape{modelledType(site.graph, fill.elementType), site.integers(0)};
    if (value == 0 || !(std::abs(value) < 1) || shape.elements() == 1)
        return site.graph.splat(value, shape);
    site.graph.warn("ConstantOfShape with a fraction for its value is taken to stand for weights");
    return site.graph.weights(site.wants(0) ? site.operation.outputs[0] : site.operation.name, shape);
}

NodeId shapeOf(const Site& site)
{
    const Dims dims = site.dims(0);
    const auto position = [&](std::int64_t number) {
        return dims.begin()
            + std::clamp<std::int64_t>(number < 0 ? number + std::ssize(dims) : number, 0, std::ssize(dims));
    };
    const auto first = position(site.integer("start", 0));
    const Dims part(first, std::max(first, position(site.integer("end", maxInteger))));
    return site.sizes(part, {std::ssize(part)});
}

NodeId range(const Site& site)
{
    const auto number = [&](std::size_t input) {
        site.require(site.elements(input).size() == 1, "Range takes three scalars");
        return site.elements(input).front();
    };
    const double start = number(0);
    const double step = number(2);
    site.require(step != 0, "the step is zero");
    const std::int64_t count = std::max<std::int64_t>(wholeNumber(std::ceil((number(1) - start) / step)), 0);
    const NodeId steps = scaled(site.graph, site.graph.iota({site.type(0), {count}}, 0), step);
    return start == 0 ? steps : site.graph.apply(Add, {steps, start});
}

NodeId triangle(const Site& site)
{
    const Composer::Term diagonal = site.has(1) ? Composer::Term(site.graph.reshape(site.tensor(1), {})) : 0.0;
    return triangleOf(site.graph, site.tensor(0), site.flag("upper", true), diagonal);
}

NodeId eyeLike(const Site& site)
{
    const NodeId mask = diagonalMask(site.graph, site.dims(0), Equal, static_cast<double>(site.integer("k", 0)));
    return site.graph.convert(mask, site.typeIn("dtype", site.type(0)));
}

NodeId oneHot(const Site& site)
{
    Composer& graph = site.graph;
    const std::size_t axis = site.axisAt(site.integer("axis", -1), site.rank(0) + 1);
    const Dims dims = withAxis(site.dims(0), axis, site.integer(1));
    const NodeId isHot =
        graph.apply(Equal, {graph.spread(site.tensor(0), dims, {axis}), graph.iota({site.type(0), dims}, axis)});
    const NodeId values = graph.reshape(site.tensor(2), {2});
    const auto value = [&](std::int64_t index) { return site.graph.folded(unstack(graph, values, 0, index), {}); };
    return graph.apply(Select, {isHot, value(1), value(0)});
}

NodeId random(const Site& site)
{
    return site.graph.random({site.typeIn("dtype", DType::Float32), site.setting("shape")});
}

NodeId randomLike(const Site& site)
{
    return site.graph.random({site.typeIn("dtype", site.type(0)), site.dims(0)});
}

NodeId bernoulli(const Site& site)
{
    const NodeId draws = site.graph.random(site.graph.shapeOf(site.tensor(0)));
    return site.graph.convert(site.graph.apply(Less, {draws, site.tensor(0)}), site.typeIn("dtype", site.type(0)));
}

NodeId windowFunction(const Site& site)
{
    return site.graph.weights(site.operation.name, {site.typeIn("output_datatype", DType::Float32), {site.integer(0)}});
}

/// The place that `input` gives in a sequence of `length`, up to `last`. Without that input it is `last`.
std::int64_t positionIn(const Site& site, std::size_t input, std::int64_t length, std::int64_t last)
{
    const std::int64_t given = site.has(input) ? site.integer(input) : last;
    const std::int64_t position = given < 0 ? given + length : given;
    if (position < 0 || position > last)
        site.graph.refuse(fmt::format("position {} is outside a sequence of {}", given, length));
    return position;
}

NodeId sequenceAt(const Site& site)
{
    const std::vector<NodeId> members = site.sequence(0);
    return *(members.begin() + positionIn(site, 1, std::ssize(members), std::ssize(members) - 1));
}

Values sequenceInsert(const Site& site)
{
    std::vector<NodeId> members = site.sequence(0);
    members.insert(members.begin() + positionIn(site, 2, std::ssize(members), std::ssize(members)), site.tensor(1));
    return {Value::sequence(std::move(members))};
}

Values sequenceErase(const Site& site)
{
    std::vector<NodeId> members = site.sequence(0);
    members.erase(members.begin() + positionIn(site, 1, std::ssize(members), std::ssize(members) - 1));
    return {Value::sequence(std::move(members))};
}

NodeId concatFromSequence(const Site& site)
{
    const std::vector<NodeId> members = site.sequence(0);
    site.require(!members.empty(), "the sequence is empty");
    const bool stacks = site.flag("new_axis");
    const std::size_t axis =
        site.axisAt(site.integer("axis", 0), site.graph.rankOf(members.front()) + (stacks ? 1 : 0));
    return stacks ? stack(site.graph, members, axis) : site.graph.concatenate(members, axis);
}

Values sequenceOfInputs(const Site& site)
{
    return {Value::sequence(site.tensors())};
}

Values identity(const Site& site)
{
    return {site.optional(0)};
}

constexpr auto sourceImporters = std::to_array<Importer>({
    {"Constant", constant},
    {"ConstantOfShape", constantOfShape},
    {"Shape", shapeOf},
    {"Size", [](const Site& site) { return site.sizes({site.graph.elementsOf(site.tensor(0))}, {}); }},
    {"Range", range},
    {"Trilu", triangle},
    {"EyeLike", eyeLike},
    {"OneHot", oneHot},
    {"RandomNormal", random},
    {"RandomUniform", random},
    {"RandomNormalLike", randomLike},
    {"RandomUniformLike", randomLike},
    {"Bernoulli", bernoulli},
    {"HannWindow", windowFunction},
    {"HammingWindow", windowFunction},
    {"BlackmanWindow", windowFunction},

    {"Identity", identity},
    {"Optional", identity},
    {"OptionalGetElement", identity},
    {"OptionalHasElement", [](const Site& site) { return site.graph.scalar(site.has(0) ? 1 : 0, DType::Bool); }},
    {"SequenceEmpty", sequenceOfInputs},
    {"SequenceConstruct", sequenceOfInputs},
    {"SequenceLength", [](const Site& site) { return site.sizes({std::ssize(site.sequence(0))}, {}); }},
    {"SequenceAt", sequenceAt},
    {"SequenceInsert", sequenceInsert},
    {"SequenceErase", sequenceErase},
    {"ConcatFromSequence", concatFromSequence},
});

} // namespace

std::span<const Importer> sourceOperators()
{
    return sourceImporters;
}

} // namespace pga::onnx
