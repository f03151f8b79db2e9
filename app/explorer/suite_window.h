#pragma once

#include "app/explorer/document.h"
#include "app/explorer/suite_session.h"

#include <QMainWindow>
#include <QSettings>

namespace pga {
class ActivityBar;
class HeatmapPanel;
class MessageBar;
class ModulesPanel;
class SummaryPanel;
} // namespace pga

namespace pga::explorer {

/// A suite has a window and threads of its own, so that it stays in view and goes on while its modules are opened.
class SuiteWindow : public QMainWindow {
    Q_OBJECT

public:
    SuiteWindow(std::size_t jobs, QSettings& settings);

    SuiteSession& session() { return m_session; }
    JobRunner& jobs() { return m_jobs; }

signals:
    void moduleRequested(const pga::explorer::Request& request);
    void pathsDropped(const QStringList& paths);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void layOut();
    void addTools();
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
    bool m_closesWhenSaved = false;
    bool m_showsRunning = false;

    MessageBar* m_messages;
    HeatmapPanel* m_heatmaps;
    SummaryPanel* m_summary;
    ModulesPanel* m_modules;
    ActivityBar* m_activity;
    QAction* m_stop = nullptr;
    QAction* m_resume = nullptr;
};

} // namespace pga::explorer
