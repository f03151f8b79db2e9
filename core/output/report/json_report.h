#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/sweep/study.h"

#include <functional>

namespace pga {

// Other programs rely on these keys. Each function writes members into an object that the caller has opened.

void writeScoreMembers(JsonWriter& json, const Score& score);
void writeKnobMembers(JsonWriter& json, Knobs knobs);
void writeCellMembers(JsonWriter& json, const Cell& cell);
/// "module", "target", "lower_bound" and, for a graph, "roofline".
void writeStudyMembers(JsonWriter& json, const Study& study);
/// "baseline", "stock", "cells", "best", "advice", "near_ties", "pareto_front", "approximated" and the summary.
void writeSweepMembers(JsonWriter& json, const SweepResult& result, const ModuleStats& stats, bool lowered);
/// Both of the above, and "over_bound": each score's distance from the lower bound. This is `pga sweep --json`.
void writeSweepMembers(JsonWriter& json, const Study& study, const SweepResult& result);

/// These write one whole value: an object, or null.
void writeScore(JsonWriter& json, const std::optional<Score>& score);
void writeCell(JsonWriter& json, const std::optional<Cell>& cell);
/// A number, or null. See distanceFromBound.
void writeDistance(JsonWriter& json, const Study& study, const Score& score);

/// One object with these members. Each of them, and each element of their lists, has a line.
std::string jsonReport(const std::function<void(JsonWriter&)>& writeMembers);

} // namespace pga
