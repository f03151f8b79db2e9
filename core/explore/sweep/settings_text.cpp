#include "core/explore/sweep/settings_text.h"

#include "core/base/support/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace pga {
namespace {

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
    if (!hundredths || fraction.size() > 2 || *hundredths < 1 || *hundredths > maxThreshold.hundredths)
        refuse(text, "a positive number with at most two decimals, such as 1.55");
    return *hundredths;
}

template <typename Value, typename ParseValue, typename ParseStep>
std::vector<Value> parseList(std::string_view text, const ParseValue& parseValue, const ParseStep& parseStep)
{
    std::set<Value> values;
    for (const std::string_view item : separated(text, ',')) {
        const std::vector<std::string_view> parts = separated(item, ':');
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

/// Empty text leaves `position` as it is.
bool parsePosition(std::string_view text, std::size_t& position)
{
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), position);
    return text.empty() || (error == std::errc() && end == text.data() + text.size());
}

template <typename Values, typename TextOf>
std::string listText(const Values& values, const TextOf& textOf)
{
    std::string text;
    for (const auto& value : values)
        text += fmt::format("{}{}", text.empty() ? "" : ",", textOf(value));
    return text;
}

} // namespace

std::vector<std::string_view> separated(std::string_view text, char separator)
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

std::int64_t parseWholeNumber(std::string_view text, std::int64_t least, std::int64_t most)
{
    const std::optional<std::int64_t> number = wholeNumber(text);
    if (!number || *number < least || *number > most)
        refuse(text, fmt::format("a whole number from {} to {}", least, most));
    return *number;
}

Bytes parseBytes(std::string_view text)
{
    return Bytes(parseWholeNumber(text, 1, maxPieceBytes.value));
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

OperatorRange parseOperatorRange(std::string_view text)
{
    const std::size_t colon = text.find(':');
    OperatorRange range{0, SourceId::none};
    if (colon == std::string_view::npos || !parsePosition(text.substr(0, colon), range.first)
        || !parsePosition(text.substr(colon + 1), range.last) || range.first > range.last)
        throw Error(ErrorKind::BadSetting, "--ops", fmt::format("'{}' is not a range FIRST:LAST, such as 0:99", text));
    return range;
}

DType parseFloatType(std::string_view text)
{
    if (text == "bf16" || text == "bfloat16")
        return DType::BFloat16;
    if (text == "f16" || text == "fp16" || text == "float16")
        return DType::Float16;
    if (text == "f32" || text == "fp32" || text == "float32")
        return DType::Float32;
    throw Error(ErrorKind::BadSetting, "--dtype", fmt::format("'{}' is not one of bf16, f16 and f32", text));
}

AutoCast parseAutoCast(std::string_view text)
{
    if (const std::optional<AutoCast> mode = autoCastNamed(text))
        return *mode;
    throw Error(ErrorKind::BadSetting, "--auto-cast", fmt::format("'{}' is not one of none, matmult and all", text));
}

std::string loadingTextOf(const LoadOptions& load)
{
    std::vector<std::string> flags;
    flags.reserve(load.dimensions.size());
    for (const auto& [name, size] : load.dimensions)
        flags.push_back(fmt::format("--dim {}={}", name, size));
    if (load.floatType)
        flags.push_back(fmt::format("--dtype {}", nameOf(*load.floatType)));
    if (load.autoCast != AutoCast::None)
        flags.push_back(fmt::format("--auto-cast {}", nameOf(load.autoCast)));
    if (load.operators) {
        const auto [first, last] = *load.operators;
        flags.push_back(fmt::format("--ops {}:{}", first, last < SourceId::none ? std::to_string(last) : ""));
    }
    if (!load.function.empty())
        flags.push_back("--function " + load.function);
    if (!load.part.empty())
        flags.push_back("--part " + load.part);
    return fmt::to_string(fmt::join(flags, " "));
}

std::vector<SettingText> textsOf(const SweepSettings& settings)
{
    const auto& [load, target, schedule, limits, grid, objective] = settings;
    const auto bindingText = [](const auto& binding) { return fmt::format("{}={}", binding.first, binding.second); };
    return {{"--levels", listText(grid.levels, [](Bytes level) { return level.value; })},
            {"--thresholds", listText(grid.thresholds, [](Threshold threshold) { return threshold.factor(); })},
            {"--budget", std::to_string(limits.budget.value)},
            {"--skip", listText(std::set(limits.skip.begin(), limits.skip.end()), std::identity())},
            {"--objective", std::string(objectiveNames[objective])},
            {"--schedule", std::to_string(schedule)},
            {"--dim", listText(load.dimensions, bindingText)},
            {"--dtype", std::string(load.floatType ? nameOf(*load.floatType) : "")},
            {"--auto-cast", std::string(load.autoCast == AutoCast::None ? "" : nameOf(load.autoCast))},
            {"--ops", load.operators ? fmt::format("{}:{}", load.operators->first, load.operators->last) : ""},
            {"--function", load.function},
            {"--parts", load.parting == Parting::Always && load.part.empty() ? "yes" : ""},
            {"--part", load.part}};
}

} // namespace pga
