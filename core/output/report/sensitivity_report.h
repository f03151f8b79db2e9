#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/sensitivity/sensitivity.h"

namespace pga {

/// A table with a row for each cell, and then the notes.
std::string sensitivityText(const Sensitivity& sensitivity, const SweepResult& result);

/// One object, as `pga sweep --json` prints it.
void writeSensitivity(JsonWriter& json, const Sensitivity& sensitivity, const SweepResult& result);
} // namespace pga
