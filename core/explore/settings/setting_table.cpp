#include "core/explore/settings/setting_table.h"

#include "core/base/support/ascii.h"
#include "core/base/support/error.h"
#include "core/explore/load/dimensions.h"
#include "core/explore/load/kernel_call.h"
#include "core/explore/settings/values.h"
#include "core/readers/import/size_formula.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pga {
namespace {

using Settings = SweepSettings;
using Text = std::string_view;
using enum SettingKind;

constexpr std::string_view dimensionPrefix = "dim.";
constexpr std::string_view parameterPrefix = "arg.";
constexpr auto partingNames = enumNames<Parting>("no", "auto", "yes");
enum class Dge : std::uint8_t { On, Off };
constexpr auto dgeNames = enumNames<Dge>("on", "off");

bool isNone(Text text)
{
    return text.empty() || lowerCase(text) == "none";
}

template <typename Enum, std::size_t Count>
Enum parseName(Text text, const EnumNames<Enum, Count>& names)
{
    const std::optional<Enum> value = names.find(lowerCase(text));
    if (!value)
        refuseValue(text, fmt::format("one of {}", fmt::join(names.names, ", ")));
    return *value;
}

/// Whether it names other sizes, and so is no plain number.
bool isFormula(Text text)
{
    return !symbolsIn(text).empty() && valueOfSizeFormula(text, [](Text symbol) { return 2 + std::ssize(symbol); });
}

/// "5ms", or "800us" for what is less than one.
std::string latencyText(Cycles latency)
{
    return latency.value >= Amount::one ? Amount{latency.value}.text() + "ms"
                                        : Amount{latency.value * 1000}.text() + "us";
}

/// In the order in which reports name them.
std::vector<Setting> ownSettings()
{
    return {
        {.name = "target",
         .kind = Scenario,
         .stage = Stage::Lower,
         .valueName = "NAME|FILE",
         .help = "trn1, trn2, trn3 or a target file (default: the module's arch, or trn1)",
         .usualValues = fmt::to_string(fmt::join(builtinTargetNames(), ",")),
         .set = [](Settings& to, Text text) { to.target = text; },
         .textIn = [](const Settings& in) { return in.target; }},
        {.name = "dtype",
         .kind = Choice,
         .stage = Stage::Lower,
         .valueName = "TYPE",
         .help = "Give all of a graph's float32 values this type, inputs and outputs too: bf16 or f16",
         .usualValues = "none,bf16,f16",
         .needsGraph = true,
         .set =
             [](Settings& to, Text text) {
                 to.load.floatType = isNone(text) ? std::nullopt : std::optional(parseFloatType(text));
             },
         .textIn =
             [](const Settings& in) { return std::string(in.load.floatType ? nameOf(*in.load.floatType) : "none"); }},
        {.name = "auto-cast",
         .kind = Choice,
         .stage = Stage::Lower,
         .valueName = "MODE",
         .help = "Run float32 operators in bf16, as the compiler does: none (default), matmult or all",
         .usualValues = "none,matmult,all",
         .needsGraph = true,
         .set = [](Settings& to, Text text) { to.load.autoCast = parseAutoCast(text); },
         .textIn = [](const Settings& in) { return std::string(nameOf(in.load.autoCast)); }},
        {.name = "weights",
         .kind = Choice,
         .stage = Stage::Lower,
         .valueName = "TYPE",
         .help = "Store the weights of matmuls in this type, and widen them on chip: none (default), fp8, int8 or int4",
         .usualValues = "none,fp8,int8,int4",
         .needsGraph = true,
         .set = [](Settings& to, Text text) { to.load.weights = parseName(text, weightTypeNames); },
         .textIn = [](const Settings& in) { return std::string(weightTypeNames[in.load.weights]); }},
        {.name = "items",
         .stage = Stage::Lower,
         .help = "How many items one run does, for the throughput: a number, or a formula such as batch*seq (default: "
                 "the batch)",
         .needsGraph = true,
         .set =
             [](Settings& to, Text text) {
                 to.load.items = text.empty() || isFormula(text) ? std::string(text)
                                                                 : std::to_string(parseWholeNumber(text, 1, maxItems));
             },
         .textIn = [](const Settings& in) { return in.load.items; }},
        {.name = "ops",
         .valueName = "FIRST:LAST",
         .help = "Take only this range of a graph's operators",
         .needsGraph = true,
         .set =
             [](Settings& to, Text text) {
                 to.load.operators = text.empty() ? std::nullopt : std::optional(parseOperatorRange(text));
             },
         .textIn =
             [](const Settings& in) {
                 const auto [first, last] = in.load.operators.value_or(OperatorRange());
                 return in.load.operators
                     ? fmt::format("{}:{}", first, last < SourceId::none ? std::to_string(last) : "")
                     : "";
             }},
        {.name = "function",
         .valueName = "NAME",
         .help = "The kernel, or the BIR or StableHLO function, to read where there are several",
         .set = [](Settings& to, Text text) { to.load.function = text; },
         .textIn = [](const Settings& in) { return in.load.function; }},
        {.name = "launch-grid",
         .stage = Stage::Lower,
         .valueName = "SIZES",
         .help = "Launch a kernel on this grid, as kernel[4,2] does. One core runs all its programs",
         .needsKernel = true,
         .set = [](Settings& to, Text text) { to.load.launchGrid = text; },
         .textIn = [](const Settings& in) { return in.load.launchGrid; }},
        {.name = "dge",
         .kind = Choice,
         .stage = Stage::Lower,
         .valueName = "on|off",
         .help = "Whether a kernel's DMA descriptors are made at run time: on (default), or off as with --disable-dge",
         .usualValues = "on,off",
         .needsKernel = true,
         .set = [](Settings& to, Text text) { to.load.disablesDge = parseName(text, dgeNames) == Dge::Off; },
         .textIn = [](const Settings& in) { return std::string(dgeNames[in.load.disablesDge ? Dge::Off : Dge::On]); }},
        {.name = "part",
         .stage = Stage::Lower,
         .valueName = "NAME",
         .help = "Take only this one of a graph's parts, which a sweep lists",
         .needsGraph = true,
         .set = [](Settings& to, Text text) { to.load.part = text; },
         .textIn = [](const Settings& in) { return in.load.part; }},
        {.name = "parts",
         .stage = Stage::Lower,
         .help = "Whether to take a graph by parts: yes (--parts), no (--whole) or auto",
         .set = [](Settings& to, Text text) { to.load.parting = parseName(text, partingNames); },
         .textIn = [](const Settings& in) { return std::string(partingNames[in.load.parting]); }},
        {.name = "level",
         .kind = Choice,
         .stage = Stage::Plan,
         .valueName = "BYTES",
         .help = "Pieces grow until they have this many bytes per partition (default: sweep it)",
         .usualValues = "2560:20480:2560",
         .unit = "bytes per partition",
         .isNumeric = true,
         .set = [](Settings& to, Text text) { to.level = parseBytes(text); },
         .textIn = [](const Settings& in) { return in.level ? std::to_string(in.level->value) : ""; }},
        {.name = "threshold",
         .kind = Choice,
         .stage = Stage::Plan,
         .valueName = "FACTOR",
         .help = "The most that a split may multiply a tensor's written elements (default: sweep it)",
         .usualValues = "1.05:2.8:0.25",
         .unit = "duplication factor",
         .isNumeric = true,
         .set = [](Settings& to, Text text) { to.threshold = parseThreshold(text); },
         .textIn = [](const Settings& in) { return in.threshold ? fmt::to_string(in.threshold->factor()) : ""; }},
        {.name = "budget",
         .kind = Choice,
         .stage = Stage::Split,
         .valueName = "BYTES",
         .help = "The largest piece, per partition (default: 50000)",
         .usualValues = "6250,12500,25000,50000,100000",
         .unit = "bytes per partition",
         .isNumeric = true,
         .set = [](Settings& to, Text text) { to.limits.budget = parseBytes(text); },
         .textIn = [](const Settings& in) { return std::to_string(in.limits.budget.value); }},
        {.name = "objective",
         .stage = Stage::Rank,
         .valueName = "WHAT",
         .help = "What the winner is best at: cycles (default), memeff, spill, latency or throughput",
         .set = [](Settings& to, Text text) { to.goal.objective = parseObjective(text); },
         .textIn = [](const Settings& in) { return std::string(objectiveNames[in.goal.objective]); }},
        {.name = "max-latency",
         .stage = Stage::Rank,
         .valueName = "TIME",
         .help = "Pick the best throughput among the cells that take at most this long, such as 5ms",
         .set = [](Settings& to,
                   Text text) { to.goal.maxLatency = isNone(text) ? std::nullopt : std::optional(parseLatency(text)); },
         .textIn = [](const Settings& in) { return in.goal.maxLatency ? latencyText(*in.goal.maxLatency) : ""; }},
        {.name = "schedule",
         .kind = Scenario,
         .stage = Stage::Schedule,
         .valueName = "N",
         .help = "Seed a variation of order, SBUF capacity and DMA latency (default: 0, none)",
         .usualValues = "0:7:1",
         .isNumeric = true,
         .set = [](Settings& to,
                   Text text) { to.schedule = static_cast<std::uint64_t>(parseWholeNumber(text, 0, maxScheduleSeed)); },
         .textIn = [](const Settings& in) { return std::to_string(in.schedule); }},
        {.name = "skip",
         .stage = Stage::Split,
         .valueName = "NAME",
         .help = "Leave this tensor whole; repeatable",
         .set = [](Settings& to, Text text) { to.limits.skip.emplace_back(text); },
         .textIn =
             [](const Settings& in) {
                 return fmt::to_string(fmt::join(std::set(in.limits.skip.begin(), in.limits.skip.end()), ","));
             }},
    };
}

/// From an eighth to four times, as far as every built-in target allows. A small count has fewer distinct values.
std::string usualValuesOf(const Constant& constant, const std::vector<Target>& targets)
{
    constexpr std::int64_t fewValues = 4;
    if (constant.most - constant.least < fewValues)
        return fmt::format("{},{}", constant.least, constant.most);
    std::vector<std::string> values;
    std::set<double> seen{constant.access.read(targets.front())};
    for (const std::int64_t eighths : {1, 2, 4, 6, 8, 12, 16, 32}) {
        const Amount amount{Amount::one * eighths / 8, true};
        const auto valueOn = [&](const Target& target) { return amount.value() * constant.access.read(target); };
        const auto isInRange = [&](const Target& target) {
            return valueOn(target) >= static_cast<double>(constant.least)
                && valueOn(target) <= static_cast<double>(constant.most);
        };
        if (eighths == 8
            || (std::ranges::all_of(targets, isInRange) && seen.insert(std::round(valueOn(targets.front()))).second))
            values.push_back(amount.text());
    }
    return fmt::to_string(fmt::join(values, ","));
}

Setting settingOfConstant(const Constant& constant, const std::vector<Target>& targets)
{
    const std::string key(constant.key);
    return {
        .name = key,
        .kind = Scenario,
        .stage = Stage::Lower,
        .help =
            constant.isInFiles() ? "A constant of the target" : "It scales the constants of the target that give it",
        .usualValues = usualValuesOf(constant, targets),
        .unit = unitOfConstant(key),
        .isNumeric = true,
        .set =
            [key, isWhole = constant.access.isWhole](Settings& to, Text text) {
                const Amount amount = parseAmount(text);
                if (isWhole && !amount.isRelative && amount.millionths % Amount::one != 0)
                    refuseValue(text, "a whole number, or a multiple of the target's own such as 0.5x");
                to.constants[key] = amount;
            },
        .textIn = [key](const Settings& in) { return in.constants.contains(key) ? in.constants.at(key).text() : ""; }};
}

std::string plainNameOf(Text name)
{
    std::string plain = lowerCase(name);
    std::ranges::replace_if(plain, [](char c) { return c == ' ' || c == '-'; }, '_');
    if (plain == "bandwidth")
        return "hbm_bandwidth";
    return plain == "sbuf" ? "sbuf_usable" : plain;
}

const Setting* tableRowNamed(Text name)
{
    const std::span<const Setting> table = settingTable();
    auto found = std::ranges::find(table, name, &Setting::name);
    if (found == table.end())
        found = std::ranges::find(table, plainNameOf(name), [](const Setting& row) { return plainNameOf(row.name); });
    return found == table.end() ? nullptr : &*found;
}

} // namespace

