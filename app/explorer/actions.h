#pragma once

#include "core/explore/settings/goal.h"

#include <QAction>
#include <QMainWindow>

class QComboBox;
class QMenu;
class QSettings;

namespace pga::explorer {

/// The menus and the tool bar. The controllers give the actions their meaning, and say when they are enabled.
class Actions {
public:
    explicit Actions(QMainWindow& window);

    /// Lists the targets, with `chosen` among them. If that is empty, the module's own is taken: `own`, if it is known.
    void showTarget(const QString& chosen, const QString& own) const;
    void showGoal(Goal goal, bool isOfScenarios) const;
    /// Calls `choose` with the target that the user picks from the list, or in a dialog.
    void onTargetChosen(QWidget& window, QSettings& settings, const std::function<void(const QString&)>& choose) const;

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
    QAction* exportReport = nullptr;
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
    QAction* copyAdvisedFlags = nullptr;
    QAction* pin = nullptr;
    QAction* pinBaseline = nullptr;
    QAction* compareWith = nullptr;
    QAction* unpin = nullptr;
    QAction* showRatios = nullptr;

    QMenu* panelMenu = nullptr;
    QMenu* themeMenu = nullptr;
    QAction* nextPane = nullptr;
    QAction* enlarge = nullptr;
    QAction* otherPage = nullptr; ///< From a suite to its module, and back.
    QAction* lockPanels = nullptr;
    QAction* resetLayout = nullptr;
    QAction* fullScreen = nullptr;
    QAction* start = nullptr;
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
