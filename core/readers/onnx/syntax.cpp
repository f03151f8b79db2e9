#include "core/readers/onnx/syntax.h"

#include "core/base/support/error.h"

#include <array>
#include <set>
#include <unordered_map>
#include <utility>

namespace pga::onnx {
namespace {

// In the order of TensorProto.DataType.
constexpr auto elementTypes = std::to_array<ElementType>({
    {},
    {"float", DType::Float32},
    {"uint8", DType::UInt8},
    {"int8", DType::Int8},
    {"uint16", DType::UInt16},
    {"int16", DType::Int16},
    {"int32", DType::Int32},
    {"int64", DType::Int64},
    {}, // string
    {"bool", DType::Bool},
    {"float16", DType::Float16},
    {"double", DType::Float32, false},
    {"uint32", DType::UInt32},
    {"uint64", DType::UInt64},
    {"complex64", DType::Float32, false},
    {"complex128", DType::Float32, false},
    {"bfloat16", DType::BFloat16},
    {"float8e4m3fn", DType::Float8E4M3Fn},
    {"float8e4m3fnuz", DType::Float8E4},
    {"float8e5m2", DType::Float8E5},
    {"float8e5m2fnuz", DType::Float8E5},
    {"uint4", DType::UInt8, false},
    {"int4", DType::Int8, false},
    {"float4e2m1", DType::Float8E4, false},
    {"float8e8m0", DType::Float8E8M0Fnu},
    {"uint2", DType::UInt8, false},
    {"int2", DType::Int8, false},
});

/// The position of the operation that gives each value.
using Producers = std::unordered_map<std::string_view, std::size_t>;

Producers findProducers(const Body& body)
{
    Producers producers;
    for (std::size_t index = 0; index < body.operations.size(); ++index) {
        for (const std::string& output : body.operations[index].outputs) {
            if (!output.empty() && !producers.emplace(output, index).second)
                throw Error(ErrorKind::Invalid, "operator " + body.operations[index].name,
                            "its output '" + output + "' is made by another operator too");
        }
    }
    return producers;
}

std::vector<std::string> findCaptures(const Body& body, const Producers& producers)
{
    std::set<std::string_view> used(body.outputs.begin(), body.outputs.end());
    for (const Operation& operation : body.operations) {
        for (const std::string_view name : operation.needs())
            used.insert(name);
    }
    for (const std::string& input : body.inputs)
        used.erase(input);
    std::erase_if(used,
                  [&](std::string_view name) { return producers.contains(name) || body.initializers.contains(name); });
    return {used.begin(), used.end()};
}

std::vector<std::size_t> findOrder(const Body& body, const Producers& producers)
{
    enum class State : std::uint8_t { Unseen, Open, Placed };
    std::vector<State> states(body.operations.size());
    std::vector<std::size_t> order;
    std::vector<std::size_t> stack;
    for (std::size_t index = states.size(); index-- > 0;)
        stack.push_back(index);
    while (!stack.empty()) {
        const std::size_t current = stack.back();
        if (states[current] != State::Unseen) {
            if (std::exchange(states[current], State::Placed) == State::Open)
                order.push_back(current);
            stack.pop_back();
            continue;
        }
        states[current] = State::Open;
        for (const std::string_view name : body.operations[current].needs()) {
            const auto producer = producers.find(name);
            if (producer == producers.end())
                continue;
            if (states[producer->second] == State::Open)
                throw Error(ErrorKind::Invalid, "operator " + body.operations[current].name,
                            "its input '" + std::string(name) + "' depends on its own output");
            stack.push_back(producer->second);
        }
    }
    return order;
}

} // namespace

const ElementType* elementTypeNumbered(std::int64_t number)
{
    const auto index = static_cast<std::size_t>(number);
    return index < elementTypes.size() && !elementTypes[index].name.empty() ? &elementTypes[index] : nullptr;
}

std::vector<std::string_view> Operation::needs() const
{
    std::vector<std::string_view> names(inputs.begin(), inputs.end());
    std::erase(names, "");
    for (const auto& [key, attribute] : attributes) {
        if (attribute.body)
            names.insert(names.end(), attribute.body->captures.begin(), attribute.body->captures.end());
    }
    return names;
}

void putInOrder(Body& body)
{
    const Producers producers = findProducers(body);
    body.captures = findCaptures(body, producers);
    std::vector<Operation> sorted;
    sorted.reserve(body.operations.size());
    for (const std::size_t index : findOrder(body, producers))
        sorted.push_back(std::move(body.operations[index]));
    body.operations = std::move(sorted);
}

std::string functionKey(std::string_view domain, std::string_view name, std::string_view overload)
{
    return std::string(domain).append("::").append(name).append("::").append(overload);
}

} // namespace pga::onnx
