#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/evaluate/overview.h"
#include "core/passes/profile/score.h"

namespace pga {

// Both give each part's share of `score`, and nothing for one module.

/// The member "parts", in the order in which they first run.
void writePartsMember(JsonWriter& json, const Overview& overview, const Score& score);
/// A table with the costliest first, after an empty line.
std::string partsText(const Overview& overview, const Score& score);

} // namespace pga
