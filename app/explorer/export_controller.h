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
    void copyFlags(bool ofTuned);

    Workbench& m_bench;
    Session& m_session;
};

} // namespace pga::explorer
