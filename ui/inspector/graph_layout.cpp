#include "ui/inspector/graph_layout.h"

#include "ui/text.h"

#include <QProcess>

namespace pga {
namespace {

constexpr double pixelsPerInch = 72;

QByteArray dotSourceOf(const Neighbourhood& graph, const IdVector<Neighbourhood::NodeId, QSizeF>& sizes)
{
    QString source = u"digraph { rankdir=LR; ranksep=0.45; nodesep=0.12; node [shape=box, fixedsize=true, label=\"\"]; "
                     "edge [arrowhead=none];\n"_s;
    for (const Neighbourhood::NodeId id : sizes.ids())
        source += u"%1 [width=%2, height=%3];\n"_s.arg(id.value)
                      .arg(sizes[id].width() / pixelsPerInch)
                      .arg(sizes[id].height() / pixelsPerInch);
    for (const Neighbourhood::Edge& edge : graph.edges)
        source += u"%1 -> %2;\n"_s.arg(edge.from.value).arg(edge.to.value);
    return (source + u'}').toLatin1();
}

/// Reads "node NAME X Y WIDTH HEIGHT …" and "edge FROM TO COUNT X Y …", in inches and with y upwards.
std::optional<GraphLayout> layoutIn(QByteArray plain, const Neighbourhood& graph)
{
    GraphLayout layout;
    layout.boxes.resize(graph.nodes.size());
    layout.lines.resize(graph.edges.size());
    for (const QByteArray& line : plain.replace("\\\n", "").split('\n')) {
        const QList<QByteArray> words = line.split(' ');
        const auto idAt = [&](qsizetype index) { return Neighbourhood::NodeId(words.value(index).toUInt()); };
        const auto pointAt = [&](qsizetype index) {
            return QPointF(words.value(index).toDouble(), -words.value(index + 1).toDouble()) * pixelsPerInch;
        };
        if (words.front() == "node" && idAt(1).value < layout.boxes.size()) {
            layout.boxes[idAt(1)] = QRectF(pointAt(2) - pointAt(4) / 2, pointAt(2) + pointAt(4) / 2).normalized();
            continue;
        }
        for (std::size_t index = 0; words.front() == "edge" && index < graph.edges.size(); ++index) {
            QPainterPath& path = layout.lines[index];
            if (!path.isEmpty() || graph.edges[index].from != idAt(1) || graph.edges[index].to != idAt(2))
                continue;
            path.moveTo(pointAt(4));
            for (qsizetype word = 6; word + 6 <= std::min<qsizetype>(4 + 2 * words.value(3).toLongLong(), words.size());
                 word += 6)
                path.cubicTo(pointAt(word), pointAt(word + 2), pointAt(word + 4));
            break;
        }
    }
    return std::ranges::any_of(layout.boxes, &QRectF::isEmpty) ? std::nullopt : std::optional(layout);
}

} // namespace

GraphLayouter::~GraphLayouter()
{
    abandon();
    for (QProcess* dot : findChildren<QProcess*>())
        dot->waitForFinished();
}

void GraphLayouter::start(const Neighbourhood& graph, const IdVector<Neighbourhood::NodeId, QSizeF>& sizes)
{
    abandon();
    QProcess* dot = m_dot = new QProcess(this);
    connect(dot, &QProcess::errorOccurred, this, [this, dot](QProcess::ProcessError error) {
        if (error != QProcess::FailedToStart)
            return;
        dot->deleteLater();
        if (dot != m_dot)
            return;
        m_dot = nullptr;
        emit failed(
            u"The graph needs Graphviz's program dot, which could not be started. Install the package graphviz."_s);
    });
    connect(dot, &QProcess::finished, this, [this, dot, graph] {
        dot->deleteLater();
        if (dot != m_dot)
            return;
        m_dot = nullptr;
        if (const std::optional<GraphLayout> layout = layoutIn(dot->readAllStandardOutput(), graph))
            emit laidOut(*layout);
        else
            emit failed(u"Graphviz's dot gave no layout. "_s
                        + QString::fromLocal8Bit(dot->readAllStandardError().left(300)));
    });
    connect(dot, &QProcess::started, this, [dot, source = dotSourceOf(graph, sizes)] {
        dot->write(source);
        dot->closeWriteChannel();
    });
    dot->start(u"dot"_s, {u"-Tplain"_s});
}

void GraphLayouter::abandon()
{
    if (QProcess* dot = std::exchange(m_dot, nullptr))
        dot->kill();
}

} // namespace pga
