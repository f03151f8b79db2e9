#pragma once

#include "ui/inspector/plot_panel.h"

namespace pga {

/// SBUF's addresses against time, with the tensors that are alive at the peak.
class MemoryPanel final : public PlotPanel {
    Q_OBJECT

public:
    explicit MemoryPanel(QWidget* parent = nullptr);

    /// Where an address is at a time, in the coordinates of the child named "memory".
    QPoint positionOf(Bytes address, Cycles time) const;

private:
    QString summarize() override;
    void showInspection() override;
    void showSelection() override;

    TableView* m_peakView;
};

} // namespace pga
