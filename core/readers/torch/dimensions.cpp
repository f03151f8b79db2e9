#include "core/readers/torch/dimensions.h"

#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/size_formula.h"

#include <fmt/format.h>

#include <array>

namespace pga::torch {
namespace {

struct ScalarType {
    std::int64_t number = 0;
    DType modelledAs = DType::Float32;
    std::string_view ownName{}; ///< Set where `modelledAs` only stands in for it.
    bool isComplex = false;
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
    {9, DType::Float16, {}, true},
    {10, DType::Float32, {}, true},
    {11, DType::Float32, "the parts of complex128", true},
    {12, DType::Bool},
    {13, DType::BFloat16},
    {28, DType::UInt16},
    {29, DType::Float8E4M3Fn},
    {30, DType::Float8E5},
    {31, DType::Float8E4, "float8_e4m3fnuz"},
    {32, DType::Float8E5, "float8_e5m2fnuz"},
    {33, DType::Float8E8M0Fnu},
    {34, DType::UInt32},
    {35, DType::UInt64},
});

/// An axis of an input, or an input that is an integer, whose size follows from one symbol.
struct DynamicAxis {
    std::string name; ///< INPUT.AXIS, or INPUT
    std::string symbol;
    Symbolic size;
    bool isBatch = false;
    /// The first axis that has this symbol, or else stands at this place of an input with this size in the example.
    /// Dim.AUTO gives a mask other symbols than its tokens, though they must agree.
    std::size_t leader = 0;

    std::string shownName() const { return isBatch ? "batch" : name; }

    /// PyTorch allows only a * symbol + b here.
    std::int64_t sizeAt(std::int64_t value) const
    {
        return wholeNumber(valueOfSizeFormula(size.formula, [&](std::string_view) { return value; }).value_or(0));
    }
    std::int64_t step() const { return std::max<std::int64_t>(sizeAt(1) - sizeAt(0), 1); }

    /// The symbol's value at which the axis has `wanted` elements, or the next below.
    std::int64_t solvedFor(double wanted) const { return (wholeNumber(wanted) - sizeAt(0)) / step(); }
};

/// The graph was traced for some sizes only. For others the model may take another branch, which the file does not
/// have.
void requireExported(const Program& program, const DynamicAxis& axis, std::int64_t size)
{
    const auto require = [&](bool holds, const std::string& wanted) {
        if (!holds) {
            throw Error(
                ErrorKind::BadSetting, "dimension " + axis.shownName(),
                fmt::format("it cannot be {}, since the model was exported for {}; export it again for other sizes",
                            size, wanted));
        }
    };
    const std::int64_t value = axis.solvedFor(static_cast<double>(size));
    const std::int64_t offset = axis.sizeAt(0);
    require(axis.sizeAt(value) == size,
            fmt::format("multiples of {}{}", axis.step(), offset == 0 ? "" : fmt::format(", plus {}", offset)));
    const auto least = program.lowerBounds.find(axis.symbol);
    const auto most = program.upperBounds.find(axis.symbol);
    const std::int64_t lowest = least == program.lowerBounds.end() ? 0 : least->second;
    if (most == program.upperBounds.end())
        require(value >= lowest, fmt::format("{} or more", axis.sizeAt(lowest)));
    else
        require(value >= lowest && value <= most->second,
                fmt::format("{} to {}", axis.sizeAt(std::max<std::int64_t>(lowest, 1)), axis.sizeAt(most->second)));
}

std::vector<DynamicAxis> dynamicAxesOf(const Program& program)
{
    std::vector<DynamicAxis> axes;
    std::map<std::string, std::size_t> bySymbol;
    std::map<std::pair<std::size_t, std::int64_t>, std::size_t> byPlaceAndSize;
    bool isFirstInput = true;
    for (const std::string_view input : program.body.inputs) {
        if (program.weightNames.contains(input))
            continue;
        const std::vector<Symbolic>& sizes = program.body.typeOf(input).sizes;
        for (std::size_t axis = 0; axis < std::min(sizes.size(), Shape::maxRank); ++axis) {
            const std::vector<std::string> symbols = symbolsIn(sizes[axis].formula);
            if (symbols.size() != 1)
                continue;
            const std::int64_t example = wholeNumber(sizes[axis].value.value_or(-1));
            const std::size_t alike = byPlaceAndSize.try_emplace({axis, example}, axes.size()).first->second;
            const std::size_t leader = bySymbol.try_emplace(symbols.front(), alike).first->second;
            axes.push_back(
                {fmt::format("{}.{}", input, axis), symbols.front(), sizes[axis], isFirstInput && axis == 0, leader});
        }
        isFirstInput = false;
    }
    for (const auto& [input, size] : program.integerInputs) {
        if (const std::vector<std::string> symbols = symbolsIn(size.formula); symbols.size() == 1)
            axes.push_back({std::string(input), symbols.front(), size, false,
                            bySymbol.try_emplace(symbols.front(), axes.size()).first->second});
    }
    return axes;
}

std::vector<DynamicAxis> leadersAmong(const std::vector<DynamicAxis>& axes)
{
    std::vector<DynamicAxis> leaders;
    for (std::size_t index = 0; index < axes.size(); ++index) {
        if (axes[index].leader == index)
            leaders.push_back(axes[index]);
    }
    return leaders;
}

using SymbolValues = std::map<std::string, std::int64_t, std::less<>>;

void bindAxis(const Program& program, const DynamicAxis& axis, std::int64_t size, SymbolValues& values)
{
    requireExported(program, axis, size);
    const std::int64_t earlier =
        values.try_emplace(axis.symbol, axis.solvedFor(static_cast<double>(size))).first->second;
    if (axis.sizeAt(earlier) != size) {
        throw Error(ErrorKind::BadSetting, "dimension " + axis.shownName(),
                    fmt::format("it cannot be {}, since another --dim makes it {}", size, axis.sizeAt(earlier)));
    }
}

/// Gives each of `open` the size of the one stranger, or else that of the example.
void bindByDefault(const Program& program, const std::vector<DynamicAxis>& open,
                   const std::map<std::string, std::int64_t>& strangers, SymbolValues& values, Composer& graph)
{
    // The name that was given to torch.export.Dim is lost, but with one of each left there is no doubt.
    const bool isPlain = strangers.size() == 1 && !strangers.contains("batch")
        && std::ranges::count(open, false, &DynamicAxis::isBatch) == 1;
    for (const DynamicAxis& axis : open) {
        if (isPlain && !axis.isBatch) {
            bindAxis(program, axis, *graph.boundValueOf(strangers.begin()->first), values);
            graph.warn(fmt::format("the file keeps no names of dimensions, so '{}' is taken to mean '{}'",
                                   strangers.begin()->first, axis.name));
        } else if (axis.size.value) {
            values[axis.symbol] = axis.solvedFor(*axis.size.value);
            graph.warn(fmt::format("dimension '{0}' is dynamic, and is taken to be {1}, as in the example inputs; give "
                                   "another size with --dim {0}=N, or in the window's Options",
                                   axis.shownName(), wholeNumber(*axis.size.value)));
        } else {
            refuseUnbound({axis.shownName()});
        }
    }
}

} // namespace

