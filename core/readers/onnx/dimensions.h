#pragma once

#include "core/readers/onnx/syntax.h"

namespace pga::onnx {

using Bindings = std::map<std::string, std::int64_t>;

/// The symbols of the model's inputs, in order of appearance. A dimension with no name is called INPUT.AXIS.
/// Left out are those, like "past + seq", that are sums and products of the others.
std::vector<std::string> symbolicDimensions(const Model& model);

/// The names that `--dim` can give a value to in one declaration: its symbols, and those in its formulas. An input of
/// one element is bound by its own name.
std::vector<std::string> namesThatBind(const std::string& name, const Declaration& declaration, bool isInput);

/// The sizes of the value `name`; nothing if its rank is not stated, or a symbol has no value.
std::optional<Dims> boundDims(std::string_view name, const Declaration& declaration, const Bindings& bindings);

/// Throws Error (UnboundDimension), listing every symbol that has no value.
void requireBound(const std::vector<std::string>& symbols, const Bindings& bindings);

} // namespace pga::onnx
