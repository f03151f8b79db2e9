#include "ui/inspector/plot_panel.h"

#include "ui/inspector/line_label.h"
#include "ui/inspector/time_plot.h"

#include <QToolButton>

namespace pga {

PlotPanel::PlotPanel(TimePlot* plot, QWidget* parent)
    : InspectorPanel(parent)
    , m_plot(plot)
    , m_summary(new LineLabel(u"summary"_s, this))
    , m_zoomToTensor(new QToolButton(this))
    , m_zoomOut(new QToolButton(this))
{
    m_plot->setParent(this);
    m_plot->moved = [this](QCPRange range) { emit timeRangeChanged(range.lower, range.upper); };
    m_plot->chosen = [this](TensorId tensor) { chooseTensor(tensor); };
    m_plot->menuRequested = [this](TensorId tensor, QPoint position) {
        showTensorMenu(*m_inspection, tensor, position);
    };

    m_zoomToTensor->setObjectName(u"zoomToTensor"_s);
    m_zoomToTensor->setText(u"Zoom to tensor"_s);
    m_zoomToTensor->setToolTip(plainToolTip(u"Show the time in which the selected tensor is in use."_s));
    connect(m_zoomToTensor, &QToolButton::clicked, this, [this] {
        const QCPRange range = *m_plot->selectedRange();
        m_plot->moveTo((range - range.center()) * 1.3 + range.center());
    });
    m_zoomOut->setObjectName(u"zoomOut"_s);
    m_zoomOut->setText(u"Whole run"_s);
    m_zoomOut->setToolTip(
        plainToolTip(u"Zoom out (Home).\nThe wheel and + and - zoom; dragging and the arrow keys pan."_s));
    connect(m_zoomOut, &QToolButton::clicked, this, [this] { m_plot->moveTo(m_plot->wholeRange()); });
}

void PlotPanel::setInspection(const std::shared_ptr<const Inspection>& inspection)
{
    const Inspection* run = inspection && inspection->score.feasible() ? inspection.get() : nullptr;
    m_plot->setRun(run, run != nullptr && m_inspection && &run->study.module() == &m_inspection->study.module());
    m_inspection = inspection;
    m_summary->setLine(summarize(run));
    showSelection();
    showRunOf(m_inspection.get());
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
    return QList<QWidget*>{m_summary} + extras + QList<QWidget*>{m_zoomToTensor, m_zoomOut};
}

void PlotPanel::showSelection()
{
    m_plot->setSelected(selectedTensor());
    m_zoomToTensor->setEnabled(m_plot->selectedRange().has_value());
}

} // namespace pga
