#pragma once

#include "core/explore/record/members.h"
#include "core/explore/sweep/summary.h"

#include <functional>

namespace pga {

// Other programs rely on these keys. Each function writes members into an object that the caller has opened.

void writeScoreMembers(JsonWriter& json, const Score& score);

void writeCellMembers(JsonWriter& json, const Cell& cell);
void writeAdviceMember(JsonWriter& json, std::optional<Advice> advice);
/// "headline" and "notes".
void writeSummaryMembers(JsonWriter& json, const Summary& summary);
/// "module", "target", and where there are such, "lower_bound" and "roofline".
void writeOverviewMembers(JsonWriter& json, const Overview& overview);
/// All of `pga sweep --json` but its premises: those, the scores, the summary, any parts, and "over_bound".
void writeSweepMembers(JsonWriter& json, const Overview& overview, const SweepResult& result);

/// These write one whole value: an object, or null.
void writeScore(JsonWriter& json, const std::optional<Score>& score);
void writeCell(JsonWriter& json, const std::optional<Cell>& cell);
/// Off the knobs' grid it has its "settings", and if the cells' modules differ, its own "module" and bounds.
void writeGridCell(JsonWriter& json, const SweepResult& result, CellId id);
/// A number, or null. See distanceFromBound.
void writeDistance(JsonWriter& json, const Overview& overview, const Score& score);

/// One object with these members. Each of them, and each element of their lists, has a line.
std::string jsonReport(const std::function<void(JsonWriter&)>& writeMembers);

} // namespace pga
