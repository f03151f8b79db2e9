#pragma once

#include "core/explore/settings/settings.h"

#include <functional>
#include <span>

namespace pga {

/// Anything with a name that can change a score or a winner. Flags, axes, variants, records, the evaluator's caches
/// and the window's boxes all go by the table of these.
struct Setting {
    std::string name;
    SettingKind kind = SettingKind::Fixed;
    Stage stage = Stage::Read; ///< The first that it changes. The results of earlier ones are shared.
    /// What its flag, --NAME, takes: "BYTES". Empty if only --set spells it.
    std::string valueName{};
    std::string help{};
    std::string usualValues{}; ///< A list, for an axis.
    std::string unit{};
    bool isNumeric = false; ///< Then an axis ascends, takes ranges, and can be refined.
    bool needsGraph = false; ///< Tiles ignore it, with a warning.
    bool needsKernel = false; ///< Every other input does.
    std::string dimension{}; ///< The model's own name for it, if it is one.
    std::string parameter{}; ///< Likewise for a kernel's argument or constant.

    /// Throws Error (BadSetting).
    std::function<void(SweepSettings&, std::string_view)> set{};
    /// In the one spelling that `set` takes back. Empty if it is not set.
    std::function<std::string(const SweepSettings&)> textIn{};

    /// "--budget 3000" or "--set hbm_bandwidth=2x".
    std::string flagFor(std::string_view value) const;
    /// Its text under the default settings.
    std::string defaultText() const { return textIn({.grid = {}}); }
};

/// All but the dimensions and a kernel's parameters, whose names are the model's.
std::span<const Setting> settingTable();

/// Capitals, spaces and dashes do not matter. Any other name is taken for a dimension, or where `load` is of a kernel
/// and no shape has it, for a parameter. The model must then have it. "dim.NAME" and "arg.NAME" say which is meant.
Setting settingNamed(std::string_view name, const LoadOptions& load = {});
/// Options under which the axis's name means what it did when the axis was made: a parameter is a choice, and a
/// dimension is none.
LoadOptions namingOf(const Axis& axis);
Setting settingOf(const Axis& axis);
Setting dimensionSetting(const std::string& dimension);
Setting parameterSetting(const std::string& parameter);

/// Splits "NAME=VALUE" at its last equals sign, or for a setting of the table at its first. Throws Error (BadSetting).
Assignment parseAssignment(std::string_view text, std::string_view form = "NAME=VALUE");

/// `--set`. Throws Error (BadSetting), whose place is the setting's name.
void assign(SweepSettings& settings, const Assignment& assignment);
/// `--dim`: "batch=4", "total=past+seq", or several with commas between them. Throws Error (BadSetting).
void bindDimensions(SweepSettings& settings, std::string_view text);
/// `--arg`: "x=bf16[512,1024]" or "TILES=4". Throws Error (BadSetting).
void bindArgument(SweepSettings& settings, std::string_view text);

} // namespace pga
