#pragma once

#include <QAction>
#include <QMainWindow>

class QComboBox;
class QMenu;

namespace pga::explorer {

/// The menus and the tool bar. The controllers give the actions their meaning, and say when they are enabled.
class Actions {
public:
    explicit Actions(QMainWindow& window);

    QAction* open = nullptr;
    QAction* openFolder = nullptr;
    QMenu* recentFiles = nullptr;
    QMenu* examples = nullptr;
    QAction* reload = nullptr;
    QAction* reloadOnChange = nullptr;
    QAction* loadOptions = nullptr;
    QAction* saveRecord = nullptr;
    QAction* saveModule = nullptr;
    QAction* saveTunedModule = nullptr;
    QMenu* exports = nullptr;
    QAction* exportPng = nullptr;
    QAction* exportSvg = nullptr;
    QAction* exportPdf = nullptr;
    QAction* exportCsv = nullptr;
    QAction* exportJson = nullptr;
    QAction* exportTrace = nullptr;
    QAction* exportTable = nullptr;
    QAction* exportPlot = nullptr;
    QAction* copyTable = nullptr;
    QAction* copyPlot = nullptr;
    QAction* openProfile = nullptr;
    QAction* closeProfile = nullptr;
    QAction* openCompiled = nullptr;
    QAction* quit = nullptr;

    QComboBox* target = nullptr;
    QComboBox* objective = nullptr;
    QAction* stop = nullptr;
    QAction* resume = nullptr;
    QAction* editGrid = nullptr;
    QAction* refine = nullptr;
    QAction* previousGrid = nullptr;
    QAction* standardGrid = nullptr;
    QAction* tune = nullptr;
    QAction* tunePerTensor = nullptr;
    QAction* showTuned = nullptr;
    QAction* copyTunedFlags = nullptr;
    QAction* dismissTuned = nullptr;
    QAction* testSchedules = nullptr;

    QMenu* cellMenu = nullptr; ///< Also the heatmaps' context menu.
    QAction* selectWinner = nullptr;
    QAction* selectStock = nullptr;
    QAction* inspectBaseline = nullptr;
    QAction* sweepKnobsInCell = nullptr;
    QAction* copyFlags = nullptr;
    QAction* pin = nullptr;
    QAction* pinBaseline = nullptr;
    QAction* compareWith = nullptr;
    QAction* unpin = nullptr;
    QAction* showRatios = nullptr;

    QMenu* panelMenu = nullptr;
    QMenu* themeMenu = nullptr;
    QAction* lockPanels = nullptr;
    QAction* resetLayout = nullptr;
    QAction* fullScreen = nullptr;
    QAction* guide = nullptr;
    QAction* about = nullptr;

private:
    void fillFileMenu(QMenu& menu);
    void fillSweepMenu(QMenu& menu);
    void fillCellMenu(QMenu& menu);
    void fillViewMenu(QMenu& menu);
    void fillToolBar(QToolBar& bar);
};

} // namespace pga::explorer
