#pragma once

#include "core/base/ir/dtype.h"
#include "core/graph/ir/function.h"

#include <optional>
#include <span>
#include <string_view>

/// Constant folding, for the sizes, indices and counters that a model works out as it runs.
/// A double holds each of those exactly.
namespace pga {

struct TypeRange {
    double lowest = 0;
    double highest = 0;
};

/// The finite values of a type. For 8-bit floats it is that of bfloat16.
TypeRange rangeOf(DType type);

/// `function` of values of `type`; nothing if it is not one that folds, or if the result is undefined or would wrap.
std::optional<double> evaluate(Function function, std::span<const double> operands, DType type);
std::optional<double> converted(double value, DType type);

/// Rounds towards zero. Values beyond ±2^62 stop there, and NaN is zero.
std::int64_t wholeNumber(double value);

/// One element from the little-endian bytes that `bytes` starts with. Nothing for an 8-bit float.
std::optional<double> decodeElement(std::string_view bytes, DType type);
std::optional<double> decodeDouble(std::string_view bytes);

} // namespace pga
