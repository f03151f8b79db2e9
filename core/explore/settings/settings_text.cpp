#include "core/explore/settings/settings_text.h"

#include "core/explore/settings/setting_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pga {
namespace {

/// The flags of both kinds, of which two are empty.
std::vector<SettingText> textsOfGrid(const Grid& grid)
{
    const auto textOf = [&](const Axis& axis, bool ofKnobs) {
        if (axis.name.empty() || grid.isOfKnobs() != ofKnobs)
            return std::string();
        return fmt::format("{}{}", ofKnobs ? "" : axis.name + '=', fmt::join(axis.values, ","));
    };
    return {{"--levels", textOf(grid.rows, true)},
            {"--thresholds", textOf(grid.columns, true)},
            {"--rows", textOf(grid.rows, false)},
            {"--columns", textOf(grid.columns, false)}};
}

bool goesByParts(const LoadOptions& load)
{
    return load.parting == Parting::Always && load.part.empty();
}

/// Of the settings from stage `first` to `last`. Three have a form of their own, and the target is named apart.
void addFlags(std::vector<std::string>& flags, const SweepSettings& settings, Stage first, Stage last)
{
    for (const auto& [name, value] : assignmentsOf(settings)) {
        const Setting setting = settingNamed(name, settings.load);
        if (setting.stage < first || setting.stage > last || name == "target" || name == "parts")
            continue;
        for (const std::string& each : name == "skip" ? settings.limits.skip : std::vector{value})
            flags.push_back(setting.flagFor(each));
    }
}

} // namespace

Point bindingsOf(const LoadOptions& load)
{
    Point bindings;
    for (const auto& [name, size] : load.dimensions)
        bindings.push_back({name, std::to_string(size)});
    for (const auto& [name, formula] : load.followers)
        bindings.push_back({name, formula});
    return bindings;
}

Point assignmentsOf(const SweepSettings& settings)
{
    Point assignments = bindingsOf(settings.load);
    for (Assignment& binding : assignments)
        binding.name = dimensionSetting(binding.name).name;
    for (const auto& [name, value] : settings.load.arguments)
        assignments.push_back({parameterSetting(name).name, value});
    const SweepSettings defaults{.grid = {}};
    for (const Setting& setting : settingTable()) {
        if (std::string value = setting.textIn(settings); value != setting.textIn(defaults))
            assignments.push_back({setting.name, std::move(value)});
    }
    return assignments;
}

std::string keyOf(const SweepSettings& settings, Stage stage)
{
    const LoadOptions& load = settings.load;
    std::string key =
        fmt::format("{} {} {}", load.maxInstructions, load.maxNodes, stage > Stage::Read ? load.mostSweptWhole : 0);
    const auto add = [&](std::string_view name, std::string_view value) {
        key += fmt::format("\n{} {} {}={}", name.size(), value.size(), name, value);
    };
    for (const auto& [name, value] : bindingsOf(load))
        add("dim." + name, value);
    for (const auto& [name, value] : load.arguments)
        add("arg." + name, value);
    for (const Setting& setting : settingTable()) {
        if (setting.stage > stage || setting.name == "target")
            continue;
        if (const std::string value = setting.textIn(settings); !value.empty())
            add(setting.name, value);
    }
    return key;
}

std::string loadingTextOf(const LoadOptions& load)
{
    std::vector<std::string> flags;
    addFlags(flags, {.load = load, .grid = {}}, Stage::Read, Stage::Lower);
    return fmt::to_string(fmt::join(flags, " "));
}

std::string flagsOf(const SweepSettings& settings)
{
    std::vector<std::string> flags;
    addFlags(flags, settings, Stage::Read, Stage::Lower);
    if (goesByParts(settings.load))
        flags.emplace_back("--parts");
    const std::vector<SettingText> texts = textsOfGrid(settings.grid);
    const std::vector<SettingText> standard = textsOfGrid(Grid::standard());
    for (std::size_t index = 0; index < texts.size(); ++index) {
        if (!texts[index].value.empty() && texts[index].value != standard[index].value)
            flags.push_back(texts[index].option + ' ' + texts[index].value);
    }
    addFlags(flags, settings, Stage::Split, Stage::Rank);
    return fmt::to_string(fmt::join(flags, " "));
}

std::string settingsPhrase(const SweepSettings& settings)
{
    const std::string flags = flagsOf(settings);
    std::string target = settings.target.empty() ? "each module's own target" : settings.target;
    if (settings.grid.axisNamed("target") != nullptr)
        target = "several targets";
    return fmt::format("on {}{}{}", target, flags.empty() ? "" : ", with ", flags);
}

std::vector<SettingText> textsOf(const SweepSettings& settings)
{
    std::vector<SettingText> texts = textsOfGrid(settings.grid);
    std::string bindings;
    for (const auto& [name, value] : bindingsOf(settings.load))
        bindings += fmt::format("{}{}={}", bindings.empty() ? "" : ",", name, value);
    texts.push_back({"--dim", bindings});
    std::string arguments;
    for (const auto& [name, value] : settings.load.arguments)
        arguments += fmt::format("{}{}={}", arguments.empty() ? "" : " ", name, value);
    texts.push_back({"--arg", arguments});
    texts.push_back({"--parts", goesByParts(settings.load) ? "yes" : ""});
    for (const Setting& setting : settingTable()) {
        if (setting.name != "target" && setting.name != "parts")
            texts.push_back({(setting.valueName.empty() ? "--set " : "--") + setting.name, setting.textIn(settings)});
    }
    return texts;
}

std::string gridText(const Grid& grid)
{
    std::vector<std::string> flags;
    for (const auto& [option, value] : textsOfGrid(grid)) {
        if (!value.empty())
            flags.push_back(fmt::format("{} {}", option, value));
    }
    return fmt::to_string(fmt::join(flags, " "));
}

} // namespace pga
