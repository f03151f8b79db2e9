#pragma once

#include "app/cli/invocation.h"
#include "core/base/support/error.h"
#include "core/explore/inspect/inspection.h"

namespace pga::cli {

constexpr const char* baselineHelp = "Take the module as it is, instead of a cell";

/// The cell that the options choose, or the baseline. Nothing if the winner is wanted and there is none.
/// A kernel is taken as it is written, unless the command is about the splitter or the options are.
inline std::optional<ChosenCell> chosenCell(Invocation& invocation, const Subject& module, bool baseline,
                                            bool isOfSplitter = false)
{
    const SweepSettings& settings = invocation.settings;
    if (baseline && (settings.level || settings.threshold || !settings.grid.isOfKnobs()))
        throw Error(ErrorKind::BadSetting, "--baseline", "the baseline has no --level or --threshold, and no axes");
    const bool isAsWritten = !isOfSplitter && settings.grid == Grid::standard() && !module.settings.knobs().areSet();
    return baseline || isAsWritten ? ChosenCell{module, Baseline()} : invocation.chooseCell(module);
}

inline std::shared_ptr<const Inspection> inspectionOf(const Invocation& invocation, const ChosenCell& cell)
{
    return inspect(cell.study(), cell.splitting, {}, levelsOf(invocation.settings.grid));
}

/// Null if there is no such cell.
inline std::shared_ptr<const Inspection> chosenInspection(Invocation& invocation, bool baseline,
                                                          bool isOfSplitter = false)
{
    const std::optional<ChosenCell> cell = chosenCell(invocation, invocation.open(), baseline, isOfSplitter);
    return cell ? inspectionOf(invocation, *cell) : nullptr;
}

/// The same for a command that needs a run. Null, with a warning, also if the cell is infeasible.
inline std::shared_ptr<const Inspection> chosenRun(Invocation& invocation, bool baseline)
{
    std::shared_ptr<const Inspection> inspection = chosenInspection(invocation, baseline);
    if (!inspection || inspection->score.feasible())
        return inspection;
    warn(invocation.file + ": " + inspection->infeasibleText());
    return nullptr;
}

} // namespace pga::cli
