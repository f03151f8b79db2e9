#include "core/explore/settings/values.h"

#include "core/base/support/ascii.h"
#include "core/base/support/error.h"
#include "core/explore/load/dimensions.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace pga {
namespace {

std::optional<std::int64_t> wholeNumber(std::string_view text)
{
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// A size, which may end in "k" or "KiB" for 1024.
std::int64_t parseSize(std::string_view text, std::int64_t least, std::int64_t most)
{
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const std::string unit = lowerCase(trimmed(text.substr(digits)));
    if (const std::optional<std::int64_t> count = wholeNumber(text.substr(0, digits));
        (unit == "k" || unit == "kib") && count > 0 && count <= most / 1024)
        return *count * 1024;
    return parseWholeNumber(text, least, most);
}

/// "1.5" with two decimals is 150. Nothing if it needs more of them.
std::optional<std::int64_t> fixedPointOf(std::string_view text, std::size_t decimals)
{
    const std::size_t point = std::min(text.find('.'), text.size());
    std::string fraction(text.substr(std::min(point + 1, text.size())));
    fraction.resize(std::max(decimals, fraction.find_last_not_of('0') + 1), '0');
    return fraction.size() > decimals ? std::nullopt : wholeNumber(std::string(text.substr(0, point)) + fraction);
}

std::int64_t hundredthsOf(std::string_view text)
{
    const std::optional<std::int64_t> hundredths = fixedPointOf(text, 2);
    if (!hundredths || *hundredths < 1 || *hundredths > maxThreshold.hundredths)
        refuseValue(text, "a positive number with at most two decimals, such as 1.55");
    return *hundredths;
}

/// Empty text leaves `position` as it is.
bool parsePosition(std::string_view text, std::size_t& position)
{
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), position);
    return text.empty() || (error == std::errc() && end == text.data() + text.size());
}

/// A number with up to six decimals, and the unit that follows it, in lower case.
std::optional<std::pair<std::int64_t, std::string>> millionthsOf(std::string_view text)
{
    const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
    const std::optional<std::int64_t> millionths = fixedPointOf(number, 6);
    if (number.find_first_not_of('.') == std::string_view::npos || !millionths
        || *millionths > maxDimension * Amount::one)
        return std::nullopt;
    return std::pair(*millionths, lowerCase(trimmed(text.substr(number.size()))));
}

} // namespace

void refuseValue(std::string_view text, std::string_view wanted)
{
    throw Error(ErrorKind::BadSetting, {}, fmt::format("'{}' is not {}", text, wanted));
}

std::vector<std::string_view> separated(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    for (std::size_t begin = 0; begin <= text.size();) {
        const std::size_t end = std::min(text.find(separator, begin), text.size());
        parts.push_back(trimmed(text.substr(begin, end - begin)));
        begin = end + 1;
    }
    return parts;
}

bool isCount(std::string_view text)
{
    return !text.empty() && text.size() <= 9 && text.front() != '0'
        && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::int64_t parseWholeNumber(std::string_view text, std::int64_t least, std::int64_t most)
{
    const std::optional<std::int64_t> number = wholeNumber(text);
    if (!number || *number < least || *number > most)
        refuseValue(text, fmt::format("a whole number from {} to {}", least, most));
    return *number;
}

std::size_t parseJobs(std::string_view text)
{
    return static_cast<std::size_t>(parseWholeNumber(text, 1, 1024));
}

Bytes parseBytes(std::string_view text)
{
    return Bytes(parseSize(text, 1, maxPieceBytes.value));
}

std::int64_t parseDimension(std::string_view text)
{
    return parseSize(text, 0, maxDimension);
}

std::optional<Knobs> parseKnobs(std::string_view text)
{
    text = trimmed(text);
    const bool isBracketed = text.starts_with('(') && text.ends_with(')');
    const std::vector<std::string_view> items = separated(isBracketed ? text.substr(1, text.size() - 2) : text, ',');
    return items.size() == 2 ? std::optional(Knobs{parseBytes(items[0]), parseThreshold(items[1])}) : std::nullopt;
}

Threshold parseThreshold(std::string_view text)
{
    const Threshold threshold{hundredthsOf(text)};
    if (threshold.hundredths < 100)
        refuseValue(text, "at least 1, which is the duplication of a split that repeats nothing");
    return threshold;
}

Objective parseObjective(std::string_view text)
{
    const std::optional<Objective> objective = objectiveNames.find(lowerCase(text));
    if (!objective)
        refuseValue(text, "cycles, memeff, spill, latency or throughput");
    return *objective;
}

OperatorRange parseOperatorRange(std::string_view text)
{
    const std::size_t colon = text.find(':');
    OperatorRange range{0, SourceId::none};
    if (colon == std::string_view::npos || !parsePosition(text.substr(0, colon), range.first)
        || !parsePosition(text.substr(colon + 1), range.last) || range.first > range.last)
        refuseValue(text, "a range FIRST:LAST, such as 0:99");
    return range;
}

DType parseFloatType(std::string_view text)
{
    const std::string name = lowerCase(text);
    if (name == "bf16" || name == "bfloat16")
        return DType::BFloat16;
    if (name == "f16" || name == "fp16" || name == "float16")
        return DType::Float16;
    if (name == "f32" || name == "fp32" || name == "float32")
        return DType::Float32;
    refuseValue(text, "one of bf16, f16 and f32");
}

AutoCast parseAutoCast(std::string_view text)
{
    if (const std::optional<AutoCast> mode = autoCastNamed(lowerCase(text)))
        return *mode;
    refuseValue(text, "one of none, matmult and all");
}

Amount parseAmount(std::string_view text)
{
    if (const auto parsed = millionthsOf(text)) {
        const auto& [millionths, unit] = *parsed;
        if (unit.empty() || unit == "x" || unit == "×")
            return {millionths, !unit.empty()};
        if ((unit == "k" || unit == "kib") && millionths <= maxDimension / 1024 * Amount::one)
            return {millionths * 1024};
    }
    refuseValue(text, "a number, or a multiple of the target's own such as 2x or 0.5x");
}

Cycles parseLatency(std::string_view text)
{
    // The nanoseconds in a millionth of each unit, as a fraction.
    const std::map<std::string, std::pair<std::int64_t, std::int64_t>> units{{"", {1, 1000}},   {"us", {1, 1000}},
                                                                             {"µs", {1, 1000}}, {"ns", {1, 1'000'000}},
                                                                             {"ms", {1, 1}},    {"s", {1000, 1}}};
    constexpr std::int64_t longest = 1'000'000'000'000'000;
    if (const auto parsed = millionthsOf(text); parsed && units.contains(parsed->second)) {
        const auto [times, over] = units.at(parsed->second);
        if (const std::int64_t nanoseconds = saturatingProduct(parsed->first, times) / over;
            nanoseconds > 0 && nanoseconds <= longest)
            return Cycles(nanoseconds);
    }
    refuseValue(text, "a time such as 5ms, 800us or 1.5s");
}

} // namespace pga
