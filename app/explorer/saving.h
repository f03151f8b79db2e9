#pragma once

#include "app/explorer/workbench.h"
#include "core/base/support/files.h"

namespace pga::explorer {

/// Runs on a worker.
using Producer = std::function<void(const TextSink&)>;

Producer writerOf(std::string text);

/// Asks for a file, and writes it in the background. `ending` follows the source's name in the name that is suggested.
/// `remark` is shown once the file is saved.
void save(Workbench& bench, const QString& kind, const QString& ending, const Producer& produce,
          const QString& remark = {});

} // namespace pga::explorer
