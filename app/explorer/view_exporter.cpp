#include "app/explorer/view_exporter.h"

#include "app/explorer/saving.h"
#include "app/explorer/summary_content.h"
#include "ui/inspector/panel.h"
#include "ui/inspector/table.h"
#include "ui/pictures.h"
#include "ui/scatter_view.h"
#include "ui/text.h"

#include <QAbstractItemView>
#include <QBuffer>
#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QStatusBar>

namespace pga::explorer {

ViewExporter::ViewExporter(Workbench& bench)
    : m_bench(bench)
{
    const Actions& actions = bench.actions;
    connect(actions.copyTable, &QAction::triggered, this, &ViewExporter::copyTable);
    connect(actions.exportTable, &QAction::triggered, this, [this] {
        save(m_bench, u"CSV Table"_s, endingWith(u"csv"_s),
             [rows = table()->table()](const TextSink& sink) { sink(rows.separatedBy(',')); });
    });
    connect(actions.copyPlot, &QAction::triggered, this, [this] { QGuiApplication::clipboard()->setImage(picture()); });
    connect(actions.exportPlot, &QAction::triggered, this, [this] {
        save(m_bench, u"PNG Image"_s, endingWith(u"png"_s), [image = picture()](const TextSink& sink) {
            QBuffer png;
            image.save(&png, "PNG");
            sink(png.data().toStdString());
        });
    });

    for (const Panels::View& view : bench.panels.views())
        view.widget->addActions({actions.copyTable, actions.exportTable, actions.copyPlot, actions.exportPlot});
    bench.panels.scatter->setContextMenuPolicy(Qt::ActionsContextMenu);
    // What a view shows changes in many ways, so the actions are brought up to date whenever they are about to be seen.
    for (const InspectorPanel* panel : bench.panels.inspectors())
        connect(panel, &InspectorPanel::menuAboutToShow, this, &ViewExporter::updateActions);
    connect(actions.exports, &QMenu::aboutToShow, this, &ViewExporter::updateActions);
    connect(&bench.panels, &Panels::frontChanged, this, &ViewExporter::updateActions);
    bench.session.onChange(Session::AnyChange, this, &ViewExporter::updateActions);
}

const TableSource* ViewExporter::table() const
{
    const Panels::View* view = m_bench.panels.activeView();
    const TableSource* found = nullptr;
    for (const QAbstractItemView* rows :
         view ? view->widget->findChildren<QAbstractItemView*>() : QList<QAbstractItemView*>()) {
        const auto* source = dynamic_cast<const TableSource*>(rows);
        if (source && rows->isVisibleTo(view->widget) && (!found || view->widget->focusWidget() == rows))
            found = source;
    }
    return found;
}

QWidget* ViewExporter::plot() const
{
    const Panels::View* view = m_bench.panels.activeView();
    return view && m_bench.session.document() ? plotIn(*view->widget) : nullptr;
}

QImage ViewExporter::picture() const
{
    const Panels::View& view = *m_bench.panels.activeView();
    const std::shared_ptr<const CellDiagnosis>& diagnosis = m_bench.session.findings().diagnosis;
    const QString run =
        diagnosis && qobject_cast<InspectorPanel*>(view.widget) ? u", in "_s + diagnosis->label : QString();
    return pictureOf(*plot(), u"%1 of %2%3. Simulated."_s.arg(view.title, titleOf(m_bench.session), run));
}

QString ViewExporter::endingWith(const QString& suffix) const
{
    return u"-%1.%2"_s.arg(m_bench.panels.activeView()->title.toLower(), suffix);
}

void ViewExporter::updateActions()
{
    const Actions& actions = m_bench.actions;
    for (QAction* action : {actions.copyTable, actions.exportTable})
        action->setEnabled(table() != nullptr);
    for (QAction* action : {actions.copyPlot, actions.exportPlot})
        action->setEnabled(plot() != nullptr);
}

void ViewExporter::copyTable()
{
    const auto work = [rows = table()->table()](const Job&) { return toQString(rows.separatedBy('\t')); };
    m_bench.jobs.start(JobKind::Copy, u"Copying…"_s, work, [this](const QString& text) {
        QGuiApplication::clipboard()->setText(text);
        m_bench.window.statusBar()->showMessage(u"Copied the table."_s, 5000);
    });
}

} // namespace pga::explorer
