#include "ui/inspector/plot_panel.h"

#include "ui/inspector/time_plot.h"
#include "ui/line_label.h"

#include <QToolButton>

namespace pga {

PlotPanel::PlotPanel(TimePlot* plot, QWidget* parent)
    : InspectorPanel(Updates::AtOnce, parent)
    , m_plot(plot)
    , m_summary(new LineLabel(u"summary"_s, this))
    , m_zoomIn(new QToolButton(this))
    , m_zoomOut(new QToolButton(this))
{
    m_plot->setParent(this);
    m_plot->moved = [this](QCPRange range) { emit timeRangeChanged(range.lower, range.upper); };
    m_plot->chosen = [this](const Selection& selection) { emit chosen(selection); };

    m_zoomIn->setObjectName(u"zoomIn"_s);
    m_zoomIn->setText(u"Zoom to selection"_s);
    m_zoomIn->setToolTip(plainToolTip(u"Show the time of the selected operator, tensor or event."_s));
    connect(m_zoomIn, &QToolButton::clicked, this, &PlotPanel::zoomToSelection);
    m_zoomOut->setObjectName(u"zoomOut"_s);
    m_zoomOut->setText(u"Whole run"_s);
    m_zoomOut->setToolTip(
        plainToolTip(u"Zoom out (Home).\nThe wheel and + and - zoom; dragging and the arrow keys pan."_s));
    connect(m_zoomOut, &QToolButton::clicked, this, [this] { m_plot->moveTo(m_plot->wholeRange()); });
}

void PlotPanel::showInspection()
{
    const std::shared_ptr<const Module> module = run() ? run()->study.sharedModule() : nullptr;
    m_plot->setRun(run(), module && std::exchange(m_module, module).lock() == module);
    showSummary();
    showContentIfRun();
}

void PlotPanel::showSummary()
{
    m_summary->setLine(summarize());
}

void PlotPanel::zoomToSelection()
{
    if (const std::optional<QCPRange> range = m_plot->selectedRange())
        m_plot->moveTo((*range - range->center()) * 1.3 + range->center());
}

std::pair<double, double> PlotPanel::timeRange() const
{
    return {m_plot->xAxis->range().lower, m_plot->xAxis->range().upper};
}

void PlotPanel::setTimeRange(double from, double until)
{
    m_plot->setView({from, until});
}

QList<QWidget*> PlotPanel::barWith(const QList<QWidget*>& extras) const
{
    return QList<QWidget*>{m_summary} + extras + QList<QWidget*>{m_zoomIn, m_zoomOut};
}

void PlotPanel::showSelection()
{
    m_plot->setSelection(selection());
    m_zoomIn->setEnabled(m_plot->selectedRange().has_value());
}

} // namespace pga
