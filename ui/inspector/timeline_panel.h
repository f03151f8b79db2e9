#pragma once

#include "core/passes/profile/events.h"
#include "ui/inspector/plot_panel.h"

namespace pga {

/// A lane for each engine and for DMA, with the critical path and where the time goes.
class TimelinePanel final : public PlotPanel {
    Q_OBJECT

public:
    explicit TimelinePanel(QWidget* parent = nullptr);

    /// Where a lane is at a time, in the coordinates of the child named "timeline".
    QPoint positionOf(Lane lane, Cycles time) const;

private:
    QString summarize(const Inspection* run) override;
};

} // namespace pga
