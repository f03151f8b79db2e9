#include "core/explore/settings/settings.h"

#include "core/base/support/error.h"
#include "core/explore/load/dimensions.h"
#include "core/explore/load/kernel_call.h"
#include "core/explore/settings/axes.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/values.h"

#include <fmt/format.h>

namespace pga {
namespace {

void requireSetting(bool holds, const std::string& key, const std::string& wanted)
{
    if (!holds)
        throw Error(ErrorKind::BadSetting, key, "this should be " + wanted);
}

void validateAxis(const Axis& axis, const std::string& key, const LoadOptions& load)
{
    requireSetting(!axis.values.empty() && axis.values.size() <= maxValuesPerAxis, key,
                   fmt::format("1 to {} values, not {}", maxValuesPerAxis, axis.values.size()));
    Axis sound;
    try {
        sound = axisOf(axis.name, axis.values, load);
    } catch (const Error& error) {
        throw Error(error.kind(), key, error.cause());
    }
    requireSetting(sound.name == axis.name && sound.values == axis.values, key, "ascending, without repeats");
}

} // namespace

Knobs SweepSettings::knobs() const
{
    if (load.isKernel && !level && !threshold)
        return {};
    return {level.value_or(stockKnobs.level), threshold.value_or(stockKnobs.threshold)};
}

Knobs SweepSettings::stockKnobsOn(const Grid& swept) const
{
    const bool splits =
        knobs().areSet() || swept.axisNamed("level") != nullptr || swept.axisNamed("threshold") != nullptr;
    return splits ? stockKnobs : Knobs();
}

void validate(const SweepSettings& settings)
{
    const Grid& grid = settings.grid;
    for (const Axis* axis : grid.axes())
        validateAxis(*axis, grid.isOfKnobs() ? axis->name + 's' : "axes", settings.load);
    requireSetting(grid.rows.name != grid.columns.name, "axes", "two different settings");
    requireSetting(settings.limits.budget >= Bytes(1) && settings.limits.budget <= maxPieceBytes, "budget",
                   fmt::format("from 1 to {} bytes", maxPieceBytes.value));
    requireSetting(settings.schedule <= maxScheduleSeed, "schedule", fmt::format("at most {}", maxScheduleSeed));

    const LoadOptions& load = settings.load;
    for (const auto& [name, size] : load.dimensions)
        requireSetting(size >= 0 && size <= maxDimension, "dim." + name, fmt::format("from 0 to {}", maxDimension));
    requireSetting(!load.floatType || isHalfFloat(*load.floatType) || load.floatType == DType::Float32, "dtype",
                   "bfloat16, float16 or float32");
    requireSetting(!load.operators || load.operators->first <= load.operators->last, "ops", "an ascending range");
}

SweepSettings withGridNarrowed(SweepSettings settings)
{
    for (Axis* axis : {&settings.grid.rows, &settings.grid.columns}) {
        if (axis->name.empty() || axis->stage != Stage::Plan)
            continue;
        const Setting knob = settingNamed(axis->name);
        if (const std::string value = knob.textIn(settings); !value.empty())
            axis->values = {value};
    }
    return withoutKnobsOfAxes(std::move(settings));
}

SweepSettings withoutKnobsOfAxes(SweepSettings settings)
{
    if (settings.grid.axisNamed("level") != nullptr)
        settings.level.reset();
    if (settings.grid.axisNamed("threshold") != nullptr)
        settings.threshold.reset();
    return settings;
}

SweepSettings settingsForKernel(SweepSettings settings, const nki::Kernel& kernel)
{
    LoadOptions& load = settings.load;
    load.isKernel = true;
    settleCall(load, kernel);
    for (Axis* axis : {&settings.grid.rows, &settings.grid.columns}) {
        if (axis->name.empty())
            continue;
        const Setting setting = settingNamed(axis->name, load);
        const nki::Parameter* parameter = kernel.functionNamed(load.function).parameterNamed(setting.parameter);
        if (axis->awaitsValues && parameter != nullptr)
            *axis = axisAround(parameter->name, valueOf(*parameter, load));
        *axis = axisOf(axis->name, axis->values, load);
        SweepSettings first = settings;
        setting.set(first, axis->values.front());
        settleCall(first.load, kernel);
        // The stock cell is the kernel as it is written, so it takes a value from the axis only if it has none.
        if (!setting.parameter.empty() && (parameter == nullptr || parameter->isRequired))
            load.arguments.try_emplace(setting.parameter, axis->values.front());
    }
    return settings;
}

SweepSettings withAxesBound(SweepSettings settings)
{
    for (const Axis* axis : settings.grid.axes()) {
        const Setting setting = settingNamed(axis->name, settings.load);
        if (setting.dimension.empty())
            continue;
        settings.load.insistsOnDimensions = true;
        if (!settings.load.dimensions.contains(setting.dimension))
            setting.set(settings, axis->values.front());
    }
    return settings;
}

SweepSettings settingsAt(SweepSettings settings, const Point& point)
{
    settings.grid = {};
    for (const auto& [name, value] : point)
        settingNamed(name, settings.load).set(settings, value);
    return settings;
}

} // namespace pga
