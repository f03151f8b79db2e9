#pragma once

#include "core/base/support/json_writer.h"
#include "core/explore/record/diff.h"

namespace pga {

/// "2", "0.5" or "0.5%". Throws Error (BadSetting).
double parsePercent(std::string_view text);

/// Three tables with their titles: the operators, causes and lanes that moved, the `most` first of each.
std::array<std::vector<std::vector<std::string>>, 3> timeRowsOf(const TimeDiff& time, std::size_t most);

std::string diffText(const RecordDiff& diff, Tolerance tolerance);
std::string diffText(const FolderDiff& diff, Tolerance tolerance);

/// These write members into an object that the caller has opened. Unlike the text, they leave no tensor out.
void writeDiffMembers(JsonWriter& json, const RecordDiff& diff, Tolerance tolerance);
void writeDiffMembers(JsonWriter& json, const FolderDiff& diff, Tolerance tolerance);

} // namespace pga
