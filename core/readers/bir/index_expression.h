#pragma once

#include "core/base/support/json_reader.h"

#include <vector>

namespace pga::bir {

struct AxisValue {
    std::string_view axis;
    std::int64_t value = 0;
};

/// The enclosing loops, outermost first.
using LoopNest = std::vector<AxisValue>;

bool isIndexExpression(JsonValue value);

/// The value of a number or an index expression; nothing if it is known only at run time. Throws Error.
std::optional<std::int64_t> evaluate(JsonValue expression, const LoopNest& loops);

/// a * b + c. Throws Error (Invalid) on overflow.
std::int64_t multiplyAdd(std::int64_t a, std::int64_t b, std::int64_t c);

} // namespace pga::bir
