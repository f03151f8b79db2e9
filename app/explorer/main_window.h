#pragma once

#include "app/explorer/workbench.h"

namespace pga::explorer {

class FileController;
class ProfileController;
class SuiteController;
class SuiteWindow;

/// Owns the controllers, and looks after the window itself: its layout, colours, status bar and help.
class MainWindow : public QMainWindow {
public:
    MainWindow(const Options& options, QSettings& settings);
    ~MainWindow() override;

    /// With all the options of the command line, even those that fit only one file. Several make a suite.
    void openFirst(const std::vector<Source>& sources);

    Workbench& workbench() { return m_bench; }
    SuiteWindow& suiteWindow();
    QWidget& traceWindow();

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void openDropped(const QStringList& paths);
    void setUpLayout();
    void setUpThemes();
    void showActivity();

    Workbench m_bench;
    std::unique_ptr<FileController> m_files;
    std::unique_ptr<SuiteController> m_suites;
    std::vector<std::unique_ptr<QObject>> m_controllers;
    std::unique_ptr<ProfileController> m_profiles;
    bool m_closesWhenSaved = false;
};

} // namespace pga::explorer
