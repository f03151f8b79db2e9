#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/diagnose/flags.h"
#include "core/explore/inspect/breakpoints.h"
#include "core/explore/inspect/comparison.h"

namespace pga {

// Other programs rely on these keys. Each function writes members into an object that the caller has opened.

/// A cell's members, or for the baseline a score's.
void writeRunMembers(JsonWriter& json, const Inspection& inspection);
/// "tensors", in this order.
void writeTensorMembers(JsonWriter& json, const Inspection& inspection, const std::vector<TensorId>& tensors);
/// "lanes", "critical_spill_cycles" and "sbuf", for a feasible cell.
void writeBreakdownMembers(JsonWriter& json, const Inspection& inspection);
/// "breakpoints".
void writeBreakpointMembers(JsonWriter& json, const std::vector<Breakpoint>& breakpoints, const Module& module);
/// "compiler_flags" and "compiler_flag_notes".
void writeFlagMembers(JsonWriter& json, const CompilerFlags& flags);
/// "before", "after", "ours", "headline" and "changes".
void writeComparisonMembers(JsonWriter& json, const Comparison& comparison);

/// The flags and their notes, as lines for a terminal.
std::string flagsText(const CompilerFlags& flags);

} // namespace pga
