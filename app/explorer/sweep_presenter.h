#pragma once

#include "app/explorer/workbench.h"
#include "ui/heatmap/heatmap.h"

namespace pga::explorer {

/// Shows the sweep in the heatmaps, the scatter, the log and the summary, and takes the selection and the pin.
class SweepPresenter : public QObject {
public:
    explicit SweepPresenter(Workbench& bench);

private:
    void refresh();
    Heatmap heatmapFor(const Measure& measure) const;
    QString hoverText(CellId id) const;
    void pin(Reference reference);
    Heatmap differencesIn(const Measure& measure) const;
    void followKindOfMap();
    void followFlatness();

    Workbench& m_bench;
    Session& m_session;
    bool m_showsScenarios = false;
    Grid m_lastGrid;
};

} // namespace pga::explorer
