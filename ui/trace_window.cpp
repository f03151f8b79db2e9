#include "ui/trace_window.h"

#include "ui/icons.h"
#include "ui/inspector/measured_tables.h"
#include "ui/inspector/table_view.h"
#include "ui/inspector/timeline_plot.h"
#include "ui/text.h"

#include <QLabel>
#include <QSplitter>

namespace pga {

TraceWindow::TraceWindow()
    : m_summary(new QLabel(this))
    , m_plot(new TimelinePlot)
    , m_figures(new TableView(u"measured alone"_s, this))
{
    m_summary->setObjectName(u"trace summary"_s);
    m_summary->setTextFormat(Qt::PlainText);
    m_summary->setWordWrap(true);
    m_plot->setShowsBreakdown(false);
    auto* splitter = new QSplitter(this);
    splitter->addWidget(m_plot);
    splitter->addWidget(m_figures);
    splitter->setChildrenCollapsible(false);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({1, fontMetrics().horizontalAdvance(u'0') * 46});
    auto* box = new QVBoxLayout(this);
    box->addWidget(m_summary);
    box->addWidget(splitter, 1);
    addAction(u"Close"_s, QKeySequence::Close, this, &QWidget::close);
    setWindowIcon(applicationIcon());
    setFocusProxy(m_plot);
    resize(1280, 480);
}

void TraceWindow::setProfile(const std::shared_ptr<const DeviceProfile>& profile)
{
    setWindowTitle(plainWindowTitle(toQString(profile->file)) + u" — PGA Explorer"_s);
    QStringList lines{
        u"Measured on %1, from the first DMA trigger; a cycle is 1 ns. The wheel zooms, and dragging pans. To see a "
        "replay beside it, open its NEFF, and then this file again."_s.arg(toQString(profile->deviceName()))};
    for (const std::string& warning : profile->warnings)
        lines << toQString(warning);
    m_summary->setText(lines.join(u'\n'));
    m_plot->setProfile(profile);
    m_figures->setTable(tableOfFigures(*profile));
}

} // namespace pga
