#pragma once

#include "app/cli/invocation.h"
#include "core/base/support/error.h"
#include "core/explore/inspect/inspection.h"

namespace pga::cli {

/// Invocation::chosenCell for a command that runs the cell itself: a cell that is named in full is not scored first.
inline std::optional<Knobs> chosenKnobs(Invocation& invocation, const Study& study)
{
    if (invocation.level && invocation.threshold)
        return Knobs{*invocation.level, *invocation.threshold};
    const std::optional<Cell> cell = invocation.chosenCell(study);
    return cell ? std::optional(cell->knobs) : std::nullopt;
}

constexpr const char* baselineHelp = "Take the module as it is, instead of a cell";

/// Of the chosen cell, or of the baseline. Null if the winner is wanted and there is none.
inline std::shared_ptr<const Inspection> chosenInspection(Invocation& invocation, const Study& study, bool baseline)
{
    if (baseline && (invocation.level || invocation.threshold))
        throw Error(ErrorKind::BadSetting, "--baseline", "the baseline has no --level or --threshold");
    if (baseline)
        return inspect(study, std::nullopt);
    const std::optional<Knobs> knobs = chosenKnobs(invocation, study);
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
