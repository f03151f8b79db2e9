#pragma once

#include <QWidget>

#include <memory>

class QLabel;

namespace pga {

class TableView;
class TimelinePlot;
struct DeviceProfile;

/// A device's trace on its own: the measured lanes, and their figures.
class TraceWindow : public QWidget {
    Q_OBJECT

public:
    TraceWindow();

    void setProfile(const std::shared_ptr<const DeviceProfile>& profile);

private:
    QLabel* m_summary;
    TimelinePlot* m_plot;
    TableView* m_figures;
};

} // namespace pga
