#include "core/explore/record/members.h"

#include "core/base/support/error.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/settings/values.h"

#include <algorithm>

namespace pga {
namespace {

/// The others are under "set", by their names.
constexpr auto settingsWithOwnKeys = std::to_array<std::string_view>(
    {"target", "budget", "skip", "objective", "schedule", "dtype", "auto-cast", "ops", "function", "parts", "part"});

bool isAmount(const std::string& text)
{
    try {
        return parseAmount(text).text() == text;
    } catch (const Error&) {
        return false;
    }
}

void writeValues(JsonWriter& json, const std::string& name, const std::vector<std::string>& values)
{
    json.beginArray();
    for (const std::string& value : values)
        writeSettingValue(json, {name, value});
    json.endArray();
}

void writeAssignments(JsonWriter& json, const Point& assignments)
{
    json.beginObject();
    for (const Assignment& assignment : assignments)
        writeSettingValue(json.key(assignment.name), assignment);
    json.endObject();
}

} // namespace

void writeSettingValue(JsonWriter& json, const Assignment& assignment)
{
    const auto& [name, value] = assignment;
    // A kernel's parameter may be any text. It is a number only if it would be read back as it was written.
    const bool isNumber = value.find_first_not_of("0123456789.") == std::string::npos && isAmount(value)
        && (settingNamed(name).isNumeric || name.starts_with("arg."));
    if (!isNumber)
        json.value(value);
    else if (const Amount amount = parseAmount(value); name == "threshold" || amount.millionths % Amount::one != 0)
        json.value(amount.value());
    else
        json.value(amount.millionths / Amount::one);
}

void writePointMember(JsonWriter& json, const Point& point)
{
    writeAssignments(json.key("settings"), point);
}

void writeAxesMember(JsonWriter& json, const Grid& grid)
{
    json.key("axes").beginArray();
    for (const Axis* axis : grid.axes()) {
        writeValues(json.beginObject().member("name", axis->name).key("values"), axis->name, axis->values);
        json.endObject();
    }
    json.endArray();
}

void writeKnobMembers(JsonWriter& json, Knobs knobs)
{
    if (knobs.areSet())
        json.member("level", knobs.level).member("threshold", knobs.threshold.factor());
    else
        json.key("level").null().key("threshold").null();
}

void writeSettingsMember(JsonWriter& json, const SweepSettings& settings)
{
    const LoadOptions& load = settings.load;
    const auto unlessEmpty = [](const std::string& text) { return text.empty() ? std::nullopt : std::optional(text); };
    json.key("settings").beginObject().member("target", unlessEmpty(settings.target));
    for (const auto& [knob, value] : pointOf(settings.knobs().areSet() ? settings.knobs() : stockKnobs)) {
        const Axis* axis = settings.grid.axisNamed(knob);
        writeValues(json.key(knob + 's'), knob, axis ? axis->values : std::vector{value});
    }
    json.member("budget", settings.limits.budget).member("skip", settings.limits.skip);
    json.member("objective", objectiveNames[settings.goal.objective]).member("schedule", settings.schedule);
    json.member("dim", load.dimensions);
    json.member("dtype", load.floatType ? std::optional(nameOf(*load.floatType)) : std::nullopt);
    json.member("auto_cast", nameOf(load.autoCast));
    json.member(
        "ops", load.operators ? std::optional(std::vector{load.operators->first, load.operators->last}) : std::nullopt);
    json.member("function", unlessEmpty(load.function)).member("parts", load.parting == Parting::Always);
    json.member("part", unlessEmpty(load.part));
    if (load.isKernel)
        json.member("arg", load.arguments);

    Point others = assignmentsOf(settings);
    std::erase_if(others, [&](const Assignment& other) {
        const Setting setting = settingNamed(other.name, load);
        return std::ranges::count(settingsWithOwnKeys, other.name) > 0 || load.dimensions.contains(setting.dimension)
            || load.arguments.contains(setting.parameter + setting.dimension);
    });
    if (!others.empty())
        writeAssignments(json.key("set"), others);
    if (!settings.grid.isOfKnobs())
        writeAxesMember(json, settings.grid);
    json.endObject();
}

void writePremiseMembers(JsonWriter& json, const Premises& premises)
{
    writeSettingsMember(json, premises.settings);
    json.member("warnings", premises.warnings);
}

void writeApproximatedOperators(JsonWriter& json, const ModuleStats& stats)
{
    json.beginArray();
    for (const auto& [name, type] : stats.approximated)
        json.beginObject().member("name", name).member("type", type).endObject();
    json.endArray();
}

void writeOutlineMembers(JsonWriter& json, const PartOutline& part)
{
    json.member("name", part.name).member("repeats", part.repeats);
    json.member("instructions", part.instructions).member("sliced", part.isSlice);
}

void writeSensitivityMembers(JsonWriter& json, const Sensitivity& sensitivity, const SweepResult& result)
{
    json.member("schedules", sensitivity.schedules).member("wins_over_stock", sensitivity.winsOverStock);
    json.key("cells").beginArray();
    for (const CellId id : result.grid.cells()) {
        const Spread& spread = sensitivity.cells[id];
        writeKnobMembers(json.beginObject(), result.cells[id]->knobs);
        if (!result.grid.isOfKnobs())
            writePointMember(json, result.grid.pointOf(id));
        json.member("min_cycles", spread.least).member("median_cycles", spread.median);
        json.member("max_cycles", spread.most).member("wins", spread.wins).endObject();
    }
    json.endArray();
}

} // namespace pga
