#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pga {

/// Nothing for a symbol that has no value.
using SymbolValue = std::function<std::optional<std::int64_t>(std::string_view symbol)>;

/// The value of a symbolic size as JAX writes it, "2*b + floordiv(s, 2)", or as SymPy does,
/// "Mul(Integer(2), Symbol('s0', positive=True))". It asks for every symbol, even once one has no value.
/// Nothing if the formula is broken, or has a function that is not known.
std::optional<double> valueOfSizeFormula(std::string_view formula, const SymbolValue& symbolValue);

/// The symbols of a formula, in order of appearance.
std::vector<std::string> symbolsIn(std::string_view formula);

/// Throws Error (UnboundDimension), which lists the `symbols`, unless there are none.
void refuseUnbound(const std::vector<std::string>& symbols);

} // namespace pga
