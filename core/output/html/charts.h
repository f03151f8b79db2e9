#pragma once

#include "core/explore/inspect/inspection.h"
#include "core/output/html/page.h"

namespace pga {

/// One stacked bar, and its key.
Html timeBarHtml(const CyclesByCause& time);

// These need a feasible run.
Html flameHtml(const Inspection& run);
Html rooflineHtml(const Inspection& run);

} // namespace pga
