#pragma once

#include "core/explore/settings/settings.h"

namespace pga {

/// Each dimension under the model's own name, with its size or its formula.
Point bindingsOf(const LoadOptions& load);

/// The dimensions, a kernel's arguments, and then each setting whose value is not its default. The grid is no part of
/// them.
Point assignmentsOf(const SweepSettings& settings);

/// Equal for settings that give the same up to this stage, but for the target, whose file may hold anything.
std::string keyOf(const SweepSettings& settings, Stage stage);

/// Those that are set, as flags: "--dim batch=8 --dtype bfloat16". Empty if the file is taken as it is.
std::string loadingTextOf(const LoadOptions& load);
/// The same for every setting but the target that does not have its default, the grid too.
std::string flagsOf(const SweepSettings& settings);
/// "on trn1, with --budget 3000".
std::string settingsPhrase(const SweepSettings& settings);

struct SettingText {
    std::string option; ///< "--levels", or "--set hbm_bandwidth"
    std::string value; ///< Empty if it has none.
};

/// Each setting but the target, always in the same order. Equal texts mean equal settings.
std::vector<SettingText> textsOf(const SweepSettings& settings);

/// "--levels 2560,5120 --thresholds 1.05" or "--rows batch=1,8 --columns target=trn1,trn2".
std::string gridText(const Grid& grid);

} // namespace pga
