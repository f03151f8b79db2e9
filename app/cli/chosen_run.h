#pragma once

#include "app/cli/invocation.h"
#include "core/base/support/error.h"
#include "core/explore/inspect/inspection.h"

namespace pga::cli {

constexpr const char* baselineHelp = "Take the module as it is, instead of a cell";

/// Of the chosen cell, or of the baseline. Null if the winner is wanted and there is none.
inline std::shared_ptr<const Inspection> chosenInspection(Invocation& invocation, const Subject& module, bool baseline)
{
    const Study& study = module.study();
    if (baseline && (invocation.level || invocation.threshold))
        throw Error(ErrorKind::BadSetting, "--baseline", "the baseline has no --level or --threshold");
    if (baseline)
        return inspect(study, std::nullopt);
    const std::optional<Knobs> knobs = invocation.chosenKnobs(module);
    return knobs ? inspect(study, knobs, {}, invocation.settings.grid.levels) : nullptr;
}

/// The same for a command that needs a run. Null, with a warning, also if the cell is infeasible.
inline std::shared_ptr<const Inspection> chosenRun(Invocation& invocation, bool baseline)
{
    std::shared_ptr<const Inspection> inspection = chosenInspection(invocation, invocation.open(), baseline);
    if (!inspection || inspection->score.feasible())
        return inspection;
    warn(invocation.file + ": " + inspection->infeasibleText());
    return nullptr;
}

} // namespace pga::cli
