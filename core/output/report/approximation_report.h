#pragma once

#include "core/base/analysis/module_stats.h"
#include "core/base/support/json_writer.h"
#include "core/passes/profile/score.h"

namespace pga {

// Whatever reports a score also says what part of it is a guess.

/// approximationNote as a line of notes; empty if nothing is approximated.
std::string approximationText(const ModuleStats& stats, const Score& score, std::string_view whose = "the");

/// The member {"share", "operators"}. The share is of the cycles, from 0 to 1, and null if the score is infeasible.
void writeApproximation(JsonWriter& json, const ModuleStats& stats, const Score& score,
                        std::string_view key = "approximated");

} // namespace pga
