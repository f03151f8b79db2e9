#include "core/explore/sweep/settings_text.h"

#include "core/base/support/error.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace pga {
namespace {

constexpr std::size_t maxValuesPerKnob = 256;
constexpr std::int64_t maxBytes = std::int64_t{1} << 40;

[[noreturn]] void refuse(std::string_view text, std::string_view wanted)
{
    throw Error(ErrorKind::BadSetting, {}, fmt::format("'{}' is not {}", text, wanted));
}

std::optional<std::int64_t> wholeNumber(std::string_view text)
{
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::int64_t hundredthsOf(std::string_view text)
{
    const std::size_t point = std::min(text.find('.'), text.size());
    std::string fraction(text.substr(std::min(point + 1, text.size())));
    fraction.resize(std::max<std::size_t>(2, fraction.find_last_not_of('0') + 1), '0');
    const std::optional<std::int64_t> hundredths = wholeNumber(std::string(text.substr(0, point)) + fraction);
    if (!hundredths || fraction.size() > 2 || *hundredths < 1 || *hundredths > 100'000'000)
        refuse(text, "a positive number with at most two decimals, such as 1.55");
    return *hundredths;
}

std::vector<std::string_view> partsOf(std::string_view text, char separator)
{
    std::vector<std::string_view> parts;
    for (std::size_t begin = 0; begin <= text.size();) {
        const std::size_t end = std::min(text.find(separator, begin), text.size());
        std::string_view part = text.substr(begin, end - begin);
        part.remove_prefix(std::min(part.find_first_not_of(' '), part.size()));
        parts.push_back(part.substr(0, part.find_last_not_of(' ') + 1));
        begin = end + 1;
    }
    return parts;
}

template <typename Value, typename ParseValue, typename ParseStep>
std::vector<Value> parseList(std::string_view text, const ParseValue& parseValue, const ParseStep& parseStep)
{
    std::set<Value> values;
    for (const std::string_view item : partsOf(text, ',')) {
        const std::vector<std::string_view> parts = partsOf(item, ':');
        const bool isRange = parts.size() == 3;
        if (!isRange && parts.size() != 1)
            refuse(item, "a value or a range FIRST:LAST:STEP");
        const std::int64_t first = parseValue(parts[0]);
        const std::int64_t last = parseValue(parts[isRange ? 1 : 0]);
        const std::int64_t step = isRange ? parseStep(parts[2]) : 1;
        if (last < first)
            refuse(item, "an ascending range");
        for (std::int64_t value = first; value <= last; value += step) {
            values.insert(Value{value});
            if (values.size() > maxValuesPerKnob)
                refuse(text, fmt::format("within the limit of {} values", maxValuesPerKnob));
        }
    }
    return {values.begin(), values.end()};
}

} // namespace

std::int64_t parseWholeNumber(std::string_view text, std::int64_t least, std::int64_t most)
{
    const std::optional<std::int64_t> number = wholeNumber(text);
    if (!number || *number < least || *number > most)
        refuse(text, fmt::format("a whole number from {} to {}", least, most));
    return *number;
}

Bytes parseBytes(std::string_view text)
{
    return Bytes(parseWholeNumber(text, 1, maxBytes));
}

Threshold parseThreshold(std::string_view text)
{
    const Threshold threshold{hundredthsOf(text)};
    if (threshold.hundredths < 100)
        refuse(text, "at least 1, which is the duplication of a split that repeats nothing");
    return threshold;
}

std::vector<Bytes> parseLevels(std::string_view text)
{
    const auto parse = [](std::string_view part) { return parseBytes(part).value; };
    return parseList<Bytes>(text, parse, parse);
}

std::vector<Threshold> parseThresholds(std::string_view text)
{
    return parseList<Threshold>(
        text, [](std::string_view part) { return parseThreshold(part).hundredths; }, hundredthsOf);
}

Objective parseObjective(std::string_view text)
{
    const std::optional<Objective> objective = objectiveNames.find(text);
    if (!objective)
        refuse(text, "cycles, memeff or spill");
    return *objective;
}

} // namespace pga
