#include "ui/inspector/graph_view.h"

#include "ui/inspector/colors.h"
#include "ui/inspector/descriptions.h"
#include "ui/text.h"

#include <QGraphicsItem>
#include <QMouseEvent>

namespace pga {
namespace {

constexpr int choiceKey = 0;
constexpr double boxPadding = 4;

/// The lines of text in a box.
QStringList linesOf(const Inspection& run, const Neighbourhood::Node& node)
{
    if (!node.modelOperator.valid())
        return {toQString(run.study.module().nameOf(node.tensor)), toQString(node.shape)};
    const OperatorCosts& costs = run.operators[node.modelOperator].costs;
    QStringList facts{toQString(run.sourceOf(node.modelOperator).type),
                      costs.instructions > 0 ? percentText(run.shareOf(costs.exposed)) : QString(),
                      node.hiddenNeighbours > 0 ? u"+%1"_s.arg(node.hiddenNeighbours) : QString()};
    facts.removeAll(QString());
    return {toQString(run.nameOf(node.modelOperator)), facts.join(u"\u00a0·\u00a0"_s), toQString(node.shape)};
}

} // namespace

QPen penOf(Passage passage)
{
    constexpr QColor grey = colorOf(Lane::DmaTrigger);
    switch (passage) {
    case Passage::Merged:
        return {savingColor, 1.5, Qt::DotLine};
    case Passage::OnChip:
        return {savingColor, 2};
    case Passage::Spilled:
        return {spillColor, 3, Qt::DashLine, Qt::FlatCap};
    case Passage::ThroughHbm:
        return {QColor(0xe0, 0x7b, 0x18), 4, Qt::SolidLine, Qt::FlatCap};
    case Passage::External:
        break;
    }
    return {grey, 1};
}

GraphView::GraphView(QWidget* parent)
    : QGraphicsView(parent)
{
    setObjectName(u"graph"_s);
    setAccessibleName(u"Graph of the operators"_s);
    setScene(new QGraphicsScene(this));
    setFrameShape(QFrame::NoFrame);
    setRenderHint(QPainter::Antialiasing);
    setDragMode(ScrollHandDrag);
    setTransformationAnchor(AnchorUnderMouse);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumHeight(60);
}

QSizeF GraphView::sizeOf(const Neighbourhood::Node& node) const
{
    const int lines = node.modelOperator.valid() ? 3 : 2;
    return {fontMetrics().horizontalAdvance(u'0') * 20.0, lines * fontMetrics().height() + 2 * boxPadding};
}

void GraphView::clear()
{
    scene()->clear();
    m_choices.clear();
    m_producer = m_user = {};
}

void GraphView::showGraph(const Inspection& run, const Neighbourhood& graph, const GraphLayout& layout)
{
    clear();
    const Neighbourhood::NodeId centre(0);
    for (std::size_t index = 0; index < graph.edges.size(); ++index) {
        const Neighbourhood::Edge& edge = graph.edges[index];
        addLine(run, edge, layout.lines[index]);
        if (edge.to == centre && !m_producer.isOfOperator)
            m_producer = Selection::of(run, graph.nodes[edge.from].modelOperator);
        if (edge.from == centre && !m_user.isOfOperator)
            m_user = Selection::of(run, graph.nodes[edge.to].modelOperator);
    }
    for (const Neighbourhood::NodeId id : graph.nodes.ids())
        addBox(run, graph.nodes[id], layout.boxes[id], id == centre);
    m_centre = layout.boxes[centre].center();
    setSceneRect(scene()->itemsBoundingRect().adjusted(-6, -6, 6, 6));
    fit();
}

void GraphView::addBox(const Inspection& run, const Neighbourhood::Node& node, const QRectF& rect, bool isCentre)
{
    const ModelOperatorId id = node.modelOperator;
    const Cycles most =
        run.operators.costliest.empty() ? Cycles() : run.operators[run.operators.costliest.front()].costs.exposed;
    const double heat = id.valid() && most > Cycles() ? ratio(run.operators[id].costs.exposed, most) : 0;
    QPainterPath outline;
    outline.addRoundedRect(rect, id.valid() ? 3 : 12, id.valid() ? 3 : 12);
    QGraphicsItem* box = scene()->addPath(outline, isCentre ? QPen(selectionColor, 3) : QPen(greyOf(palette(), 0.4F)),
                                          faded(spillColor, palette(), static_cast<float>(0.55 * std::sqrt(heat))));
    if (id.valid()) {
        const QString hidden = node.hiddenNeighbours > 0
            ? u"\n%1 more of its edges are not shown."_s.arg(node.hiddenNeighbours)
            : QString();
        makeChoosable(*box, Selection::of(run, id), describeOperator(run, id) + hidden);
    } else {
        makeChoosable(*box, Selection::of(run, node.tensor), describeTensor(run, node.tensor));
    }
    QPointF place = rect.topLeft() + QPointF(boxPadding + 2, boxPadding);
    for (const QString& line : linesOf(run, node)) {
        const bool isName = place.y() < rect.top() + 2 * boxPadding;
        const QString plain = isName ? line.simplified() : line;
        auto* text =
            new QGraphicsSimpleTextItem(fontMetrics().elidedText(plain, isName ? Qt::ElideLeft : Qt::ElideMiddle,
                                                                 qRound(rect.width() - 3 * boxPadding)),
                                        box);
        text->setFont(font());
        text->setBrush(greyOf(palette(), isName ? 1 : 0.8F));
        text->setPos(place);
        place.ry() += fontMetrics().height();
    }
}

void GraphView::addLine(const Inspection& run, const Neighbourhood::Edge& edge, const QPainterPath& path)
{
    if (path.isEmpty())
        return;
    const QPen pen = penOf(edge.passage);
    QGraphicsItem* line = scene()->addPath(path, pen);
    const QPointF tip = path.currentPosition();
    const double size = 4 + pen.widthF() / 2;
    QTransform towards = QTransform::fromTranslate(tip.x(), tip.y());
    towards.rotate(-path.angleAtPercent(0.98));
    auto* head =
        new QGraphicsPolygonItem(towards.map(QPolygonF({{1, 0}, {-2 * size, -size}, {-2 * size, size}})), line);
    head->setPen(Qt::NoPen);
    head->setBrush(pen.color());
    const QString state = toQString(edge.shape + (edge.shape.empty() ? "" : ", ") + std::string(nameOf(edge.passage)));
    if (edge.tensor.valid())
        makeChoosable(*line, Selection::of(run, edge.tensor), state + u'\n' + describeTensor(run, edge.tensor));
    else
        line->setToolTip(
            plainToolTip(state + u"\nThe value is never stored: it goes straight from one instruction to the next."_s));
}

void GraphView::makeChoosable(QGraphicsItem& item, const Selection& selection, const QString& toolTip)
{
    item.setData(choiceKey, static_cast<qulonglong>(m_choices.size()));
    item.setToolTip(plainToolTip(toolTip));
    m_choices.push_back(selection);
}

/// All of it if that is legible, and otherwise the centre's surroundings.
void GraphView::fit()
{
    constexpr double smallestLegible = 0.75;
    const QSizeF whole = sceneRect().size().expandedTo({1, 1});
    const double fitting = std::min(viewport()->width() / whole.width(), viewport()->height() / whole.height());
    const double factor = std::clamp(fitting, smallestLegible, 1.0);
    setTransform(QTransform::fromScale(factor, factor));
    centerOn(m_centre);
}

void GraphView::mousePressEvent(QMouseEvent* event)
{
    m_pressedAt = event->pos();
    QGraphicsView::mousePressEvent(event);
}

void GraphView::mouseReleaseEvent(QMouseEvent* event)
{
    QGraphicsView::mouseReleaseEvent(event);
    if (event->button() != Qt::LeftButton || (event->pos() - m_pressedAt).manhattanLength() > 3)
        return;
    for (const QGraphicsItem* item : items(QRect(event->pos() - QPoint(2, 2), QSize(5, 5)))) {
        if (const QVariant choice = item->topLevelItem()->data(choiceKey); choice.isValid()) {
            emit chosen(Selection(m_choices[choice.toULongLong()]));
            return;
        }
    }
}

void GraphView::keyPressEvent(QKeyEvent* event)
{
    const Selection next = event->key() == Qt::Key_Left ? m_producer : m_user;
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        emit activated();
    else if (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right)
        QGraphicsView::keyPressEvent(event);
    else if (next.isOfOperator)
        emit chosen(next);
}

void GraphView::wheelEvent(QWheelEvent* event)
{
    const double wanted = transform().m11() * std::pow(1.2, event->angleDelta().y() / 120.0);
    const double factor = std::clamp(wanted, 0.2, 2.5) / transform().m11();
    scale(factor, factor);
}

void GraphView::resizeEvent(QResizeEvent* event)
{
    QGraphicsView::resizeEvent(event);
    fit();
}

} // namespace pga
