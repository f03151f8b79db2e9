#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/sensitivity/sensitivity.h"

namespace pga {

// What records and the JSON reports write alike. Other programs rely on these keys. A function that writes members
// needs an object that the caller has opened.

void writeKnobMembers(JsonWriter& json, Knobs knobs);
/// "settings": the values of a cell's axes.
void writePointMember(JsonWriter& json, const Point& point);
/// "axes": a list of {"name", "values"}, the rows first.
void writeAxesMember(JsonWriter& json, const Grid& grid);
/// A number where the text is one, and otherwise a string.
void writeSettingValue(JsonWriter& json, const Assignment& assignment);
/// "settings", and with them "warnings".
void writeSettingsMember(JsonWriter& json, const SweepSettings& settings);
void writePremiseMembers(JsonWriter& json, const Premises& premises);
void writeOutlineMembers(JsonWriter& json, const PartOutline& part);
void writeSensitivityMembers(JsonWriter& json, const Sensitivity& sensitivity, const SweepResult& result);
/// A list of {"name", "type"}.
void writeApproximatedOperators(JsonWriter& json, const ModuleStats& stats);

} // namespace pga
