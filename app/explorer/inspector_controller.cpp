#include "app/explorer/inspector_controller.h"

#include "core/explore/inspect/comparison.h"
#include "ui/inspector/changes_panel.h"
#include "ui/inspector/memory_panel.h"
#include "ui/inspector/timeline_panel.h"
#include "ui/text.h"

#include <QDockWidget>

namespace pga::explorer {
namespace {

QStringList approximatedOperatorsOf(const Inspection& inspection)
{
    constexpr qsizetype longestList = 12;
    QStringList lines;
    std::size_t unlisted = 0;
    for (const OperatorTime& time : inspection.operators) {
        if (!time.isApproximated || !time.id.valid())
            continue;
        if (lines.size() == longestList) {
            ++unlisted;
            continue;
        }
        const ModelOperator& named = inspection.study.module().tables->modelOperators[time.id];
        lines << u"%1 (%2): %3%"_s.arg(
            toQString(named.name), toQString(named.type),
            QString::number(100 * ratio(time.approximatedCycles, std::max(inspection.score.cycles, Cycles(1))), 'f',
                            2));
    }
    if (unlisted > 0)
        lines << u"and %1 more"_s.arg(unlisted);
    if (!lines.empty())
        lines.prepend(u"Shares of the cycles of %1:"_s.arg(toQString(inspection.label())));
    return lines;
}

} // namespace

InspectorController::InspectorController(Workbench& bench)
    : m_bench(bench)
    , m_session(bench.session)
{
    const Panels& panels = bench.panels;
    for (InspectorPanel* panel : m_bench.panels.inspectors()) {
        connect(panel, &InspectorPanel::skipRequested, this, &InspectorController::skip);
        for (InspectorPanel* other : m_bench.panels.inspectors()) {
            if (other != panel)
                connect(panel, &InspectorPanel::tensorSelected, other, &InspectorPanel::selectTensor);
        }
    }
    connect(panels.timeline, &TimelinePanel::timeRangeChanged, panels.memory, &MemoryPanel::setTimeRange);
    connect(panels.memory, &MemoryPanel::timeRangeChanged, panels.timeline, &TimelinePanel::setTimeRange);
    m_session.onChange(Session::ScoresChange | Session::SelectionChange | Session::ReferenceChange, this,
                       &InspectorController::followSelection);
    connect(bench.actions.inspectBaseline, &QAction::toggled, this, &InspectorController::followSelection);
    // Measuring the changes takes many simulations, so it waits until someone looks.
    connect(qobject_cast<QDockWidget*>(panels.changes->parentWidget()), &QDockWidget::visibilityChanged, this,
            [this](bool visible) {
                m_showsChanges = visible;
                followComparison();
            });
    connect(&m_session, &Session::opened, this, [this] {
        for (InspectorPanel* panel : m_bench.panels.inspectors())
            panel->selectTensor({});
    });
}

void InspectorController::skip(const QString& name, bool skipped)
{
    m_session.change([&](SweepSettings& settings) {
        std::erase(settings.limits.skip, name.toStdString());
        if (skipped)
            settings.limits.skip.push_back(name.toStdString());
    });
}

InspectorController::Focus InspectorController::wantedFocus() const
{
    if (m_session.study() && m_bench.actions.inspectBaseline->isChecked())
        return {m_session.document()};
    if (m_session.study() && m_session.hasSettledSelection())
        return {m_session.document(), m_session.result().grid.knobsOf(m_session.selected())};
    return {};
}

/// What is pinned, or else the first of the winner, the stock cell and the baseline that is not the focus itself.
InspectorController::Focus InspectorController::wantedReference() const
{
    if (const std::optional<Reference>& reference = m_session.reference())
        return {reference->document, reference->knobs};
    const CellId winner = winnerOf(m_session.result());
    if (winner.valid() && m_session.result().grid.knobsOf(winner) != m_focus.knobs)
        return {m_focus.document, m_session.result().grid.knobsOf(winner)};
    if (m_focus.knobs != stockKnobs)
        return {m_focus.document, stockKnobs};
    return {m_focus.document};
}

QString InspectorController::absenceText() const
{
    if (m_session.document() && !m_session.study())
        return u"A record holds no instructions. Open its module to inspect a cell."_s;
    if (m_focus.document)
        return u"Inspecting…"_s;
    return m_session.isSweeping() ? u"Select a cell, or wait for the winner."_s : u"Select a cell."_s;
}

void InspectorController::followSelection()
{
    m_bench.actions.inspectBaseline->setEnabled(m_session.study() != nullptr);
    if (Focus wanted = wantedFocus(); wanted != m_focus) {
        std::swap(wanted, m_focus);
        // Another cell's content may stand for a moment, under its own label. Another document's may not.
        if (wanted.document != m_focus.document)
            setInspection(nullptr);
        startInspecting();
        m_bench.jobs.discard(std::move(wanted.document));
    }
    if (!m_inspection) {
        for (InspectorPanel* panel : m_bench.panels.inspectors())
            panel->showMessage(absenceText());
    }
    followComparison();

    const QStringList approximated = m_inspection ? approximatedOperatorsOf(*m_inspection) : QStringList();
    if (approximated != m_session.findings().approximated)
        m_session.addFindings([&](Findings& findings) { findings.approximated = approximated; });
}

void InspectorController::startInspecting()
{
    if (!m_focus.document) {
        m_bench.jobs.abandon(JobKind::Inspect);
        return;
    }
    const auto work = [focus = m_focus, levels = m_session.result().grid.levels](const Job& job) {
        return inspect(*focus.document->study, focus.knobs, job.stop, levels);
    };
    m_bench.jobs.start(JobKind::Inspect, {}, work, [this](std::shared_ptr<const Inspection> inspection) {
        setInspection(std::move(inspection));
        followSelection();
    });
}

void InspectorController::setInspection(std::shared_ptr<const Inspection> inspection)
{
    m_inspection.swap(inspection);
    for (InspectorPanel* panel : m_bench.panels.inspectors())
        panel->setInspection(m_inspection);
    m_bench.jobs.discard(std::move(inspection));
}

void InspectorController::followComparison()
{
    const bool isInspected = m_inspection && m_inspection->knobs == m_focus.knobs;
    Pair wanted = isInspected ? Pair{wantedReference(), m_focus} : Pair();
    if (wanted == m_pair)
        return;
    // A hidden panel needs nothing new, but must not keep what is old.
    if (!m_showsChanges)
        wanted = {};
    std::swap(wanted, m_pair);
    if (wanted != m_pair) {
        m_bench.jobs.abandon(JobKind::Compare);
        setComparison(nullptr);
        m_bench.panels.changes->showMessage(m_pair.before.document ? u"Comparing…"_s : absenceText());
        m_bench.jobs.discard(std::make_shared<Pair>(std::move(wanted)));
    }

    if (!m_pair.before.document)
        return;
    if (!m_pair.before.document->study)
        m_bench.panels.changes->showMessage(u"The summary names the tensors that the record treats differently."_s);
    else if (m_pair.before.document->study->sharedModule() == m_pair.after.document->study->sharedModule())
        compareCellsOf(m_pair);
    else
        compareModulesOf(m_pair);
}

void InspectorController::compareCellsOf(const Pair& pair)
{
    const auto work = [this, before = pair.before, after = m_inspection](const Job& job) {
        auto comparison = compareCells(inspect(*before.document->study, before.knobs, job.stop), after);
        if (!comparison->awaitsMeasuring)
            return comparison;
        job.post([this, comparison] { setComparison(comparison); });
        return measureChanges(*comparison, job.executor, job.stop);
    };
    m_bench.jobs.start(JobKind::Compare, {}, work,
                       [this](std::shared_ptr<const Comparison> comparison) { setComparison(std::move(comparison)); });
}

void InspectorController::compareModulesOf(const Pair& pair)
{
    // The panels' tensors are those of the open module, so it comes first.
    const QString otherFile = m_session.reference()->otherFile;
    const auto work = [pair, name = m_session.request().source.name().toStdString(),
                       otherName = otherFile.isEmpty() ? "the file as it was pinned"
                                                       : otherFile.toStdString()](const Job& job) {
        return compareModules(*pair.after.document->study, name, *pair.before.document->study, otherName,
                              pair.after.knobs.value_or(stockKnobs), job.stop);
    };
    m_bench.jobs.start(JobKind::Compare, {}, work,
                       [this](std::shared_ptr<const Comparison> comparison) { setComparison(std::move(comparison)); });
}

void InspectorController::setComparison(std::shared_ptr<const Comparison> comparison)
{
    m_comparison.swap(comparison);
    m_bench.panels.changes->setComparison(m_comparison);
    m_bench.jobs.discard(std::move(comparison));
}

} // namespace pga::explorer
