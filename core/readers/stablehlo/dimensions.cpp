#include "core/readers/stablehlo/dimensions.h"

#include "core/base/support/error.h"
#include "core/graph/ir/arithmetic.h"
#include "core/readers/import/size_formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace pga::stablehlo {
namespace {

using Formulas = std::vector<std::string_view>;

/// Takes "b, floordiv(s, 2))" off the front of `text`.
Formulas takeFormulas(std::string_view& text)
{
    Formulas formulas;
    std::size_t start = 0;
    int depth = 1;
    for (std::size_t at = 0; at < text.size() && depth > 0; ++at) {
        depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
        if (depth == 0 || (depth == 1 && text[at] == ',')) {
            if (at > start)
                formulas.push_back(text.substr(start, at - start));
            start = at + 1;
        }
    }
    text.remove_prefix(start);
    return formulas;
}

/// From "... specifications: args[0].shape = (b, 64),args[2].shape = (2*b,). Obtained ...": one list for each argument
/// that has an open dimension.
std::vector<Formulas> statedShapes(const Region& function)
{
    constexpr std::string_view beforeShape = ".shape = (";
    std::vector<Formulas> shapes;
    for (const Operation& operation : function.operations) {
        std::string_view message = operation.attributes.word({"error_message"});
        message.remove_prefix(std::min(message.find("shapes specifications: "), message.size()));
        message = message.substr(0, message.find("Obtained dimension variables"));
        for (std::size_t at = message.find(beforeShape); at != std::string_view::npos; at = message.find(beforeShape)) {
            message.remove_prefix(at + beforeShape.size());
            shapes.push_back(takeFormulas(message));
        }
        if (!shapes.empty())
            break;
    }
    return shapes;
}

} // namespace

OpenDimensions::OpenDimensions(const Region& function)
    : m_function(function)
{
    const std::vector<Formulas> stated = statedShapes(function);
    auto next = stated.begin();
    for (std::size_t index = 0; index < function.arguments.size(); ++index) {
        const Numbers& dims = function.arguments[index].type.type.dims;
        if (std::ranges::count(dims, hlo::unstatedSize) == 0)
            continue;
        const Formulas formulas = next != stated.end() ? *next++ : Formulas();
        for (std::size_t axis = 0; axis < dims.size(); ++axis) {
            if (dims[axis] == hlo::unstatedSize)
                m_open.push_back({index, axis,
                                  formulas.size() == dims.size() ? std::string(formulas[axis])
                                                                 : fmt::format("arg{}.{}", index, axis)});
        }
    }
    std::set<std::string> seen;
    for (const Open& open : m_open) {
        for (std::string& symbol : symbolsIn(open.formula)) {
            if (seen.insert(symbol).second)
                m_symbols.push_back(std::move(symbol));
        }
    }
}

std::vector<Type> OpenDimensions::bound(const std::map<std::string, std::int64_t>& values) const
{
    std::vector<std::string> unbound;
    std::ranges::copy_if(m_symbols, std::back_inserter(unbound),
                         [&](const auto& name) { return !values.contains(name); });
    refuseUnbound(unbound);

    std::vector<Type> types(m_function.arguments.size());
    std::ranges::transform(m_function.arguments, types.begin(),
                           [](const Argument& argument) { return argument.type.type; });
    for (const auto& [argument, axis, formula] : m_open) {
        const std::optional<double> size = valueOfSizeFormula(formula, [&](std::string_view symbol) {
            const auto found = values.find(std::string(symbol));
            return found == values.end() ? std::nullopt : std::optional(found->second);
        });
        if (!size || *size < 0)
            throw Error(ErrorKind::BadSetting, fmt::format("argument {}", argument),
                        fmt::format("'{}' does not come to a size", formula));
        types[argument].dims[axis] = wholeNumber(*size);
    }
    return types;
}

} // namespace pga::stablehlo
