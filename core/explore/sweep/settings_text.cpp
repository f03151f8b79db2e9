#include "core/explore/sweep/settings_text.h"

#include "core/base/support/ascii.h"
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

/// "10,240" and "2,05" are each one number to many people. A comma is in doubt between at most `before` digits and just
/// `after`, or before a leading zero.
void refuseAmbiguousComma(std::string_view text, std::size_t before, std::size_t after, std::string_view joint)
{
    constexpr std::string_view numerals = "0123456789.";
    for (std::size_t comma = text.find(','); comma != std::string_view::npos; comma = text.find(',', comma + 1)) {
        const std::string_view left =
            text.substr(0, comma).substr(text.substr(0, comma).find_last_not_of(numerals) + 1);
        const std::string_view right = text.substr(comma + 1, text.substr(comma + 1).find_first_not_of(numerals));
        if (!wholeNumber(left) || !wholeNumber(right))
            continue;
        if ((right.size() > 1 && right.front() == '0') || (left.size() <= before && right.size() == after)) {
            throw Error(
                ErrorKind::BadSetting, {},
                fmt::format("'{0},{1}' is ambiguous: write {0}{2}{1} for one value, or '{0}, {1}' with a space for two",
                            left, right, joint));
        }
    }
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
        parts.push_back(trimmed(text.substr(begin, end - begin)));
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
    return Bytes(parseSize(text, 1, maxPieceBytes.value));
}

std::int64_t parseDimension(std::string_view text)
{
    return parseSize(text, 0, maxDimension);
}

std::map<std::string, std::int64_t> parseBindings(std::string_view text)
{
    // A name may hold anything, as in "cache+seq" or "max(a,b)".
    std::vector<std::string_view> items = separated(text, ',');
    if (std::ranges::any_of(items, [](std::string_view item) { return item.find('=') == std::string_view::npos; }))
        items = {trimmed(text)};
    std::map<std::string, std::int64_t> bindings;
    for (const std::string_view item : items) {
        const std::size_t equals = item.rfind('=');
        if (equals == std::string_view::npos || equals == 0)
            refuse(item, "NAME=N");
        bindings[std::string(trimmed(item.substr(0, equals)))] = parseDimension(trimmed(item.substr(equals + 1)));
    }
    return bindings;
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
        refuse(text, "at least 1, which is the duplication of a split that repeats nothing");
    return threshold;
}

std::vector<Bytes> parseLevels(std::string_view text)
{
    refuseAmbiguousComma(text, 2, 3, "");
    const auto parse = [](std::string_view part) { return parseBytes(part).value; };
    return parseList<Bytes>(text, parse, parse);
}

std::vector<Threshold> parseThresholds(std::string_view text)
{
    refuseAmbiguousComma(text, 1, 2, ".");
    return parseList<Threshold>(
        text, [](std::string_view part) { return parseThreshold(part).hundredths; }, hundredthsOf);
}

Objective parseObjective(std::string_view text)
{
    const std::optional<Objective> objective = objectiveNames.find(lowerCase(text));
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
    const std::string name = lowerCase(text);
    if (name == "bf16" || name == "bfloat16")
        return DType::BFloat16;
    if (name == "f16" || name == "fp16" || name == "float16")
        return DType::Float16;
    if (name == "f32" || name == "fp32" || name == "float32")
        return DType::Float32;
    throw Error(ErrorKind::BadSetting, "--dtype", fmt::format("'{}' is not one of bf16, f16 and f32", text));
}

AutoCast parseAutoCast(std::string_view text)
{
    if (const std::optional<AutoCast> mode = autoCastNamed(lowerCase(text)))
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

std::string flagsOf(const SweepSettings& settings)
{
    std::vector<std::string> flags;
    if (std::string loading = loadingTextOf(settings.load); !loading.empty())
        flags.push_back(std::move(loading));
    if (settings.load.parting == Parting::Always && settings.load.part.empty())
        flags.emplace_back("--parts");
    SweepSettings others = settings;
    others.load = {};
    others.limits.skip.clear();
    const std::vector<SettingText> texts = textsOf(others);
    const std::vector<SettingText> defaults = textsOf({});
    for (std::size_t index = 0; index < texts.size(); ++index) {
        if (texts[index].value != defaults[index].value)
            flags.push_back(fmt::format("{} {}", texts[index].option, texts[index].value));
    }
    for (const std::string& name : settings.limits.skip)
        flags.push_back("--skip " + name);
    return fmt::to_string(fmt::join(flags, " "));
}

std::string settingsPhrase(const SweepSettings& settings)
{
    const std::string flags = flagsOf(settings);
    return fmt::format("on {}{}{}", settings.target.empty() ? "each module's own target" : settings.target,
                       flags.empty() ? "" : ", with ", flags);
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
