#pragma once

#include "app/explorer/workbench.h"
#include "ui/summary_panel.h"

namespace pga::explorer {

/// "resnet50.onnx on trn1, with --dim batch=8": all that a reader of an export needs to make it again.
QString titleOf(const Session& session);

/// Its links act on the workbench.
SummaryContent summaryOf(Workbench& bench);

} // namespace pga::explorer
