#include "ui/inspector/flame_panel.h"

#include "core/explore/inspect/flame.h"
#include "ui/heatmap/color_scale.h"
#include "ui/inspector/colors.h"
#include "ui/inspector/descriptions.h"
#include "ui/inspector/legend.h"
#include "ui/line_label.h"
#include "ui/pictures.h"

#include <QKeyEvent>
#include <QScrollArea>
#include <QToolButton>
#include <QToolTip>
#include <QVBoxLayout>

#include <algorithm>

namespace pga {

class FlamePanel::View final : public QWidget {
public:
    explicit View(FlamePanel* panel)
        : QWidget(panel)
        , m_panel(panel)
    {
        setObjectName(u"flame"_s);
        setAccessibleName(u"Flame graph"_s);
        setFocusPolicy(Qt::StrongFocus);
        markAsPlot(*this);
    }

    std::span<const Frame> frames() const { return m_flame ? std::span(m_flame->frames) : std::span<const Frame>(); }

    void showRun()
    {
        m_flame = m_panel->run() ? std::optional(Flame(*m_panel->run())) : std::nullopt;
        m_current = nullptr;
        std::size_t depth = 0;
        for (const Frame& frame : frames())
            depth = std::max(depth, frame.depth);
        setMinimumHeight(static_cast<int>(depth + 1) * rowHeight());
        zoomTo(nullptr);
    }

    /// A scope that the user chose stands for its costliest operator, and stays the current frame.
    void follow(ModelOperatorId selected)
    {
        if (m_current == nullptr || operatorOf(*m_current) != selected) {
            m_current =
                find([&](const Frame& frame) { return selected.valid() && frame.line.modelOperator == selected; });
            if (m_current != nullptr && !rectOf(*m_current).intersects(rect()))
                zoomTo(nullptr);
        }
        m_panel->m_status->setLine(
            m_current ? briefOf(*m_current)
                      : u"Each box is as wide as its time. Double-click a scope, or press Enter, to zoom in."_s);
        update();
    }

    /// Null for the whole run.
    void zoomTo(const Frame* frame)
    {
        m_zoomed = frame != nullptr && frame->depth > 0 ? frame : nullptr;
        m_panel->m_zoomOut->setEnabled(m_zoomed != nullptr);
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter painter(this);
        painter.fillRect(rect(), palette().base());
        for (const Frame& frame : frames()) {
            const QRectF box = rectOf(frame) & QRectF(rect());
            if (box.width() < 0.3)
                continue;
            // Scopes are paler, so that the operators stand out.
            const QColor color = faded(colorOf(frame.cause), palette(), frame.line.modelOperator.valid() ? 1 : 0.5F);
            painter.fillRect(box.adjusted(0, 0, box.width() > 3 ? -1 : 0, -1), color);
            painter.setPen(inkOn(color));
            painter.drawText(box.adjusted(3, 0, -3, -1), Qt::AlignVCenter, labelOf(frame, qFloor(box.width()) - 6));
        }
        if (m_current != nullptr) {
            painter.setPen(QPen(selectionColor, 3));
            painter.drawRect((rectOf(*m_current) & QRectF(rect())).adjusted(1, 1, -1, -2));
        }
    }

    void mousePressEvent(QMouseEvent* event) override { choose(frameAt(event->position())); }
    void mouseDoubleClickEvent(QMouseEvent* /*event*/) override { enter(); }

    void keyPressEvent(QKeyEvent* event) override
    {
        const int key = event->key();
        if (key == Qt::Key_Return || key == Qt::Key_Enter)
            enter();
        else if (key == Qt::Key_Home || key == Qt::Key_Backspace)
            zoomTo(nullptr);
        else if (key >= Qt::Key_Left && key <= Qt::Key_Down && !frames().empty())
            choose(m_current != nullptr ? neighbourOf(*m_current, key) : &frames().front());
        else
            QWidget::keyPressEvent(event);
    }

    bool event(QEvent* event) override
    {
        if (event->type() != QEvent::ToolTip)
            return QWidget::event(event);
        const QPoint place = static_cast<QHelpEvent*>(event)->pos();
        if (const Frame* frame = frameAt(place)) {
            const Inspection& run = *m_panel->run();
            const QString text = frame->line.modelOperator.valid()
                ? describeOperator(run, frame->line.modelOperator)
                : toQString(frame->label) + u'\n' + describeCosts(run, tree().costsOf(run, frame->line));
            QToolTip::showText(mapToGlobal(place), plainToolTip(text), this, rectOf(*frame).toRect());
        }
        return true;
    }

private:
    const OperatorTree& tree() const { return m_panel->run()->treeBy(m_flame->grouping); }
    int rowHeight() const { return fontMetrics().height() + 8; }

