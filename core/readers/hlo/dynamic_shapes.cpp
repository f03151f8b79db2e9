// StableHLO's operators that take sizes as operands. With every dimension bound, those are known, and each operator
// becomes its static form.

#include "core/graph/ir/arithmetic.h"
#include "core/readers/hlo/site.h"

#include <fmt/format.h>

#include <array>

namespace pga::hlo {
namespace {

Numbers wholeNumbersOf(const Elements& elements)
{
    Numbers numbers(elements.size());
    std::ranges::transform(elements, numbers.begin(), wholeNumber);
    return numbers;
}

Numbers knownSizes(const Site& site, std::size_t operand)
{
    const Elements* known = site.graph.knownElementsOf(site.array(operand));
    if (known == nullptr)
        site.graph.refuse(fmt::format("the sizes in operand {} depend on data", operand), ErrorKind::Unsupported);
    return wholeNumbersOf(*known);
}

/// A copy of the instruction, to be filled in and imported under another opcode.
class StaticForm {
public:
    explicit StaticForm(const Site& site)
        : m_site(site)
        , m_instruction(site.instruction)
    {
    }

    StaticForm& with(Key key, Numbers numbers)
    {
        m_instruction.numbers[key] = std::move(numbers);
        return *this;
    }
    StaticForm& with(Key key, std::size_t operand) { return with(key, knownSizes(m_site, operand)); }

    /// Gives the last array of the result the sizes in `operand`.
    StaticForm& sizedBy(std::size_t operand)
    {
        Type& type = m_instruction.type;
        (type.members.empty() ? type : type.members.back()).dims = knownSizes(m_site, operand);
        m_site.graph.checkShape({DType::Bool, (type.members.empty() ? type : type.members.back()).dims});
        return *this;
    }

    Value as(std::string_view opcode, std::size_t operandCount) const
    {
        return importOperator({m_site.graph, m_site.program, m_site.computation, m_instruction, opcode,
                               m_instruction.type, m_site.operands.first(operandCount)});
    }

private:
    const Site& m_site;
    Instruction m_instruction;
};

Numbers triplesFrom(const Site& site, std::size_t firstOperand)
{
    return interleaved(
        {knownSizes(site, firstOperand), knownSizes(site, firstOperand + 1), knownSizes(site, firstOperand + 2)});
}

/// Operands: the array, starts, limits, strides. The starts may depend on data, if the lengths do not.
Value realDynamicSlice(const Site& site)
{
    if (const Elements* lengths = site.graph.distanceBetween(site.array(1), site.array(2));
        lengths != nullptr && site.graph.knownElementsOf(site.array(1)) == nullptr)
        return site.graph.dynamicSlice(site.array(0), {site.array(1)}, wholeNumbersOf(*lengths));
    return StaticForm(site).with(Key::Slice, triplesFrom(site, 1)).as("slice", 1);
}

/// JAX writes x[:, 1:] so if `x` has a symbolic dimension. With one known index it is a slice.
Value dynamicGather(const Site& site)
{
    Composer& graph = site.graph;
    const Numbers sizes = knownSizes(site, 2);
    const NodeId gathered = StaticForm(site).with(Key::SliceSizes, sizes).as("gather", 2).node();
    const Axes indexed = site.axes(Key::IndexedAxes);
    const Elements* starts = site.graph.knownElementsOf(site.array(1));
    if (starts == nullptr || starts->size() != indexed.size() || !site.axes(Key::ArrayBatchAxes).empty())
        return gathered;
    Elements corner(sizes.size());
    for (std::size_t index = 0; index < indexed.size(); ++index)
        corner[indexed[index]] = (*starts)[index];
    return graph.reshape(graph.clampedSlice(site.array(0), corner, sizes), graph.dimsOf(gathered));
}

/// Operands: inputs, initial values, then the window's sizes, strides, two dilations and padding.
Value dynamicReduceWindow(const Site& site)
{
    const std::size_t first = std::max<std::size_t>(site.operands.size(), 7) - 5;
    return StaticForm(site)
        .with(Key::WindowSize, first)
        .with(Key::WindowStride, first + 1)
        .with(Key::WindowBaseDilation, first + 2)
        .with(Key::WindowDilation, first + 3)
        .with(Key::WindowPadding, paddingFromPairs(knownSizes(site, first + 4)))
        .as("reduce-window", first);
}

Value dynamicTopK(const Site& site)
{
    Shape values = site.graph.shapeOf(site.array(0));
    const Numbers count = knownSizes(site, 1);
    if (values.rank() == 0 || count.size() != 1)
        site.graph.refuse("top_k takes an array and one count");
    values.dims.back() = count.front();
    const std::vector<NodeId> results = site.graph.opaque({site.array(0)}, {values, {DType::Int32, values.dims}});
    return Value::tuple({results[0], results[1]});
}

constexpr auto dynamicImporters = std::to_array<NamedImporter>({
    {"dynamic_reshape", [](const Site& site) { return StaticForm(site).sizedBy(1).as("reshape", 1); }},
    {"dynamic_broadcast_in_dim", [](const Site& site) { return StaticForm(site).sizedBy(1).as("broadcast", 1); }},
    {"dynamic_iota", [](const Site& site) { return StaticForm(site).sizedBy(0).as("iota", 0); }},
    {"dynamic_rng", [](const Site& site) { return StaticForm(site).sizedBy(2).as("rng", 2); }},
    {"dynamic_rng_bit_generator",
     [](const Site& site) { return StaticForm(site).sizedBy(1).as("rng-bit-generator", 1); }},
    {"dynamic_pad",
     [](const Site& site) { return StaticForm(site).with(Key::Padding, triplesFrom(site, 2)).as("pad", 2); }},
    {"dynamic_conv",
     [](const Site& site) {
         return StaticForm(site).with(Key::WindowPadding, paddingFromPairs(knownSizes(site, 2))).as("convolution", 2);
     }},
    {"real_dynamic_slice", realDynamicSlice},
    {"dynamic_gather", dynamicGather},
    {"dynamic_reduce_window", dynamicReduceWindow},
    {"dynamic_top_k", dynamicTopK},
});

} // namespace

std::optional<Value> importDynamicShape(const Site& site)
{
    const std::optional<Importer> importer = lookUp(dynamicImporters, site.opcode);
    return importer ? std::optional((*importer)(site)) : std::nullopt;
}

} // namespace pga::hlo
