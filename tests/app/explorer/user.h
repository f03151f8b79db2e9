#pragma once

#include "app/explorer/main_window.h"
#include "tests/support/program.h"
#include "ui/heatmap/heatmap_panel.h"
#include "ui/heatmap/heatmap_view.h"
#include "ui/text.h"

class QTableView;

namespace pga::test {

/// Whether its page of the window, or its own window, is in front.
bool isOnShownPage(const QWidget& widget);

/// A new window with settings of its own, and what a user can do to it. Steps that wait throw if nothing happens.
class User {
public:
    explicit User(const Options& options = {});

    /// Drops the file on the window, and does not wait.
    void drop(const QString& path) { drop(QStringList{path}); }
    void drop(const QStringList& paths);
    /// Drops it, and waits until all work is done.
    void open(const QString& path);
    void waitUntil(const std::function<bool()>& condition) const;
    void settle();

    void trigger(QAction* action);
    /// Triggers an action that asks for a file, and names one.
    void choose(QAction* action, const QString& path);
    /// The same for a save, into the user's folder. Gives what was written.
    std::string save(QAction* action, const QString& name);

    void clickCell(Knobs knobs, Side side = Side::Left);
    /// Replaces the text of a field, presses Enter, and waits until all work is done.
    void type(const QString& field, const QString& text);
    /// The same for an entry of a combo box.
    void pick(const QString& box, const QString& entry);
    void clickCell(CellId cell);
    void clickRow(QTableView& table, int row, int column = 1);
    /// The first link in the summary whose label starts so.
    void clickLink(const QString& start);
    void reveal(QWidget* panel);
    /// From now on, a model that the widget shows fails the current test if it breaks the rules of Qt's item models.
    void testModelsIn(const QWidget& widget);

    explorer::Session& session() { return window.workbench().session; }
    explorer::Panels& panels() { return window.workbench().panels; }
    const explorer::Actions& actions() { return window.workbench().actions; }
    HeatmapView& view(Side side) { return panels().heatmaps->view(side); }
    /// With the headline, and with all its sentences opened.
    QString summary();
    /// What is in view with no click.
    QString headline();
    void press(const QString& button);
    QString message();

    template <typename Widget>
    Widget& find(const QString& name = {})
    {
        const QList<Widget*> found = window.findChildren<Widget*>(name);
        if (found.empty())
            throw std::runtime_error("the window has no " + name.toStdString());
        // The suite's page has boxes of the same names.
        const auto shown = std::ranges::find_if(found, [](const QWidget* widget) { return isOnShownPage(*widget); });
        return *(shown == found.end() ? found.front() : *shown);
    }

    Workspace folder;
    QSettings settings;
    explorer::MainWindow window;

private:
    QObject m_testers; ///< Their parent. It goes before the window, whose models reset as they are destroyed.
};

/// The row whose `column` shows `text`; -1 if there is none.
int rowWith(const QTableView& table, int column, const QString& text);
QString textAt(const QTableView& table, int row, const QString& columnTitle);

} // namespace pga::test