std::string Setting::flagFor(std::string_view value) const
{
    if (!dimension.empty())
        return fmt::format("--dim {}={}", dimension, value);
    if (!parameter.empty())
        return fmt::format("--arg {}={}", parameter, value);
    return valueName.empty() ? fmt::format("--set {}={}", name, value) : fmt::format("--{} {}", name, value);
}

std::span<const Setting> settingTable()
{
    static const std::vector<Setting> table = [] {
        std::vector<Setting> rows = ownSettings();
        std::vector<Target> targets;
        for (const std::string& name : builtinTargetNames())
            targets.push_back(loadTarget(name));
        for (const Constant& constant : targetConstants())
            rows.push_back(settingOfConstant(constant, targets));
        return rows;
    }();
    return table;
}

Setting settingNamed(std::string_view name, const LoadOptions& load)
{
    if (const Setting* row = tableRowNamed(name))
        return *row;
    const auto isMarked = [&](Text prefix) { return name.starts_with(prefix) && name.size() > prefix.size(); };
    if (isMarked(parameterPrefix))
        return parameterSetting(std::string(name.substr(parameterPrefix.size())));
    const std::string own(name.substr(isMarked(dimensionPrefix) ? dimensionPrefix.size() : 0));
    return load.isKernel && !isInShapes(load, own) ? parameterSetting(own) : dimensionSetting(own);
}

