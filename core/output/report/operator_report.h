#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/inspect/listing.h"

namespace pga {

// Other programs rely on these keys. Each `write` function adds members to an object that the caller has opened.

/// "operators", for a feasible cell.
void writeOperatorsMember(JsonWriter& json, const Inspection& inspection);
/// The `count` costliest, and every approximated one.
std::string operatorsText(const Inspection& inspection, std::size_t count);

/// "before" and "after".
void writeListingMembers(JsonWriter& json, const Inspection& inspection, const Listing& listing);
std::string listingText(const Inspection& inspection, const Listing& listing);

} // namespace pga
