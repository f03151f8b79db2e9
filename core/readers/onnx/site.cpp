#include "core/readers/onnx/site.h"

#include "core/base/support/invariant.h"
#include "core/graph/ir/arithmetic.h"

#include <fmt/format.h>

#include <algorithm>

namespace pga::onnx {

Value Value::sequence(std::vector<NodeId> members)
{
    Value value;
    value.m_members = std::make_shared<const std::vector<NodeId>>(std::move(members));
    return value;
}

std::span<const NodeId> Value::tensors() const
{
    if (m_members)
        return *m_members;
    return {&m_node, isTensor() ? 1U : 0U};
}

bool Site::wants(std::size_t output) const
{
    return output < operation.outputs.size() && !operation.outputs[output].empty();
}

const Value& Site::value(std::size_t input) const
{
    if (!has(input))
        graph.refuse(fmt::format("{} lacks its input {}", operation.type, input));
    return inputs[input];
}

NodeId Site::tensor(std::size_t input) const
{
    if (!value(input).isTensor())
        graph.refuse(fmt::format("input {} is a sequence, and {} needs a tensor", input, operation.type));
    return inputs[input].node();
}

std::vector<NodeId> Site::tensors() const
{
    std::vector<NodeId> found;
    for (const Value& input : inputs) {
        graph.spend(input.tensors().size());
        found.insert(found.end(), input.tensors().begin(), input.tensors().end());
    }
    return found;
}

std::vector<NodeId> Site::sequence(std::size_t input) const
{
    if (!value(input).isSequence())
        graph.refuse(fmt::format("input {} is a tensor, and {} needs a sequence", input, operation.type));
    const std::span<const NodeId> members = inputs[input].tensors();
    graph.spend(members.size() / 8);
    return {members.begin(), members.end()};
}

Dims Site::dimsOfRank(std::size_t input, std::size_t lowest, std::size_t highest) const
{
    if (rank(input) < lowest || rank(input) > highest)
        graph.refuse(fmt::format("input {} is {}, but {} needs rank {}{}", input, dimsText(dims(input)), operation.type,
                                 lowest, lowest == highest ? "" : fmt::format(" to {}", highest)));
    return dims(input);
}

std::optional<double> Site::knownNumber(std::size_t input) const
{
    if (!has(input) || graph.elementsOf(tensor(input)) != 1)
        return std::nullopt;
    const Elements* known = graph.knownElementsOf(tensor(input));
    return known ? std::optional(known->front()) : std::nullopt;
}

const Elements& Site::elements(std::size_t input) const
{
    const Elements* known = graph.knownElementsOf(tensor(input));
    if (!known)
        graph.refuse(fmt::format("the shape that {} gives depends on the values in '{}', which are not constant",
                                 operation.type, input < operation.inputs.size() ? operation.inputs[input] : "?"),
                     ErrorKind::Unsupported);
    graph.spend(known->size());
    return *known;
}

Dims Site::integers(std::size_t input) const
{
    Dims numbers;
    for (const double element : elements(input))
        numbers.push_back(std::clamp(wholeNumber(element), -maxInteger, maxInteger));
    return numbers;
}

std::int64_t Site::integer(std::size_t input) const
{
    const Dims numbers = integers(input);
    if (numbers.size() != 1)
        graph.refuse(fmt::format("input {} must be one number, not {}", input, numbers.size()));
    return numbers.front();
}

const Attribute* Site::attribute(std::string_view name) const
{
    const auto found = attributes.find(name);
    return found == attributes.end() ? nullptr : found->second;
}

std::int64_t Site::integer(std::string_view name, std::int64_t absent) const
{
    const Attribute* found = attribute(name);
    return found && !found->integers.empty() ? found->integers.front() : absent;
}

double Site::real(std::string_view name, double absent) const
{
    const Attribute* found = attribute(name);
    return found && !found->reals.empty() ? found->reals.front() : absent;
}

std::string_view Site::text(std::string_view name, std::string_view absent) const
{
    const Attribute* found = attribute(name);
    return found && !found->texts.empty() ? std::string_view(found->texts.front()) : absent;
}

std::int64_t Site::count(std::string_view name) const
{
    if (integer(name, 0) < 1)
        graph.refuse(fmt::format("{} needs an attribute '{}' of at least 1", operation.type, name));
    return integer(name, 0);
}

Dims Site::list(std::string_view name, std::size_t size, std::int64_t absent) const
{
    const Dims given = setting(name);
    if (!given.empty() && given.size() != size)
        graph.refuse(fmt::format("'{}' has {} entries, and needs {}", name, given.size(), size));
    return given.empty() ? Dims(size, absent) : given;
}

Dims Site::setting(std::string_view name, std::optional<std::size_t> input) const
{
    if (const Attribute* found = attribute(name))
        return found->integers;
    return input && has(*input) ? integers(*input) : Dims();
}

Axes Site::axesAt(const Dims& numbers, std::size_t rank) const
{
    require(rank <= 2 * Shape::maxRank, "there are too many axes");
    Axes axes;
    for (const std::int64_t number : numbers) {
        if (std::ranges::count(axes, axisAt(number, rank)) != 0)
            graph.refuse(fmt::format("axis {} is named twice", number));
        axes.push_back(axisAt(number, rank));
    }
    return axes;
}

DType Site::typeIn(std::string_view name, DType absent) const
{
    return integer(name, 0) == 0 ? absent : modelledType(graph, integer(name, 0));
}

NodeId Site::sizes(const Dims& values, Dims shape) const
{
    return graph.constant(operation.name, {DType::Int64, std::move(shape)}, {values.begin(), values.end()});
}

Values Importer::run(const Site& site) const
{
    return std::visit([&](auto function) { return Values{function(site)}; }, import);
}

const Importer* importerOf(std::string_view type)
{
    for (const std::span<const Importer> table :
         {elementwiseOperators(), movementOperators(), sourceOperators(), indexingOperators(), matrixOperators(),
          windowOperators(), reductionOperators(), quantizedOperators(), attentionOperators(),
          approximatedOperators()}) {
        if (const auto found = std::ranges::find(table, type, &Importer::type); found != table.end())
            return &*found;
    }
    return nullptr;
}

NodeId resultOf(std::string_view type, const Site& site)
{
    const Importer* importer = importerOf(type);
    ensure(importer != nullptr, "an operator is defined by one that has an importer");
    return importer->run(site).front().node();
}

NodeId activated(const Site& site, NodeId input)
{
    const std::string_view type = site.text("activation");
    const Attribute* listed = site.attribute("activation_params");
    const Elements parameters =
        listed != nullptr ? listed->reals : Elements{site.real("activation_alpha", 0), site.real("activation_beta", 0)};
    const Attribute alpha{.reals = {parameters.empty() ? 0 : parameters.front()}};
    const Attribute beta{.reals = {parameters.empty() ? 0 : parameters.back()}};
    const Attributes own{{"alpha", &alpha}, {"beta", &beta}, {"min", &alpha}, {"max", &beta}};
    const std::span<const Importer> known = elementwiseOperators();
    site.require(type.empty() || std::ranges::count(known, type, &Importer::type) != 0, "the activation is not known");
    return type.empty() ? input : resultOf(type, {site.graph, site.operation, own, {input}, site.opset});
}

Values importOpaque(const Site& site, std::vector<Shape> results)
{
    const std::vector<NodeId> nodes = site.graph.opaque(site.tensors(), std::move(results));
    return {nodes.begin(), nodes.end()};
}

DType modelledType(Composer& graph, std::int64_t number)
{
    const ElementType* element = elementTypeNumbered(number);
    if (!element)
        graph.refuse(fmt::format("element type {} cannot be modelled: only tensors of numbers can", number),
                     ErrorKind::Unsupported);
    graph.noteType(element->name, element->modelledAs, element->sameSize);
    return element->modelledAs;
}

} // namespace pga::onnx