LoadOptions namingOf(const Axis& axis)
{
    return {.isKernel = axis.kind == Choice};
}

Setting settingOf(const Axis& axis)
{
    Setting setting = settingNamed(axis.name, namingOf(axis));
    if (!setting.parameter.empty())
        setting.isNumeric = std::ranges::all_of(axis.values, isCount);
    return setting;
}

Setting parameterSetting(const std::string& parameter)
{
    return {.name = tableRowNamed(parameter) != nullptr ? std::string(parameterPrefix) + parameter : parameter,
            .kind = Choice,
            .stage = Stage::Lower,
            .help = "An argument or a constant of the kernel",
            .usualValues = "1,2,4,8",
            .parameter = parameter,
            .set =
                [parameter](Settings& to, Text text) {
                    if (trimmed(text).empty())
                        refuseValue(text, "a value");
                    to.load.arguments[parameter] = trimmed(text);
                },
            .textIn =
                [parameter](const Settings& in) {
                    return in.load.arguments.contains(parameter) ? in.load.arguments.at(parameter) : "";
                }};
}

Setting dimensionSetting(const std::string& dimension)
{
    const bool needsMark = tableRowNamed(dimension) != nullptr || dimension.starts_with(dimensionPrefix)
        || dimension.starts_with(parameterPrefix);
    return {.name = needsMark ? std::string(dimensionPrefix) + dimension : dimension,
            .kind = Scenario,
            .help = "A dimension of the model",
            .usualValues = isBatchName(dimension) ? "1:32:*2" : "16:512:*2",
            .isNumeric = true,
            .dimension = dimension,
            .set =
                [dimension](Settings& to, Text text) {
                    if (isFormula(text)) {
                        to.load.followers[dimension] = text;
                        to.load.dimensions.erase(dimension);
                    } else {
                        const std::int64_t size = parseDimension(text);
                        to.load.dimensions[dimension] = size;
                        to.load.followers.erase(dimension);
                    }
                },
            .textIn =
                [dimension](const Settings& in) {
                    if (in.load.dimensions.contains(dimension))
                        return std::to_string(in.load.dimensions.at(dimension));
                    return in.load.followers.contains(dimension) ? in.load.followers.at(dimension) : "";
                }};
}