    template <typename Predicate>
    const Frame* find(const Predicate& holds) const
    {
        const auto found = std::ranges::find_if(frames(), holds);
        return found == frames().end() ? nullptr : &*found;
    }

    const Frame* frameAt(QPointF place) const
    {
        return find([&](const Frame& frame) { return rectOf(frame).contains(place); });
    }

    QRectF rectOf(const Frame& frame) const
    {
        const Frame& whole = m_zoomed != nullptr ? *m_zoomed : frames().front();
        const Cycles span = std::max(whole.cycles, Cycles(1));
        return {width() * ratio(frame.from - whole.from, span), static_cast<double>(frame.depth) * rowHeight(),
                width() * ratio(frame.cycles, span), static_cast<double>(rowHeight())};
    }

    ModelOperatorId operatorOf(const Frame& frame) const
    {
        return frame.line.modelOperator.valid() ? frame.line.modelOperator
                                                : tree().groups()[frame.line.group].costliest;
    }

    /// In at most `room` pixels. A letter or two of a name would tell nothing.
    QString labelOf(const Frame& frame, int room) const
    {
        const QFontMetrics metrics = fontMetrics();
        if (room < metrics.averageCharWidth())
            return {};
        for (const QString& label : {toQString(frame.label), toQString(frame.shortLabel)}) {
            if (metrics.horizontalAdvance(label) <= room)
                return label;
        }
        const QString elided = elidedName(toQString(frame.shortLabel), metrics, room);
        return elided.size() > 4 ? elided : QString();
    }

    QString briefOf(const Frame& frame) const
    {
        return u"%1 · %2 (%3) · mostly %4"_s.arg(toQString(frame.label), durationText(frame.cycles),
                                                 percentText(m_panel->run()->shareOf(frame.cycles)),
                                                 toQString(nameOf(frame.cause)));
    }

    /// The frame itself if it has none on that side.
    const Frame* neighbourOf(const Frame& frame, int key) const
    {
        const Frame* found = &frame;
        for (const Frame& other : frames()) {
            const bool isBefore = &other < &frame;
            if (key == Qt::Key_Down ? &other == &frame + 1 && other.depth > frame.depth
                                    : other.depth + (key == Qt::Key_Up ? 1 : 0) == frame.depth && &other != &frame
                        && isBefore == (key != Qt::Key_Right)) {
                found = &other;
                if (!isBefore)
                    break;
            }
        }
        return found;
    }

    void choose(const Frame* frame)
    {
        m_current = frame;
        if (frame != nullptr && !rectOf(*frame).intersects(rect()))
            zoomTo(nullptr);
        const ModelOperatorId id = frame != nullptr ? operatorOf(*frame) : ModelOperatorId();
        follow(id);
        if (m_panel->run())
            emit m_panel->chosen(Selection::of(*m_panel->run(), id));
    }

    void enter()
    {
        if (m_current != nullptr && m_current->line.modelOperator.valid())
            emit m_panel->codeRequested();
        else
            zoomTo(m_current);
    }

    FlamePanel* m_panel;
    std::optional<Flame> m_flame;
    const Frame* m_current = nullptr;
    const Frame* m_zoomed = nullptr;
};

FlamePanel::FlamePanel(QWidget* parent)
    : InspectorPanel(Updates::WhenShown, parent)
    , m_view(new View(this))
    , m_status(new LineLabel(u"flame status"_s, this))
    , m_legend(newLegend({}, this))
    , m_zoomOut(new QToolButton(this))
{
    m_zoomOut->setText(u"Whole run"_s);
    m_zoomOut->setToolTip(u"Zoom out (Home)"_s);
    connect(m_zoomOut, &QToolButton::clicked, this, [this] { m_view->zoomTo(nullptr); });
    auto* area = new QScrollArea(this);
    area->setWidget(m_view);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setMinimumHeight(40);
    layOut({m_status, m_zoomOut}, area, m_legend);
    setFocusProxy(m_view);
}

void FlamePanel::showInspection()
{
    m_view->showRun();
    m_legend->setText(run() ? causesLegendHtml(m_view->frames(), &Frame::cause) : QString());
    showContentIfRun();
}

void FlamePanel::showSelection()
{
    if (run())
        m_view->follow(selection().modelOperator);
}

} // namespace pga
