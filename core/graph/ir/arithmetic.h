#pragma once

#include "core/base/ir/dtype.h"
#include "core/graph/ir/function.h"

#include <optional>
#include <span>

/// Arithmetic on single values. A double holds each of a model's sizes, indices and counters exactly.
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

} // namespace pga