Assignment parseAssignment(std::string_view text, std::string_view form)
{
    // A dimension's name may hold anything, as in "cache+seq" or "max(a,b)", and so may a path or a tensor's name.
    const std::size_t first = text.find('=');
    const std::size_t equals = tableRowNamed(trimmed(text.substr(0, first))) != nullptr ? first : text.rfind('=');
    if (equals == Text::npos || trimmed(text.substr(0, equals)).empty())
        refuseValue(text, form);
    return {std::string(trimmed(text.substr(0, equals))), std::string(trimmed(text.substr(equals + 1)))};
}

void assign(SweepSettings& settings, const Assignment& assignment)
{
    const Setting setting = settingNamed(assignment.name, settings.load);
    try {
        setting.set(settings, assignment.value);
    } catch (const Error& error) {
        throw Error(error.kind(), setting.name, error.cause());
    }
    settings.load.insistsOnDimensions = settings.load.insistsOnDimensions || !setting.dimension.empty();
}

void bindDimensions(SweepSettings& settings, std::string_view text)
{
    std::vector<Text> items = separated(text, ',');
    if (std::ranges::any_of(items, [](Text item) { return item.find('=') == Text::npos; }))
        items = {trimmed(text)};
    for (const Text item : items) {
        const auto [name, value] = parseAssignment(item, "NAME=N");
        dimensionSetting(name).set(settings, value);
    }
}

void bindArgument(SweepSettings& settings, std::string_view text)
{
    const std::size_t equals = text.find('=');
    const std::string name(trimmed(text.substr(0, equals)));
    if (equals == Text::npos || name.empty())
        refuseValue(text, "NAME=VALUE, such as x=bf16[512,1024] or TILES=4");
    settings.load.isKernel = true;
    parameterSetting(name).set(settings, text.substr(equals + 1));
}

} // namespace pga
