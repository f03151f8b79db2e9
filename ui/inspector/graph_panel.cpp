#include "ui/inspector/graph_panel.h"

#include "ui/inspector/graph_view.h"
#include "ui/inspector/legend.h"
#include "ui/line_label.h"

#include <QEvent>
#include <QSpinBox>

namespace pga {

GraphPanel::GraphPanel(QWidget* parent)
    : InspectorPanel(Updates::WhenShown, parent)
    , m_view(new GraphView(this))
    , m_reach(new QSpinBox(this))
{
    m_reach->setRange(1, 12);
    m_reach->setValue(2);
    m_reach->setSuffix(u" steps"_s);
    m_reach->setAccessibleName(u"How far the graph reaches"_s);
    m_reach->setToolTip(plainToolTip(u"How far to go from the selected operator, in each direction."_s));
    auto* hint = new LineLabel(u"graph hint"_s, this);
    hint->setLine(u"Redder costs more. Click a box to go there."_s);
    std::vector<std::pair<QColor, QString>> passages;
    for (const auto& [passage, mark] : {std::pair(Passage::Merged, u"┈"_s), std::pair(Passage::OnChip, u"━"_s),
                                        std::pair(Passage::ThroughHbm, u"▬"_s), std::pair(Passage::Spilled, u"╍"_s),
                                        std::pair(Passage::External, u"─"_s)})
        passages.emplace_back(penOf(passage).color(), mark + u' ' + toQString(nameOf(passage)));
    layOut({m_reach, hint, newLegend(passages, this)}, m_view);

    connect(m_reach, &QSpinBox::valueChanged, this, &GraphPanel::startLayout);
    connect(m_view, &GraphView::chosen, this, &InspectorPanel::chosen);
    connect(m_view, &GraphView::activated, this, &InspectorPanel::codeRequested);
    connect(&m_layouter, &GraphLayouter::failed, this, &InspectorPanel::showMessage);
    connect(&m_layouter, &GraphLayouter::laidOut, this, [this](const GraphLayout& layout) {
        m_layout = layout;
        showContent();
        draw();
    });
}

std::optional<QPoint> GraphPanel::positionOf(ModelOperatorId id) const
{
    for (const Neighbourhood::NodeId node : m_graph.nodes.ids()) {
        if (m_layout && m_graph.nodes[node].modelOperator == id)
            return m_view->mapFromScene(m_layout->boxes[node].center());
    }
    return std::nullopt;
}

void GraphPanel::showInspection()
{
    m_layouter.abandon();
    m_layout.reset();
    m_centre = {};
    m_view->clear();
    showContentIfRun();
}

void GraphPanel::showSelection()
{
    if (run() != nullptr && std::exchange(m_centre, operatorOrCostliest()) != operatorOrCostliest())
        startLayout();
}

void GraphPanel::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        QMetaObject::invokeMethod(this, &GraphPanel::draw, Qt::QueuedConnection); // Once the view has the colours too.
}

void GraphPanel::startLayout()
{
    if (!run())
        return;
    constexpr std::size_t nodesForEachStep = 10;
    m_layout.reset();
    m_graph = neighbourhoodOf(*run(), m_centre, m_reach->value(),
                              nodesForEachStep * static_cast<std::size_t>(m_reach->value() + 1));
    IdVector<Neighbourhood::NodeId, QSizeF> sizes;
    for (const Neighbourhood::Node& node : m_graph.nodes)
        sizes.add(m_view->sizeOf(node));
    m_layouter.start(m_graph, sizes);
}

void GraphPanel::draw()
{
    if (m_layout)
        m_view->showGraph(*run(), m_graph, *m_layout);
}

} // namespace pga
