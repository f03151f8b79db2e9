#pragma once

#include "core/explore/settings/goal.h"
#include "core/graph/ir/transforms.h"
#include "core/graph/simplify/auto_cast.h"
#include "core/machine/target/constants.h"
#include "core/passes/split/knobs.h"

namespace pga {

// Single values as users type them. None depends on the locale. All throw Error (BadSetting).

/// For a level and for the budget.
constexpr Bytes maxPieceBytes{std::int64_t{1} << 40};
constexpr Threshold maxThreshold{100'000'000};

/// "'TEXT' is not WANTED"
[[noreturn]] void refuseValue(std::string_view text, std::string_view wanted);

/// The items of a list, without the spaces around them. Empty text has one.
std::vector<std::string_view> separated(std::string_view text, char separator);

/// Whether it is a plain whole number from 1 up, of at most nine digits.
bool isCount(std::string_view text);

std::int64_t parseWholeNumber(std::string_view text, std::int64_t least, std::int64_t most);
/// A number of threads.
std::size_t parseJobs(std::string_view text);
/// A level or a budget: bytes per partition, at least 1. Here, in a dimension and in an amount, "10k" is 10240.
Bytes parseBytes(std::string_view text);
std::int64_t parseDimension(std::string_view text);
/// "272", "91.75", "96k" or "0.5x".
Amount parseAmount(std::string_view text);
/// At least 1, with at most two decimals.
Threshold parseThreshold(std::string_view text);
/// "10240,2.05", or as reports print it, "(10240, 2.05)". Nothing if it is no pair.
std::optional<Knobs> parseKnobs(std::string_view text);

/// "5ms", "800 us" or "1.5s". A plain number is in microseconds, as time_us is.
Cycles parseLatency(std::string_view text);
Objective parseObjective(std::string_view text);

/// "FIRST:LAST", where either may be left out.
OperatorRange parseOperatorRange(std::string_view text);
/// "bf16", "f16" or "f32", or their longer names.
DType parseFloatType(std::string_view text);
AutoCast parseAutoCast(std::string_view text);

} // namespace pga