std::vector<std::pair<std::string, std::int64_t>> dynamicDimensions(const Program& program)
{
    const std::vector<DynamicAxis> leaders = leadersAmong(dynamicAxesOf(program));
    std::vector<std::pair<std::string, std::int64_t>> names(leaders.size());
    std::ranges::transform(leaders, names.begin(), [](const DynamicAxis& axis) {
        return std::pair(axis.shownName(), wholeNumber(axis.size.value.value_or(1)));
    });
    return names;
}

bool isComplex(const TensorType& type)
{
    const auto* scalar = std::ranges::find(scalarTypes, type.scalarType, &ScalarType::number);
    return scalar != scalarTypes.end() && scalar->isComplex;
}

Symbols::Symbols(const Program& program, const std::map<std::string, std::int64_t>& given, Composer& graph)
    : m_program(program)
    , m_graph(graph)
{
    const std::vector<DynamicAxis> axes = dynamicAxesOf(program);
    std::map<std::string, std::int64_t> strangers;
    for (const auto& [name, size] : given) {
        const auto axis = std::ranges::find_if(axes, [&, &sought = name](const DynamicAxis& one) {
            return one.name == sought || one.shownName() == sought;
        });
        const auto ofSymbol = std::ranges::find(axes, name, &DynamicAxis::symbol);
        if (axis != axes.end())
            bindAxis(program, *axis, *graph.boundValueOf(name), m_values);
        else if (ofSymbol != axes.end())
            bindAxis(program, *ofSymbol, ofSymbol->sizeAt(*graph.boundValueOf(name)), m_values);
        else if (program.upperBounds.contains(name))
            m_values[name] = *graph.boundValueOf(name);
        else if (name != "trips" && !name.ends_with(".trips"))
            strangers[name] = size;
    }
    std::vector<DynamicAxis> open = leadersAmong(axes);
    std::erase_if(open, [&](const DynamicAxis& axis) { return m_values.contains(axis.symbol); });
    bindByDefault(program, open, strangers, m_values, graph);
    for (const DynamicAxis& axis : axes) {
        if (!m_values.contains(axis.symbol))
            bindAxis(program, axis, wholeNumber(knownValueOf(axes[axis.leader].size).value_or(0)), m_values);
    }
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
    m_graph.noteType(scalar->ownName, scalar->modelledAs, scalar->ownName.empty());
    Shape shape{scalar->modelledAs};
    for (const Symbolic& size : type.sizes)
        shape.dims.push_back(wholeNumber(valueOf(size, guess)));
    if (scalar->isComplex)
        shape.dims.push_back(2);
    m_graph.checkShape(shape);
    return shape;
}

} // namespace pga::torch
