#pragma once

#include "core/explore/inspect/neighbourhood.h"

#include <QObject>
#include <QPainterPath>

class QProcess;

namespace pga {

/// Where the boxes and the lines of a Neighbourhood go, in pixels.
struct GraphLayout {
    IdVector<Neighbourhood::NodeId, QRectF> boxes;
    std::vector<QPainterPath> lines; ///< In the order of the edges.
};

/// Lays graphs out from left to right with Graphviz's `dot`. That runs as a program of its own, so the window never
/// waits for it, and its licence stays apart from ours. It is given numbers, and none of the model's names.
class GraphLayouter final : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;
    ~GraphLayouter() override;

    /// Drops any layout that is under way.
    void start(const Neighbourhood& graph, const IdVector<Neighbourhood::NodeId, QSizeF>& sizes);
    void abandon();

signals:
    void laidOut(const pga::GraphLayout& layout);
    void failed(const QString& message);

private:
    QProcess* m_dot = nullptr;
};

} // namespace pga
