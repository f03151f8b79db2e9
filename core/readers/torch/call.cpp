#include "core/readers/torch/call.h"

#include "core/readers/import/arithmetic.h"

#include <fmt/core.h>

namespace pga::torch {
namespace {

const Call::Given* givenAs(const Call& call, std::string_view name)
{
    const auto found =
        std::ranges::find(call.arguments, name, [](const Call::Given& given) { return given.stated.name; });
    return found == call.arguments.end() ? nullptr : &*found;
}

} // namespace

bool Call::has(std::string_view name) const
{
    const Given* given = givenAs(*this, name);
    return given != nullptr
        && (!given->tensors.empty() || !given->stated.numbers.empty() || !given->stated.text.empty());
}

NodeId Call::input() const
{
    graph.require(!arguments.empty(), "it has no arguments");
    return tensor(arguments.front().stated.name);
}

NodeId Call::tensor(std::string_view name) const
{
    if (!optional(name).valid())
        graph.refuse(fmt::format("{} lacks the tensor '{}'", type, name));
    return optional(name);
}

NodeId Call::optional(std::string_view name) const
{
    const Given* given = givenAs(*this, name);
    return given != nullptr && !given->tensors.empty() ? given->tensors.front() : NodeId();
}

Nodes Call::tensors(std::string_view name) const
{
    tensor(name);
    Nodes nodes = givenAs(*this, name)->tensors;
    std::erase(nodes, NodeId());
    return nodes;
}

Nodes Call::allTensors() const
{
    Nodes nodes;
    for (const Given& given : arguments)
        std::ranges::copy_if(given.tensors, std::back_inserter(nodes), &NodeId::valid);
    return nodes;
}

NodeId Call::operand(std::string_view name, DType dtype) const
{
    if (!has(name))
        graph.refuse(fmt::format("{} lacks its argument '{}'", type, name));
    return optional(name).valid() ? graph.convert(tensor(name), dtype) : graph.scalar(number(name, 0), dtype);
}

NodeId Call::factor(std::size_t position) const
{
    graph.require(position < arguments.size() && arguments[position].tensors.size() == 1
                      && arguments[position].tensors.front().valid(),
                  "a factor is missing");
    const NodeId given = arguments[position].tensors.front();
    return sizeOf(graph.typeOf(given)) > sizeOf(dtype()) ? graph.convert(given, dtype()) : given;
}

std::vector<double> Call::numbers(std::string_view name) const
{
    std::vector<double> values;
    if (const Given* given = givenAs(*this, name)) {
        values.resize(given->stated.numbers.size());
        graph.spend(values.size() / 8);
        std::ranges::transform(given->stated.numbers, values.begin(),
                               [&](const Symbolic& one) { return symbols.valueOf(one); });
    }
    return values;
}

double Call::number(std::string_view name, double absent) const
{
    const std::vector<double> values = numbers(name);
    return values.empty() ? absent : values.front();
}

Dims Call::integers(std::string_view name) const
{
    const std::vector<double> values = numbers(name);
    Dims whole(values.size());
    std::ranges::transform(values, whole.begin(),
                           [](double value) { return std::clamp(wholeNumber(value), -maxInteger, maxInteger); });
    return whole;
}

std::int64_t Call::integer(std::string_view name, std::int64_t absent) const
{
    const Dims values = integers(name);
    return values.empty() ? absent : values.front();
}

Dims Call::list(std::string_view name, std::size_t count, std::int64_t absent) const
{
    Dims values = integers(name);
    if (values.size() > 1 && values.size() != count)
        graph.refuse(fmt::format("'{}' has {} entries, and needs {}", name, values.size(), count));
    values.resize(count, values.empty() ? absent : values.front());
    return values;
}

std::string_view Call::text(std::string_view name, std::string_view absent) const
{
    const Given* given = givenAs(*this, name);
    return given != nullptr && !given->stated.text.empty() ? given->stated.text : absent;
}

Axes Call::axes(std::string_view name) const
{
    if (!has(name) || rank() == 0)
        return axesBetween(0, rank());
    Axes named;
    for (const std::int64_t number : integers(name))
        named.push_back(graph.axisAt(number, rank()));
    return named;
}

} // namespace pga::torch
