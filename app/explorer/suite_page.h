#pragma once

#include "app/explorer/actions.h"
#include "app/explorer/document.h"
#include "app/explorer/suite_session.h"
#include "ui/heatmap/heatmap_panel.h"

#include <QMainWindow>
#include <QSettings>

namespace pga {
class ActivityBar;
class MessageBar;
class ModulesPanel;
class SummaryPanel;
} // namespace pga

namespace pga::explorer {

/// A suite has a page and threads of its own, so that it goes on while its modules are opened.
class SuitePage : public QMainWindow {
    Q_OBJECT

public:
    SuitePage(std::size_t jobs, QSettings& settings);

    SuiteSession& session() { return m_session; }
    JobRunner& jobs() { return m_jobs; }
    const Actions& ownActions() const { return m_actions; }

signals:
    void moduleRequested(const pga::explorer::Request& request);

private:
    void layOut();
    void connectActions();
    void exportImage(ImageFormat format, const QString& suffix);
    void select(const Point& point);
    void refresh();
    void showActivity();
    QString title() const;
    void openModule(SuiteModuleId id);
    void change(const std::function<void(SweepSettings&)>& edit);
    void showAxes();
    void saveAs(const QString& kind, const QString& name, const std::string& content);

    QSettings& m_settings;
    JobRunner m_jobs;
    SuiteSession m_session;
    SuiteCells m_cells;
    Point m_chosen; ///< Until there is one, the selection follows the best cell.
    bool m_showsRunning = false;

    MessageBar* m_messages;
    HeatmapPanel* m_heatmaps;
    SummaryPanel* m_summary;
    ModulesPanel* m_modules;
    ActivityBar* m_activity;
    Actions m_actions{*this};
};

} // namespace pga::explorer
