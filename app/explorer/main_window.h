#pragma once

#include "app/explorer/workbench.h"

namespace pga::explorer {

class FileController;
class ProfileController;
class SuiteController;
class SuitePage;

/// Owns the controllers, and looks after the window itself: its layout, colours, status bar and help. It has two pages
/// with the same menus, one for a model and one for a suite.
class MainWindow : public QMainWindow {
public:
    MainWindow(const Options& options, QSettings& settings);
    ~MainWindow() override;

    /// With all the options of the command line, even those that fit only one file. Several make a suite.
    /// With none, it opens on the first example and the start.
    void openFirst(const std::vector<Source>& sources);

    Workbench& workbench() { return m_bench; }
    SuitePage& suitePage();
    QWidget& traceWindow();

protected:
    bool focusNextPrevChild(bool isForward) override;
    void showEvent(QShowEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void openDropped(const QStringList& paths);
    void setUpPages();
    void setUpLayout();
    void setUpThemes();
    void showActivity();
    bool isSaving();

    QMainWindow m_modelPage;
    Workbench m_bench;
    std::unique_ptr<FileController> m_files;
    std::unique_ptr<SuiteController> m_suites;
    std::vector<std::unique_ptr<QObject>> m_controllers;
    std::unique_ptr<ProfileController> m_profiles;
    bool m_wasShown = false;
    bool m_closesWhenSaved = false;
};

} // namespace pga::explorer
