#include "core/explore/record/members.h"

namespace pga {

void writeKnobMembers(JsonWriter& json, Knobs knobs)
{
    json.member("level", knobs.level).member("threshold", knobs.threshold.factor());
}

void writeSettingsMember(JsonWriter& json, const SweepSettings& settings)
{
    const auto& [load, target, schedule, limits, grid, objective] = settings;
    const auto unlessEmpty = [](const std::string& text) { return text.empty() ? std::nullopt : std::optional(text); };
    json.key("settings")
        .beginObject()
        .member("target", unlessEmpty(target))
        .member("levels", grid.levels)
        .key("thresholds")
        .beginArray();
    for (const Threshold threshold : grid.thresholds)
        json.value(threshold.factor());
    json.endArray().member("budget", limits.budget).member("skip", limits.skip);
    json.member("objective", objectiveNames[objective]).member("schedule", schedule).key("dim").beginObject();
    for (const auto& [name, size] : load.dimensions)
        json.member(name, size);
    json.endObject().member("dtype", load.floatType ? std::optional(nameOf(*load.floatType)) : std::nullopt);
    json.member("auto_cast", nameOf(load.autoCast));
    json.member(
        "ops", load.operators ? std::optional(std::vector{load.operators->first, load.operators->last}) : std::nullopt);
    json.member("function", unlessEmpty(load.function)).member("parts", load.parting == Parting::Always);
    json.member("part", unlessEmpty(load.part)).endObject();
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

void writeSensitivityMembers(JsonWriter& json, const Sensitivity& sensitivity, const Grid& grid)
{
    json.member("schedules", sensitivity.schedules).member("wins_over_stock", sensitivity.winsOverStock);
    json.key("cells").beginArray();
    for (const CellId id : grid.cells()) {
        const Knobs knobs = grid.knobsOf(id);
        const Spread& spread = sensitivity.cells[id];
        writeKnobMembers(json.beginObject(), knobs);
        json.member("min_cycles", spread.least).member("median_cycles", spread.median);
        json.member("max_cycles", spread.most).member("wins", spread.wins).endObject();
    }
    json.endArray();
}

} // namespace pga
