#include "app/explorer/actions.h"

#include "app/explorer/file_dialogs.h"
#include "core/machine/target/target.h"
#include "core/readers/input/readers.h"
#include "ui/icons.h"
#include "ui/text.h"

#include <QComboBox>
#include <QFileInfo>
#include <QLabel>
#include <QMenuBar>
#include <QToolBar>
#include <QToolButton>

namespace pga::explorer {
namespace {

QAction* add(QMenu& menu, const QString& text, const QKeySequence& shortcut = {}, const QString& hint = {})
{
    QAction* action = menu.addAction(text);
    action->setShortcut(shortcut);
    action->setStatusTip(hint);
    return action;
}

QAction* checkable(QAction* action, bool checked)
{
    action->setCheckable(true);
    action->setChecked(checked);
    return action;
}

void addButton(QToolBar& bar, QAction* action, const QString& label, const QString& icon)
{
    action->setIcon(themedIcon(icon));
    action->setIconText(label);
    action->setIconVisibleInMenu(!action->isCheckable());
    action->setToolTip(u"%1 (%2)"_s.arg(action->statusTip(), action->shortcut().toString(QKeySequence::NativeText)));
    bar.addAction(action);
}

/// For an action that is mostly disabled, and so should take little room.
void addIconButton(QToolBar& bar, QAction* action, const QString& label, const QString& icon)
{
    addButton(bar, action, label, icon);
    qobject_cast<QToolButton*>(bar.widgetForAction(action))->setToolButtonStyle(Qt::ToolButtonIconOnly);
}

QComboBox* addChooser(QToolBar& bar, const QString& name, const QString& hint)
{
    auto* chooser = new QComboBox;
    chooser->setAccessibleName(name);
    chooser->setToolTip(hint);
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    chooser->setFocusPolicy(Qt::TabFocus);
    auto* label = new QLabel(name);
    label->setContentsMargins(6, 0, 4, 0);
    bar.addWidget(label);
    bar.addWidget(chooser);
    return chooser;
}

} // namespace

Actions::Actions(QMainWindow& window)
{
    QMenuBar& menus = *window.menuBar();
    fillFileMenu(*menus.addMenu(u"&File"_s));
    fillSweepMenu(*menus.addMenu(u"&Sweep"_s));
    fillCellMenu(*menus.addMenu(u"&Cell"_s));
    fillViewMenu(*menus.addMenu(u"&View"_s));
    QMenu& help = *menus.addMenu(u"&Help"_s);
    start = add(help, u"&Start Here"_s, {}, u"A few examples, and the words that the maps use"_s);
    guide = add(help, u"&Knobs and Scores"_s, Qt::Key_F1, u"What the knobs and the numbers mean"_s);
    about = add(help, u"&About PGA Explorer"_s);
    fillToolBar(*window.addToolBar(u"Tool Bar"_s));
}

void Actions::showTarget(const QString& chosen, const QString& own) const
{
    target->clear();
    target->addItem(chosen.isEmpty() && !own.isEmpty() ? u"auto (%1)"_s.arg(own) : u"auto"_s, u""_s);
    for (const QString& name : toQStrings(builtinTargetNames()))
        target->addItem(name, name);
    if (!chosen.isEmpty() && target->findData(chosen) < 0)
        target->addItem(QFileInfo(chosen).fileName(), chosen);
    target->addItem(u"From a file…"_s);
    target->setCurrentIndex(chosen.isEmpty() ? 0 : target->findData(chosen));
    target->setProperty("shown", target->currentIndex());
}

void Actions::showGoal(Goal goal, bool isOfScenarios) const
{
    objective->setItemText(0, isOfScenarios ? u"no goal"_s : u"fewest cycles"_s);
    objective->setCurrentIndex(static_cast<int>(goal.ranksBy()));
}

void Actions::onTargetChosen(QWidget& window, QSettings& settings,
                             const std::function<void(const QString&)>& choose) const
{
    QObject::connect(target, &QComboBox::activated, &window, [this, &window, &settings, choose](int index) {
        if (const QVariant name = target->itemData(index); name.isValid()) {
            choose(name.toString());
            return;
        }
        target->setCurrentIndex(target->property("shown").toInt());
        askToOpen({window, settings}, u"Open Target"_s, choose);
    });
}

void Actions::fillFileMenu(QMenu& menu)
{
    open = add(menu, u"&Open…"_s, QKeySequence::Open,
               u"Open %1, or the record of a sweep"_s.arg(toQString(readableFormats())));
    openFolder =
        add(menu, u"Open &Folder…"_s, u"Ctrl+Shift+O"_s, u"Sweep all the modules or records in a folder, as a suite"_s);
    recentFiles = menu.addMenu(u"Open &Recent"_s);
    examples = menu.addMenu(u"Open E&xample"_s);
    openProfile = add(menu, u"Open &Device Profile…"_s, u"Ctrl+Shift+P"_s,
                      u"Show an NTFF, or its JSON, under the cell's timeline"_s);
    closeProfile = add(menu, u"&Close Device Profile"_s);
    openCompiled = add(menu, u"Set Beside a &NEFF…"_s, {},
                       u"Replay what the real compiler made of this model, next to the winner"_s);
    menu.addSeparator();
    reload = add(menu, u"Re&load"_s, Qt::Key_F5, u"Read the file again"_s);
    reloadOnChange = checkable(add(menu, u"Reload &When the File Changes"_s), true);
    loadOptions = add(menu, u"Loading O&ptions…"_s, u"Ctrl+L"_s,
                      u"Choose dimensions, the float type, a function, parts or a range of operators"_s);
    menu.addSeparator();
    saveRecord = add(menu, u"&Save Record…"_s, QKeySequence::Save, u"Save this sweep, to check or compare later"_s);
    saveModule = add(menu, u"Save Cell's &Module…"_s, u"Ctrl+Shift+S"_s, u"Save the selected cell as BIR JSON"_s);
    saveTunedModule = add(menu, u"Save &Tuned Module…"_s, {}, u"Save what tuning found as BIR JSON"_s);
    exports = menu.addMenu(u"&Export"_s);
    exportReport =
        add(*exports, u"&Report as HTML…"_s, u"Ctrl+Shift+E"_s, u"One page to send, with all that matters"_s);
    exports->addSeparator();
    exportPng = add(*exports, u"Heatmaps as &PNG…"_s, u"Ctrl+E"_s);
    exportSvg = add(*exports, u"Heatmaps as &SVG…"_s);
    exportPdf = add(*exports, u"Heatmaps as P&DF…"_s);
    exports->addSeparator();
    exportCsv = add(*exports, u"Grid as &CSV…"_s);
    exportJson = add(*exports, u"Grid as &JSON…"_s);
    exports->addSeparator();
    exportTrace = add(*exports, u"Timeline as Chrome &Trace…"_s, {}, u"The selected cell's timeline, for Perfetto"_s);
    exports->addSeparator();
    exportTable = add(*exports, u"This T&able as CSV…"_s, {}, u"The table in the panel that is in front"_s);
    copyTable = add(*exports, u"Copy This Ta&ble"_s, {}, u"Ctrl+C in a table copies just its selected row"_s);
    exportPlot = add(*exports, u"This P&lot as PNG…"_s, {}, u"The plot in the panel that is in front"_s);
    copyPlot = add(*exports, u"Copy This Pl&ot"_s);
    menu.addSeparator();
    quit = add(menu, u"&Quit"_s, u"Ctrl+Q"_s);
}

void Actions::fillSweepMenu(QMenu& menu)
{
    stop = add(menu, u"&Stop"_s, Qt::Key_Escape, u"Stop, and keep what is finished"_s);
    resume = add(menu, u"&Resume"_s, u"Ctrl+R"_s, u"Score the cells that are left"_s);
    menu.addSeparator();
    editGrid = add(menu, u"Edit the &Axes"_s, u"Ctrl+G"_s,
                   u"Choose the settings of the rows and the columns, and their values"_s);
    refine = add(menu, u"Re&fine Around the Cell"_s, QKeySequence::ZoomIn,
                 u"Sweep around the selected cell more finely; or drag over some cells"_s);
    previousGrid = add(menu, u"&Previous Grid"_s, QKeySequence::Back, u"Go back to the grid before this one"_s);
    standardGrid = add(menu, u"S&tandard Grid"_s, u"Ctrl+0"_s, u"The original's 8 × 8 cells"_s);
    menu.addSeparator();
    tune = add(menu, u"T&une"_s, u"Ctrl+T"_s, u"Search finer knobs and skip lists, from the winner"_s);
    tunePerTensor = add(menu, u"Tune &Each Tensor"_s, u"Ctrl+Shift+T"_s,
                        u"Also choose a level for each tensor: a what-if that no compiler flag can express"_s);
    showTuned = add(menu, u"S&how the Tuned Knobs in the Grid"_s);
    copyTunedFlags = add(menu, u"C&opy the Tuned Flags"_s);
    dismissTuned = add(menu, u"&Dismiss the Tuned Result"_s);
    menu.addSeparator();
    testSchedules = add(menu, u"Test S&chedules…"_s, u"Ctrl+K"_s, u"See whether the winner owes its place to luck"_s);
}

void Actions::fillCellMenu(QMenu& menu)
{
    cellMenu = &menu;
    selectWinner = add(menu, u"Select the &Winner"_s, u"Ctrl+Home"_s);
    selectStock = add(menu, u"Select the &Stock Cell"_s, u"Ctrl+End"_s);
    inspectBaseline = checkable(
        add(menu, u"&Inspect the Baseline"_s, u"Ctrl+B"_s, u"Show the unsplit module in the panels"_s), false);
    menu.addSeparator();
    pin = add(menu, u"&Pin"_s, u"Ctrl+D"_s, u"Set the other cells against the selected one"_s);
    pinBaseline = add(menu, u"Pin the &Baseline"_s, u"Ctrl+Shift+B"_s, u"Set the cells against the unsplit module"_s);
    compareWith = add(menu, u"Compare with a &File…"_s, u"Ctrl+M"_s, u"Set this against another module or record"_s);
    unpin = add(menu, u"&Unpin"_s, u"Ctrl+Shift+D"_s, u"Forget the pin, or the other file"_s);
    showRatios = checkable(add(menu, u"Show &Ratios"_s, u"Ctrl+/"_s, u"Divide each cell by what is pinned"_s), true);
    menu.addSeparator();
    copyFlags = add(menu, u"&Copy Compiler Flags"_s, u"Ctrl+Shift+C"_s,
                    u"Copy the flags of what is advised, or of a cell that you have selected"_s);
    copyAdvisedFlags =
        add(menu, u"Copy the &Advised Flags"_s, {}, u"Those of the headline, whichever cell is selected"_s);
    menu.addAction(saveModule);
    menu.addAction(refine);
    sweepKnobsInCell = add(menu, u"Sweep the &Knobs in This Cell"_s, {},
                           u"Keep this cell's settings, and map level against threshold"_s);
}

void Actions::fillViewMenu(QMenu& menu)
{
    panelMenu = menu.addMenu(u"&Panels"_s);
    nextPane = add(menu, u"&Next Pane"_s, Qt::Key_F6, u"Move the keys between the maps, the view and the summary"_s);
    enlarge = checkable(
        add(menu, u"&Enlarge the View or the Maps"_s, Qt::Key_F12, u"Give the whole window to what has the keys"_s),
        false);
    enlarge->setIcon(themedIcon(u"enlarge"_s));
    enlarge->setIconVisibleInMenu(false);
    enlarge->setToolTip(u"Use the whole window (F12)"_s);
    otherPage = add(menu, u"Back to the &Suite"_s, u"Ctrl+U"_s, u"Go between the suite and its module"_s);
    otherPage->setVisible(false);
    menu.addSeparator();
    lockPanels = checkable(add(menu, u"&Lock Panels"_s, {}, u"Unlock them to move, float or close them"_s), true);
    resetLayout = add(menu, u"&Reset Layout"_s);
    menu.addSeparator();
    themeMenu = menu.addMenu(u"&Colours"_s);
    fullScreen = add(menu, u"&Full Screen"_s, Qt::Key_F11);
}

void Actions::fillToolBar(QToolBar& bar)
{
    styleToolBar(bar);
    addButton(bar, open, u"Open"_s, u"open"_s);
    addButton(bar, otherPage, u"Suite"_s, u"suite"_s);
    addButton(bar, loadOptions, u"Options"_s, u"options"_s);
    bar.addSeparator();
    target = addChooser(bar, u"Target"_s, u"The NeuronCore to simulate"_s);
    objective = addChooser(bar, u"Winner by"_s, u"What decides the winner"_s);
    objective->addItems(
        {u"fewest cycles"_s, u"highest memeff"_s, u"least spill"_s, u"lowest latency"_s, u"most throughput"_s});
    bar.addSeparator();
    addIconButton(bar, stop, u"Stop"_s, u"stop"_s);
    addIconButton(bar, resume, u"Resume"_s, u"resume"_s);
    addIconButton(bar, previousGrid, u"Back"_s, u"back"_s);
    bar.addSeparator();
    addButton(bar, pin, u"Pin"_s, u"pin"_s);
    addIconButton(bar, unpin, u"Unpin"_s, u"unpin"_s);
    addButton(bar, tune, u"Tune"_s, u"tune"_s);
    addButton(bar, copyFlags, u"Copy Flags"_s, u"copy"_s);
    bar.addSeparator();
    addButton(bar, guide, u"Help"_s, u"help"_s);
}

} // namespace pga::explorer
