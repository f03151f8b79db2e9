#pragma once

#include "core/explore/sweep/settings.h"

namespace pga {

// Settings as users type them. None depends on the locale. All throw Error (BadSetting).

/// The items of a list, without the spaces around them. Empty text has one.
std::vector<std::string_view> separated(std::string_view text, char separator);

std::int64_t parseWholeNumber(std::string_view text, std::int64_t least, std::int64_t most);

/// A level or a budget: bytes per partition, at least 1. Here and in a dimension, "10k" is 10240.
Bytes parseBytes(std::string_view text);
std::int64_t parseDimension(std::string_view text);

/// "batch=4", or several with commas between them.
std::map<std::string, std::int64_t> parseBindings(std::string_view text);

/// "10240,2.05", or as reports print it, "(10240, 2.05)". Nothing if it is no pair.
std::optional<Knobs> parseKnobs(std::string_view text);
/// At least 1, with at most two decimals.
Threshold parseThreshold(std::string_view text);

/// Values and FIRST:LAST:STEP ranges with commas between them. The result is ascending, without repeats.
/// A comma that may be part of a number, as in "10,240" or "2,05", is refused.
std::vector<Bytes> parseLevels(std::string_view text);
std::vector<Threshold> parseThresholds(std::string_view text);

Objective parseObjective(std::string_view text);

/// "FIRST:LAST", where either may be left out.
OperatorRange parseOperatorRange(std::string_view text);
/// "bf16", "f16" or "f32", or their longer names.
DType parseFloatType(std::string_view text);
AutoCast parseAutoCast(std::string_view text);

/// Those that are set, as flags: "--dim batch=8 --dtype bfloat16". Empty if the file is taken as it is.
std::string loadingTextOf(const LoadOptions& load);

/// The same for every setting but the target that does not have its default.
std::string flagsOf(const SweepSettings& settings);

/// "on trn1, with --budget 3000".
std::string settingsPhrase(const SweepSettings& settings);

struct SettingText {
    std::string_view option; ///< "--levels"
    std::string value; ///< Empty if it has none.
};

/// Each setting but the target, always in the same order. Equal texts mean equal settings.
std::vector<SettingText> textsOf(const SweepSettings& settings);

} // namespace pga
