#include "core/frontend/torch/dimensions.h"

#include "core/frontend/import/arithmetic.h"
#include "core/frontend/import/size_formula.h"

#include <fmt/core.h>

#include <array>
#include <set>

namespace pga::torch {
namespace {

struct ScalarType {
    std::int64_t number = 0;
    DType modelledAs = DType::Float32;
    std::string_view widerName{}; ///< Set where `modelledAs` takes fewer bits.
};

// The numbers are those of ScalarType in PyTorch's torch/_export/serde/schema.py.
constexpr auto scalarTypes = std::to_array<ScalarType>({
    {1, DType::UInt8},
    {2, DType::Int8},
    {3, DType::Int16},
    {4, DType::Int32},
    {5, DType::Int64},
    {6, DType::Float16},
    {7, DType::Float32},
    {8, DType::Float32, "float64"},
    {9, DType::Float16, "complex32"},
    {10, DType::Float32, "complex64"},
    {11, DType::Float32, "complex128"},
    {12, DType::Bool},
    {13, DType::BFloat16},
    {28, DType::UInt16},
    {29, DType::Float8E4M3Fn},
    {30, DType::Float8E5},
    {31, DType::Float8E4},
    {32, DType::Float8E5},
    {33, DType::Float8E8M0Fnu},
    {34, DType::UInt32},
    {35, DType::UInt64},
});

/// An axis of an input whose size follows from one symbol.
struct DynamicAxis {
    std::string name; ///< INPUT.AXIS
    std::string symbol;
    Symbolic size;
    bool isBatch = false;
    bool isFirst = false; ///< Of those that have this symbol.

    std::string shownName() const { return isBatch ? "batch" : name; }

