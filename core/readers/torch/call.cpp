#include "core/readers/torch/call.h"

#include "core/graph/ir/arithmetic.h"

#include <fmt/format.h>

namespace pga::torch {

Nodes Importer::run(const Call& call) const
{
    return std::visit([&](auto function) { return Nodes{function(call)}; }, import);
}

bool isAmong(std::string_view type, std::string_view types)
{
    return fmt::format(" {} ", types).find(fmt::format(" {} ", type)) != std::string::npos;
}

const Call::Given* Call::given(std::string_view name) const
{
    const auto found = std::ranges::find(arguments, name, [](const Given& one) { return one.stated.name; });
    return found == arguments.end() ? nullptr : &*found;
}

bool Call::has(std::string_view name) const
{
    const Given* argument = given(name);
    return argument != nullptr
        && (!argument->tensors.empty() || !argument->stated.numbers.empty() || !argument->stated.text.empty());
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
    const Given* argument = given(name);
    return argument != nullptr && !argument->tensors.empty() ? argument->tensors.front() : NodeId();
}

Nodes Call::tensors(std::string_view name) const
{
    tensor(name);
    Nodes nodes = given(name)->tensors;
    std::erase(nodes, NodeId());
    return nodes;
}

Nodes Call::allTensors() const
{
    Nodes nodes;
    for (const Given& argument : arguments)
        std::ranges::copy_if(argument.tensors, std::back_inserter(nodes), &NodeId::valid);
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
    const NodeId argument = arguments[position].tensors.front();
    return sizeOf(graph.typeOf(argument)) > sizeOf(dtype()) ? graph.convert(argument, dtype()) : argument;
}

std::vector<double> Call::numbers(std::string_view name) const
{
    std::vector<double> values;
    if (const Given* argument = given(name)) {
        values.resize(argument->stated.numbers.size());
        graph.spend(values.size() / 8);
        std::ranges::transform(argument->stated.numbers, values.begin(),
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
    const Given* argument = given(name);
    return argument != nullptr && !argument->stated.text.empty() ? argument->stated.text : absent;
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
