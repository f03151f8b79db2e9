#pragma once

#include "core/explore/sweep/sweep_result.h"

namespace pga {

// Settings as users type them. None depends on the locale. All throw Error (BadSetting).

std::int64_t parseWholeNumber(std::string_view text, std::int64_t least, std::int64_t most);

/// A level or a budget: bytes per partition, at least 1.
Bytes parseBytes(std::string_view text);
/// At least 1, with at most two decimals.
Threshold parseThreshold(std::string_view text);

/// Values and FIRST:LAST:STEP ranges with commas between them. The result is ascending, without repeats.
std::vector<Bytes> parseLevels(std::string_view text);
std::vector<Threshold> parseThresholds(std::string_view text);

Objective parseObjective(std::string_view text);

} // namespace pga
