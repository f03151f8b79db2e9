#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/inspect/listing.h"
#include "core/explore/inspect/remedies.h"

namespace pga {

// Other programs rely on these keys. Each `write` function adds members to an object that the caller has opened.

/// "achieved", "operators", "findings" and "remedies", for a feasible cell.
void writeOperatorMembers(JsonWriter& json, const Inspection& inspection, const std::vector<Remedy>& remedies);
/// The `count` costliest, and every approximated one.
std::string operatorsText(const Inspection& inspection, std::size_t count);
/// Each with the remedies that answer it.
std::string findingsText(const Inspection& inspection, const std::vector<Remedy>& remedies);

/// "before" and "after".
void writeListingMembers(JsonWriter& json, const Inspection& inspection, const Listing& listing);
std::string listingText(const Inspection& inspection, const Listing& listing);

} // namespace pga