    /// The symbol's value at which the axis has `wanted` elements. PyTorch allows only a * symbol + b here.
    std::int64_t solvedFor(double wanted) const
    {
        const auto at = [&](std::int64_t value) {
            return valueOfSizeFormula(size.formula, [&](std::string_view) { return value; }).value_or(0);
        };
        return wholeNumber((wanted - at(0)) / std::max(at(1) - at(0), 1.0));
    }
};

std::vector<DynamicAxis> dynamicAxesOf(const Program& program)
{
    std::vector<DynamicAxis> axes;
    std::set<std::string> seen;
    bool isFirstInput = true;
    for (const std::string_view input : program.body.inputs) {
        if (program.weightNames.contains(input))
            continue;
        const std::vector<Symbolic>& sizes = program.body.typeOf(input).sizes;
        for (std::size_t axis = 0; axis < std::min(sizes.size(), Shape::maxRank); ++axis) {
            if (const std::vector<std::string> symbols = symbolsIn(sizes[axis].formula); symbols.size() == 1)
                axes.push_back({fmt::format("{}.{}", input, axis), symbols.front(), sizes[axis],
                                isFirstInput && axis == 0, seen.insert(symbols.front()).second});
        }
        isFirstInput = false;
    }
    return axes;
}

} // namespace

std::vector<std::pair<std::string, std::int64_t>> dynamicDimensions(const Program& program)
{
    std::vector<std::pair<std::string, std::int64_t>> names;
    for (const DynamicAxis& axis : dynamicAxesOf(program)) {
        if (axis.isFirst)
            names.emplace_back(axis.shownName(), wholeNumber(axis.size.value.value_or(1)));
    }
    return names;
}

Symbols::Symbols(const Program& program, const std::map<std::string, std::int64_t>& given, Composer& graph)
    : m_program(program)
    , m_graph(graph)
{
    std::vector<DynamicAxis> axes = dynamicAxesOf(program);
    std::vector<std::string> strangers;
    for (const auto& [name, size] : given) {
        const auto axis = std::ranges::find_if(axes, [&, &sought = name](const DynamicAxis& one) {
            return one.name == sought || one.shownName() == sought;
        });
        if (axis != axes.end())
            m_values[axis->symbol] = axis->solvedFor(static_cast<double>(size));
        else if (std::ranges::count(axes, name, &DynamicAxis::symbol) != 0 || program.upperBounds.contains(name))
            m_values[name] = size;
        else
            strangers.push_back(name);
    }
    std::erase_if(axes, [&](const DynamicAxis& axis) { return !axis.isFirst || m_values.contains(axis.symbol); });
    // The name that was given to torch.export.Dim is lost, but with one of each left there is no doubt.
    const bool isPlain = strangers.size() == 1 && strangers.front() != "batch"
        && std::ranges::count(axes, false, &DynamicAxis::isBatch) == 1;
    for (const DynamicAxis& axis : axes) {
        if (isPlain && !axis.isBatch) {
            m_values[axis.symbol] = axis.solvedFor(static_cast<double>(given.at(strangers.front())));
            graph.warn(fmt::format("the file keeps no names of dimensions, so '{}' is taken to mean '{}'",
                                   strangers.front(), axis.name));
        } else if (axis.size.value) {
            m_values[axis.symbol] = axis.solvedFor(*axis.size.value);
            graph.warn(fmt::format("dimension '{0}' is dynamic, and is taken to be {1}, as in the example inputs; give "
                                   "another size with --dim {0}=N, or in the window's Options",
                                   axis.shownName(), wholeNumber(*axis.size.value)));
        } else {
            refuseUnbound({axis.shownName()});
        }
    }
    for (const std::string& name : isPlain ? std::vector<std::string>() : strangers)
        graph.warn(noSuchDimension(name));
}

std::optional<double> Symbols::knownValueOf(const Symbolic& number) const
{
    if (number.formula.empty())
        return number.value;
    m_graph.spend(number.formula.size() / 64);
    return valueOfSizeFormula(number.formula, [&](std::string_view symbol) {
        const auto found = m_values.find(symbol);
        return found == m_values.end() ? std::nullopt : std::optional(found->second);
    });
}

void Symbols::settle(const Symbolic& number, std::int64_t value)
{
    if (const std::vector<std::string> symbols = symbolsIn(number.formula); symbols.size() == 1)
        m_values[symbols.front()] = value;
}

double Symbols::valueOf(const Symbolic& number, std::optional<std::int64_t> guess)
{
    if (const std::optional<double> known = knownValueOf(number))
        return *known;
    for (const std::string& symbol : symbolsIn(number.formula)) {
        if (m_values.contains(symbol))
            continue;
        const auto bound = m_program.upperBounds.find(symbol);
        const std::int64_t value = bound == m_program.upperBounds.end()
            ? guess.value_or(1)
            : std::min(bound->second, guess.value_or(bound->second));
        m_values[symbol] = value;
        m_graph.warn(fmt::format("operator {}: a size or an index depends on data, and is taken to be {}",
                                 m_graph.operatorName(), value));
    }
    const std::optional<double> value = knownValueOf(number);
    if (!value)
        m_graph.refuse(fmt::format("the number '{}' cannot be worked out", number.formula.substr(0, 200)),
                       ErrorKind::Unsupported);
    return *value;
}

Shape Symbols::shapeOf(const TensorType& type, std::optional<std::int64_t> guess)
{
    const auto* scalar = std::ranges::find(scalarTypes, type.scalarType, &ScalarType::number);
    if (scalar == scalarTypes.end())
        m_graph.refuse(fmt::format("element type {} is not known", type.scalarType), ErrorKind::Unsupported);
    if (!scalar->widerName.empty())
        m_graph.warn(fmt::format("{} values are modelled as {}", scalar->widerName, nameOf(scalar->modelledAs)));
    Shape shape{scalar->modelledAs};
    for (const Symbolic& size : type.sizes)
        shape.dims.push_back(wholeNumber(valueOf(size, guess)));
    m_graph.checkShape(shape);
    return shape;
}

} // namespace pga::torch
