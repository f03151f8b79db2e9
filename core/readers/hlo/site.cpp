#include "core/readers/hlo/site.h"

#include <fmt/format.h>

namespace pga::hlo {
namespace {

Dims completed(Dims stated, const Dims& actual)
{
    for (std::size_t axis = 0; axis < std::min(stated.size(), actual.size()); ++axis)
        stated[axis] = stated[axis] == unstatedSize ? actual[axis] : stated[axis];
    return stated;
}

} // namespace

Value Value::tuple(std::vector<Value> members)
{
    Value value;
    value.m_members = std::make_shared<const std::vector<Value>>(std::move(members));
    return value;
}

void Value::collect(std::vector<NodeId>& arrays) const
{
    if (isArray())
        arrays.push_back(m_node);
    for (const Value& member : members())
        member.collect(arrays);
}

const Value& Site::operand(std::size_t index) const
{
    if (index >= operands.size())
        graph.refuse(fmt::format("{} needs more operands than {}", opcode, operands.size()));
    return operands[index];
}

NodeId Site::array(std::size_t index) const
{
    if (!operand(index).isArray())
        graph.refuse(fmt::format("operand {} is a tuple or a token, and {} needs an array", index, opcode));
    return operands[index].node();
}

std::vector<NodeId> Site::arrays(std::size_t first) const
{
    std::vector<NodeId> found;
    for (std::size_t index = first; index < operands.size(); ++index) {
        const std::size_t before = found.size();
        operands[index].collect(found);
        graph.spend(found.size() - before);
    }
    return found;
}

const Computation& Site::callee(std::size_t index) const
{
    if (index >= instruction.callees.size())
        graph.refuse(fmt::format("{} does not name the computation that it needs", opcode), ErrorKind::Malformed);
    return program.computations[instruction.callees[index]];
}

DType Site::dtypeOf(const Type& arrayType) const
{
    if (!arrayType.isStated)
        return graph.typeOf(array(0));
    if (!arrayType.isArray())
        graph.refuse(fmt::format("{} gives an array, but a tuple or a token is stated", opcode));
    const ElementType& element = *arrayType.element;
    graph.noteType(element.name, element.modelledAs, element.sameSize);
    if (arrayType.isBounded)
        graph.warn("some dimensions are dynamic, and each is taken at its bound");
    return element.modelledAs;
}

Shape Site::shapeOf(const Type& arrayType) const
{
    Shape result{dtypeOf(arrayType), arrayType.isStated ? arrayType.dims : graph.dimsOf(array(0))};
    if (std::ranges::count(result.dims, unstatedSize) != 0) {
        const std::vector<NodeId> given = arrays();
        const auto like = std::ranges::find(given, result.rank(), [&](NodeId id) { return graph.rankOf(id); });
        if (like == given.end())
            graph.refuse(fmt::format("the sizes of what {} gives are not stated", opcode), ErrorKind::Unsupported);
        result.dims = completed(result.dims, graph.dimsOf(*like));
    }
    graph.checkShape(result);
    return result;
}

const Type& Site::memberType(std::size_t index) const
{
    if (index >= type.members.size())
        graph.refuse(fmt::format("{} gives a tuple of more than {} members", opcode, type.members.size()));
    return type.members[index];
}

Value Site::fill(const Type& valueType, const std::function<NodeId(const Shape&)>& make) const
{
    graph.spend(1);
    if (valueType.isArray() || !valueType.isStated)
        return make(shapeOf(valueType));
    std::vector<Value> members;
    members.reserve(valueType.members.size());
    for (const Type& member : valueType.members)
        members.push_back(fill(member, make));
    return Value::tuple(std::move(members));
}

Value Site::conformed(const Value& value, const Type& stated) const
{
    graph.spend(1);
    if (!stated.isStated)
        return value;
    if (value.isArray()) {
        const DType wanted = dtypeOf(stated);
        const Dims& dims = graph.graph()[value.node()].shape.dims;
        if (stated.dims != dims && completed(stated.dims, dims) != dims) {
            graph.checkShape({wanted, completed(stated.dims, dims)});
            graph.refuse(fmt::format("the stated shape is {}{}, but the operands give {}", stated.element->name,
                                     dimsText(completed(stated.dims, dims)), dimsText(dims)));
        }
        return graph.convert(value.node(), wanted);
    }
    if (stated.isArray() || stated.members.size() != value.members().size())
        graph.refuse(
            fmt::format("the operands give a tuple of {}, which is not the stated shape", value.members().size()));
    std::vector<Value> members;
    members.reserve(stated.members.size());
    for (const Value& member : value.members())
        members.push_back(conformed(member, stated.members[members.size()]));
    return Value::tuple(std::move(members));
}

Value Site::unused(const Type& valueType) const
{
    return fill(valueType, [&](const Shape& part) { return graph.splat(0, part); });
}

std::vector<WindowDim> Site::window() const
{
    std::vector<WindowDim> dims(instruction.list(Key::WindowSize).size());
    const auto read = [&](Key key, std::int64_t WindowDim::* field, std::size_t perDimension, std::size_t offset) {
        const Numbers& numbers = instruction.list(key);
        if (!numbers.empty() && numbers.size() != dims.size() * perDimension)
            graph.refuse("the window's fields differ in their number of dimensions");
        for (std::size_t index = 0; index < numbers.size() / perDimension; ++index)
            dims[index].*field = numbers[index * perDimension + offset];
    };
    read(Key::WindowSize, &WindowDim::size, 1, 0);
    read(Key::WindowStride, &WindowDim::stride, 1, 0);
    read(Key::WindowPadding, &WindowDim::padLow, 3, 0);
    read(Key::WindowPadding, &WindowDim::padHigh, 3, 1);
    read(Key::WindowBaseDilation, &WindowDim::inputDilation, 1, 0);
    read(Key::WindowDilation, &WindowDim::windowDilation, 1, 0);
    return dims;
}

op::Convolution Site::convolution() const
{
    return {axes(Key::InputLabels),
            axes(Key::KernelLabels),
            axes(Key::OutputLabels),
            window(),
            instruction.number(Key::FeatureGroupCount, 1),
            instruction.number(Key::BatchGroupCount, 1)};
}

} // namespace pga::hlo
