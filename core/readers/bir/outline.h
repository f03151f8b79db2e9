#pragma once

#include "core/base/support/json_reader.h"

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace pga::bir {

/// A BIR file with its allocations and instructions set aside. Parsed JSON takes four times its text, so these are
/// parsed a batch at a time.
struct Outline {
    /// The file, but each list of allocations or instructions holds the numbers of its batches.
    std::string text;
    /// Parts of the file: whole elements of those lists, with commas between them.
    std::vector<std::string_view> batches;
};

/// Only matches brackets and quotes; the parser finds any other fault. A file without either gives no batches
/// and no text.
Outline outlineOf(std::string_view file, const std::stop_token& stop);

/// Calls `visit` for each element that an entry of such a list stands for, until it gives false, and says
/// whether it never did. The entry is the number of a batch, or else an element itself. Values last only for their
/// call.
bool forEachElement(JsonValue entry, std::span<const std::string_view> batches,
                    const std::function<bool(JsonValue)>& visit);

/// Appends a function of the outline as compact JSON, with all that was set aside back in its place.
void appendFunction(std::string& json, JsonValue function, std::span<const std::string_view> batches);

} // namespace pga::bir
