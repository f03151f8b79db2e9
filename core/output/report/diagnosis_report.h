#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/diagnose/remedy.h"

namespace pga {

/// "achieved", "time", "findings", "operator_groups" and "remedies", into an object that the caller has opened, and
/// "headline" if remedies were looked for. Other programs rely on these keys.
void writeDiagnosisMembers(JsonWriter& json, const Diagnosis& diagnosis, const std::optional<Remedies>& remedies);

/// The headline, and each remedy with its flags.
std::string remediesText(const Remedies& remedies, const Diagnosis& diagnosis);
/// The rates, where the time goes, and the findings.
std::string diagnosisText(const Diagnosis& diagnosis);

} // namespace pga
