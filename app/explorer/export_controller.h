#pragma once

#include "app/explorer/workbench.h"
#include "ui/heatmap/heatmap_panel.h"

namespace pga::explorer {

/// Saves, exports and copies. What is written is what the window showed when the user asked for it.
class ExportController : public QObject {
public:
    explicit ExportController(Workbench& bench);

private:
    void updateActions();
    void saveRecord();
    void saveModule();
    void saveTunedModule();
    void exportImage(ImageFormat format, const QString& suffix);
    void exportCsv();
    void exportJson();
    void exportTrace();
    void exportReport();
    void copyAdvisedFlags();
    void copySelectedFlags();
    void copyFlags(const QString& whose, const Query& cell);
    /// Those of a record are its own.
    const SweepSettings& givenSettings() const;

    Workbench& m_bench;
    Session& m_session;
};

} // namespace pga::explorer
