#include "ui/inspector/timeline_panel.h"

#include "core/explore/inspect/event_queries.h"
#include "core/explore/measured/side_by_side.h"
#include "core/explore/sweep/sweep_result.h"
#include "ui/inspector/descriptions.h"
#include "ui/inspector/legend.h"
#include "ui/inspector/measured_tables.h"
#include "ui/inspector/table_view.h"
#include "ui/inspector/timeline_plot.h"
#include "ui/text.h"

#include <QPlainTextEdit>
#include <QSplitter>
#include <QToolButton>

namespace pga {
namespace {

QToolButton* newButton(const QString& name, const QString& text, const QString& help)
{
    auto* button = new QToolButton;
    button->setObjectName(name);
    button->setText(text);
    button->setToolTip(plainToolTip(help));
    return button;
}

QLabel* newTimelineKey(QWidget* parent)
{
    std::vector<std::pair<QColor, QString>> entries;
    entries.reserve(laneCount + 2);
    for (std::size_t lane = 0; lane < laneCount; ++lane)
        entries.emplace_back(colorOf(static_cast<Lane>(lane)), u"■ "_s + toQString(nameOf(static_cast<Lane>(lane))));
    entries.insert(entries.end(), {{spillColor, u"■ spill"_s}, {selectionColor, u"■ selected"_s}});
    QLabel* key = newLegend(entries, parent);
    key->setText(key->text() + u"Pale: off the critical path"_s);
    return key;
}

} // namespace

TimelinePanel::TimelinePanel(QWidget* parent)
    : PlotPanel(new TimelinePlot, parent)
    , m_search(newSearchBox(u"Find by name"_s))
    , m_matches(new QLabel(this))
    , m_detailsPane(new QWidget(this))
    , m_details(new QPlainTextEdit(this))
    , m_follow(newButton(u"follow"_s, u"What it waited for"_s,
                         u"Select the event that kept this one from starting sooner."_s))
    , m_back(newButton(u"back"_s, u"Back"_s, u"Return to the event that waited for this one."_s))
    , m_figures(new TableView(u"measured"_s, this))
{
    m_search->setToolTip(plainToolTip(
        u"An instruction, opcode, operator or tensor. Enter finds the next, and Shift+Enter the one before."_s));
    m_matches->setObjectName(u"matches"_s);
    QToolButton* marking =
        newButton(u"mark"_s, u"Sum a range"_s, u"Drag over a range to sum it up. Dragging with Shift does so too."_s);
    marking->setCheckable(true);
    m_sidePane = newSidePane();
    auto* splitter = new QSplitter(this);
    splitter->addWidget(plot());
    splitter->addWidget(m_sidePane);
    splitter->setChildrenCollapsible(false);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({1, fontMetrics().horizontalAdvance(u'0') * 46});
    layOut(QList<QWidget*>{m_search, m_matches} + barWith({marking}), splitter, newTimelineKey(this));
    setFocusProxy(plot());
    showDetails({});

    connect(marking, &QToolButton::toggled, this, [this](bool marks) { plot()->setMarksRanges(marks); });
    connect(m_search, &QLineEdit::textChanged, m_matches, &QLabel::clear);
    connect(m_search, &QLineEdit::returnPressed, this,
            [this] { findNext(QGuiApplication::keyboardModifiers().testFlag(Qt::ShiftModifier)); });
    connect(m_follow, &QToolButton::clicked, this, &TimelinePanel::followWait);
    connect(m_back, &QToolButton::clicked, this, &TimelinePanel::goBack);
    plot()->marked = [this](Cycles from, Cycles until) {
        showDetails(describeRange(*run(), from, until));
        m_follow->hide();
        m_back->hide();
    };
}

QWidget* TimelinePanel::newSidePane()
{
    m_details->setObjectName(u"details"_s);
    m_details->setReadOnly(true);
    m_details->setFrameShape(QFrame::NoFrame);
    m_details->setMinimumHeight(30);
    QToolButton* closing = newButton(u"close details"_s, u"Close"_s, u"Put the details away."_s);
    connect(closing, &QToolButton::clicked, this, [this] {
        plot()->clearMarkedRange();
        showDetails({});
    });
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(m_follow);
    buttons->addWidget(m_back);
    buttons->addStretch();
    buttons->addWidget(closing);
    auto* details = new QVBoxLayout(m_detailsPane);
    details->setContentsMargins(0, 0, 4, 2);
    details->setSpacing(2);
    details->addWidget(m_details);
    details->addLayout(buttons);

    auto* pane = new QWidget(this);
    auto* both = new QVBoxLayout(pane);
    both->setContentsMargins({});
    both->addWidget(m_detailsPane);
    both->addWidget(m_figures);
    return pane;
}

TimelinePlot& TimelinePanel::lanes() const
{
    return *static_cast<TimelinePlot*>(plot());
}

void TimelinePanel::setProfile(std::shared_ptr<const DeviceProfile> profile)
{
    m_profile = std::move(profile);
    lanes().setProfile(m_profile);
    showSummary();
    showDetails({});
    // The names of opcodes need more room than the details do.
    static_cast<QSplitter*>(m_sidePane->parentWidget())
        ->setSizes({1, fontMetrics().horizontalAdvance(u'0') * (m_profile ? 60 : 46)});
}

QPoint TimelinePanel::positionOf(Lane lane, Cycles time) const
{
    return {qFloor(plot()->xAxis->coordToPixel(static_cast<double>(time.value))), lanes().laneRect(lane).center().y()};
}

void TimelinePanel::showDetails(const QString& text)
{
    m_details->setPlainText(text);
    m_detailsPane->setVisible(!text.isEmpty());
    m_figures->setVisible(text.isEmpty() && m_profile);
    m_sidePane->setVisible(!text.isEmpty() || m_profile);
    lanes().setShowsBreakdown(m_sidePane->isHidden());
}

void TimelinePanel::showSelection()
{
    PlotPanel::showSelection();
    plot()->clearMarkedRange();
    const EventId id = run() ? selection().event : EventId();
    if (m_trail.empty() || m_trail.back() != id)
        m_trail.assign(1, id);
    showDetails(id.valid() ? describeEvent(*run(), id) : QString());
    m_follow->show();
    m_follow->setEnabled(id.valid() && run()->timeline.events[id].waitedFor.valid());
    m_back->setVisible(m_trail.size() > 1);
}

void TimelinePanel::followWait()
{
    m_trail.push_back(run()->timeline.events[m_trail.back()].waitedFor);
    emit chosen(Selection::of(*run(), m_trail.back()));
}

void TimelinePanel::goBack()
{
    m_trail.pop_back();
    emit chosen(Selection::of(*run(), m_trail.back()));
}

void TimelinePanel::findNext(bool backwards)
{
    const std::vector<EventId> found =
        run() ? findEvents(*run(), m_search->text().trimmed().toStdString()) : std::vector<EventId>();
    if (found.empty()) {
        m_matches->setText(m_search->text().isEmpty() ? QString() : u"no match"_s);
        return;
    }
    // With no event selected the id is the largest, so the search starts at either end.
    const auto [notBefore, after] = std::ranges::equal_range(found, selection().event);
    const std::ptrdiff_t index =
        (backwards ? notBefore - found.begin() + std::ssize(found) - 1 : after - found.begin()) % std::ssize(found);
    m_matches->setText(u"%1 of %2"_s.arg(grouped(index + 1), grouped(std::ssize(found))));
    emit chosen(Selection::of(*run(), found[static_cast<std::size_t>(index)]));
    zoomToSelection();
}

QString TimelinePanel::summarize()
{
    m_figures->setTable(tableOfFigures(run(), m_profile.get()));
    m_matches->clear();
    if (!run())
        return {};
    const Inspection& shown = *run();
    QString text = durationText(shown.score.cycles);
    if (const LowerBound& bound = shown.study.lowerBound(); bound.cycles() > Cycles()) {
        text += u", %1 over the lower bound of %2"_s.arg(percentText(*distanceFromBound(shown.score, bound.cycles())),
                                                         toQString(bound.limitInWords()));
    }
    if (const Cycles spills = shown.timeline.criticalSpills.total(); spills > Cycles())
        text += u"; %1 in spills"_s.arg(percentText(shown.shareOf(spills)));
    if (shown.score.approximatedCycles > Cycles())
        text += u"; %1 approximated"_s.arg(percentText(shown.shareOf(shown.score.approximatedCycles)));
    const std::string other = m_profile ? otherProgramNote(shown, *m_profile) : std::string();
    return other.empty() ? text : toQString(other);
}

} // namespace pga
