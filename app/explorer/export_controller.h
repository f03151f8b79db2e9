#pragma once

#include "app/explorer/workbench.h"
#include "core/base/support/files.h"
#include "ui/heatmap/heatmap_panel.h"

namespace pga::explorer {

/// Saves, exports and copies. What is written is what the window showed when the user asked for it.
class ExportController : public QObject {
public:
    explicit ExportController(Workbench& bench);

private:
    /// Runs on a worker.
    using Producer = std::function<void(const TextSink&)>;

    void updateActions();
    /// `ending` follows the source's name in the name that is suggested. `remark` is shown once the file is saved.
    void save(const QString& kind, const QString& ending, const Producer& produce, const QString& remark = {});
    void saveRecord();
    void saveModule();
    void saveTunedModule();
    void exportImage(ImageFormat format, const QString& suffix);
    void exportCsv();
    void exportJson();
    void exportTrace();
    void copyFlags();

    Workbench& m_bench;
    Session& m_session;
};

} // namespace pga::explorer
