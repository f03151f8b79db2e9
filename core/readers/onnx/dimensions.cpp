#include "core/readers/onnx/dimensions.h"

#include "core/base/support/ascii.h"
#include "core/readers/import/size_formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace pga::onnx {
namespace {

std::string symbolOf(std::string_view value, const Dimension& dimension, std::size_t axis)
{
    return dimension.symbol.empty() ? fmt::format("{}.{}", value, axis) : dimension.symbol;
}

std::optional<std::int64_t> valueOfFactor(std::string_view text, const Bindings& bindings)
{
    text = trimmed(text);
    if (const auto bound = bindings.find(std::string(text)); bound != bindings.end())
        return bound->second;
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// A sum of products, such as "2*past + seq".
std::optional<std::int64_t> valueOfFormula(std::string_view text, const Bindings& bindings)
{
    std::int64_t sum = 0;
    std::int64_t product = 1;
    while (true) {
        const std::size_t sign = text.find_first_of("+*");
        const std::optional<std::int64_t> factor = valueOfFactor(text.substr(0, sign), bindings);
        if (!factor)
            return std::nullopt;
        product = saturatingProduct(product, *factor);
        if (sign == std::string_view::npos)
            return saturatingSum(sum, product);
        if (text[sign] == '+') {
            sum = saturatingSum(sum, product);
            product = 1;
        }
        text.remove_prefix(sign + 1);
    }
}

bool isFormula(std::string_view symbol)
{
    return symbol.find_first_of("+*") != std::string_view::npos;
}

std::optional<std::int64_t> valueOf(const std::string& symbol, const Bindings& bindings)
{
    const auto bound = bindings.find(symbol);
    return bound != bindings.end() ? bound->second : valueOfFormula(symbol, bindings);
}

} // namespace

std::vector<std::string> symbolicDimensions(const Model& model)
{
    std::vector<std::string> symbols;
    Bindings seen;
    for (const std::string& input : model.graph.inputs) {
        const auto& dims = model.graph.declarations.at(input).dims;
        if (!dims || dims->size() > Shape::maxRank || model.graph.initializers.contains(input))
            continue;
        for (std::size_t axis = 0; axis < dims->size(); ++axis) {
            std::string symbol = symbolOf(input, (*dims)[axis], axis);
            if (!(*dims)[axis].size && seen.emplace(symbol, 1).second)
                symbols.push_back(std::move(symbol));
        }
    }
    std::erase_if(symbols, [&](const std::string& name) { return isFormula(name) && valueOfFormula(name, seen); });
    return symbols;
}

std::vector<std::string> namesThatBind(const std::string& name, const Declaration& declaration, bool isInput)
{
    std::vector<std::string> names;
    if (!declaration.dims)
        return names;
    const std::vector<Dimension>& dims = *declaration.dims;
    if (isInput && std::ranges::all_of(dims, [](const Dimension& dim) { return dim.size == 1; }))
        names.push_back(name);
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
        if (dims[axis].size)
            continue;
        names.push_back(symbolOf(name, dims[axis], axis));
        const std::string_view formula = dims[axis].symbol;
        for (std::size_t start = 0; isFormula(formula) && start < formula.size();) {
            const std::size_t sign = std::min(formula.find_first_of("+*", start), formula.size());
            names.emplace_back(trimmed(formula.substr(start, sign - start)));
            start = sign + 1;
        }
    }
    return names;
}

std::optional<Dims> boundDims(std::string_view name, const Declaration& declaration, const Bindings& bindings)
{
    if (!declaration.dims)
        return std::nullopt;
    Dims dims;
    for (const Dimension& dimension : *declaration.dims) {
        const auto size = dimension.size ? dimension.size : valueOf(symbolOf(name, dimension, dims.size()), bindings);
        if (!size)
            return std::nullopt;
        dims.push_back(*size);
    }
    return dims;
}

void requireBound(const std::vector<std::string>& symbols, const Bindings& bindings)
{
    std::vector<std::string> unbound;
    std::ranges::copy_if(symbols, std::back_inserter(unbound),
                         [&](const std::string& name) { return !valueOf(name, bindings); });
    refuseUnbound(unbound);
}

} // namespace pga::onnx
