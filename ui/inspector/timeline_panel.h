#pragma once

#include "ui/inspector/plot_panel.h"

class QPlainTextEdit;

namespace pga {

class TimelinePlot;
struct DeviceProfile;

/// A lane for each engine and for DMA, with the critical path. Beside them stand the details of the selected event, the
/// sum of a marked range, or the figures of a device profile.
class TimelinePanel final : public PlotPanel {
    Q_OBJECT

public:
    explicit TimelinePanel(QWidget* parent = nullptr);

    /// Null takes it away.
    void setProfile(std::shared_ptr<const DeviceProfile> profile);

    /// Where a lane is at a time, in the coordinates of the child named "timeline".
    QPoint positionOf(Lane lane, Cycles time) const;

private:
    QString summarize() override;
    void showSelection() override;
    TimelinePlot& lanes() const;
    QWidget* newSidePane();
    /// Empty text takes the details away.
    void showDetails(const QString& text);
    void findNext(bool backwards);
    void followWait();
    void goBack();

    std::shared_ptr<const DeviceProfile> m_profile;
    QLineEdit* m_search;
    QLabel* m_matches;
    QWidget* m_sidePane = nullptr;
    QWidget* m_detailsPane;
    QPlainTextEdit* m_details;
    QToolButton* m_follow;
    QToolButton* m_back;
    TableView* m_figures;
    std::vector<EventId> m_trail; // Each waited for the next, and the last is selected.
};

} // namespace pga
