#pragma once

#include "core/explore/diagnose/review.h"
#include "core/explore/record/diff.h"
#include "core/explore/suite/suite_result.h"

namespace pga {

// Each gives one HTML file to send. The names are of what was opened, without folders.

std::string sweepPageOf(const Review& review, std::string_view name);
/// A record has the maps and its operators' times, but no findings.
std::string sweepPageOf(const Record& record, std::string_view name);

std::string suitePageOf(const SuiteResult& result, std::string_view name);

std::string diffPageOf(const RecordDiff& diff, std::string_view nameBefore, std::string_view nameAfter);
std::string diffPageOf(const FolderDiff& diff, std::string_view nameBefore, std::string_view nameAfter);

} // namespace pga
