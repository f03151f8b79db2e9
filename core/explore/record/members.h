#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/sensitivity/sensitivity.h"

namespace pga {

// What records and the JSON reports write alike. Other programs rely on these keys. A function that writes members
// needs an object that the caller has opened.

void writeKnobMembers(JsonWriter& json, Knobs knobs);
/// "settings", and with them "warnings".
void writeSettingsMember(JsonWriter& json, const SweepSettings& settings);
void writePremiseMembers(JsonWriter& json, const Premises& premises);
void writeOutlineMembers(JsonWriter& json, const PartOutline& part);
void writeSensitivityMembers(JsonWriter& json, const Sensitivity& sensitivity, const Grid& grid);
/// A list of {"name", "type"}.
void writeApproximatedOperators(JsonWriter& json, const ModuleStats& stats);

} // namespace pga
