#include "app/explorer/inspector_controller.h"

#include "core/explore/inspect/comparison.h"
#include "ui/inspector/changes_panel.h"
#include "ui/inspector/code_panel.h"
#include "ui/inspector/memory_panel.h"
#include "ui/inspector/operators_panel.h"
#include "ui/inspector/roofline_panel.h"
#include "ui/inspector/source_panel.h"
#include "ui/inspector/tensors_panel.h"
#include "ui/inspector/timeline_panel.h"
#include "ui/text.h"

namespace pga::explorer {
namespace {

QStringList approximatedOperatorsOf(const Inspection& inspection)
{
    constexpr qsizetype longestList = 12;
    QStringList lines;
    std::size_t unlisted = 0;
    for (const ModelOperatorId id : inspection.operators.costliest) {
        if (!inspection.operators[id].isApproximated || inspection.sourceOf(id).name.empty())
            continue;
        if (lines.size() == longestList) {
            ++unlisted;
            continue;
        }
        const double share = inspection.shareOf(inspection.operators[id].costs.criticalBy[Cause::Guessed]);
        lines << u"%1: %2"_s.arg(toQString(inspection.labelOf(id)), percentText(share));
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
    Panels& panels = bench.panels;
    for (InspectorPanel* panel : m_bench.panels.inspectors()) {
        connect(panel, &InspectorPanel::skipRequested, this, &InspectorController::skip);
        connect(panel, &InspectorPanel::chosen, this, &InspectorController::select);
        connect(panel, &InspectorPanel::codeRequested, this, [this, &panels] {
            const bool isOfTensor =
                !m_selection.isOfOperator && !m_selection.event.valid() && m_selection.tensor.valid();
            panels.reveal(isOfTensor ? *panels.tensorCode : *panels.operatorCode);
        });
    }
    connect(&m_session, &Session::evidenceRequested, this, &InspectorController::showEvidence);
    connect(panels.timeline, &TimelinePanel::timeRangeChanged, panels.memory, &MemoryPanel::setTimeRange);
    connect(panels.memory, &MemoryPanel::timeRangeChanged, panels.timeline, &TimelinePanel::setTimeRange);
    m_session.onChange(Session::ScoresChange | Session::SelectionChange | Session::ReferenceChange, this,
                       &InspectorController::followSelection);
    connect(bench.actions.inspectBaseline, &QAction::toggled, this, &InspectorController::followSelection);
    // Measuring the changes takes many simulations, so it waits until someone looks.
    connect(&panels, &Panels::frontChanged, this, &InspectorController::followComparison);
}

void InspectorController::select(const Selection& selection)
{
    m_selection = selection;
    for (InspectorPanel* panel : m_bench.panels.inspectors())
        panel->setSelection(m_selection);
}

void InspectorController::showEvidence(const Finding& shown)
{
    Panels& panels = m_bench.panels;
    // The ids of a finding mean nothing in another cell's run.
    if (!m_inspection || m_bench.jobs.isBusy(JobKind::Inspect) || m_bench.jobs.isBusy(JobKind::Diagnose))
        return;
    if (m_session.part().valid() && m_session.part() != shown.part) {
        m_session.selectPart(shown.part);
        m_awaitedEvidence = std::make_unique<const Finding>(shown);
        return;
    }
    const Selection ofEvent = Selection::of(*m_inspection, shown.evidence.event);
    if (m_session.subject()->isKernel() && shown.cause != Cause::Spills) {
        select(ofEvent);
        panels.reveal(*panels.source);
        return;
    }
    if (shown.isOfGroup) {
        select(Selection::of(*m_inspection, shown.modelOperator));
        panels.reveal(*panels.operators);
        return;
    }
    switch (shown.cause) {
    case Cause::Spills:
        select(ofEvent);
        panels.reveal(*panels.memory);
        break;
    case Cause::ExtraTraffic:
        select(ofEvent);
        panels.reveal(*panels.tensors);
        break;
    case Cause::Overheads:
        select(ofEvent);
        panels.reveal(*panels.timeline);
        panels.timeline->zoomToSelection();
        break;
    case Cause::IdlePartitions:
    case Cause::ShortRuns:
    case Cause::Transposes:
    case Cause::Guessed:
        select(ofEvent);
        panels.reveal(*panels.operatorCode);
        break;
    default:
        select(Selection::of(*m_inspection, shown.modelOperator));
        panels.reveal(*panels.roofline);
    }
}

void InspectorController::skip(const QString& name, bool skipped)
{
    m_session.change([&](SweepSettings& settings) {
        // The name is as the window shows it.
        const Module& module = m_session.inspected()->study()->module();
        std::string exact = name.toStdString();
        for (const TensorId id : module.tensors.ids())
            exact = toQString(module.nameOf(id)) == name ? module.nameOf(id) : exact;
        std::erase(settings.limits.skip, exact);
        if (skipped)
            settings.limits.skip.push_back(exact);
    });
}

InspectorController::Focus InspectorController::wantedFocus() const
{
    const DocumentPointer document = m_session.inspected();
    if (document && m_bench.actions.inspectBaseline->isChecked())
        return {document};
    if (document && m_session.hasSettledSelection())
        return {document, splittingOf(m_session.selectedSettings().knobs())};
    return {};
}

/// What is pinned, or else the first of the winner, the stock cell and the baseline that is not the focus itself.
/// Where cells have modules of their own, the winner is passed over: only the stock cell's is open.
InspectorController::Focus InspectorController::wantedReference() const
{
    const auto samePartOf = [&](const DocumentPointer& other) {
        const PartId same = other->parts().empty()
            ? PartId()
            : findPart(other->overview(), m_focus.document->subject()->settings.load.part);
        return same.valid() ? other->parts()[same] : other;
    };
    if (const std::optional<Reference>& reference = m_session.reference())
        return {samePartOf(reference->document), reference->splitting};
    const SweepResult& result = m_session.result();
    const Splitting stock = splittingOf(m_session.request().settings.stockKnobsOn(result.grid));
    if (!result.grid.changesOnlyKnobs() && m_session.selected() != result.stockId
        && (!isBaseline(m_focus.splitting) || isBaseline(stock)))
        return {samePartOf(m_session.document()), stock};
    const CellId winner = result.grid.changesOnlyKnobs() ? winnerOf(result) : CellId();
    if (winner.valid() && Splitting(result.cells[winner]->knobs) != m_focus.splitting)
        return {m_focus.document, result.cells[winner]->knobs};
    if (m_focus.splitting != Splitting(stockKnobs))
        return {m_focus.document, stockKnobs};
    return {m_focus.document};
}

QString InspectorController::absenceText() const
{
    if (m_session.document() && !m_session.subject())
        return u"A record holds no instructions. Open its module to inspect a cell."_s;
    const std::optional<Cell> cell = m_session.selectedCell();
    if (cell && !cell->overview)
        return u"This cell has no module: %1."_s.arg(toQString(cell->score.reason));
    if (m_focus.document || m_bench.jobs.isBusy(JobKind::OpenCell))
        return u"Inspecting…"_s;
    return m_session.isSweeping() ? u"Select a cell, or wait for the winner."_s : u"Select a cell."_s;
}

void InspectorController::followSelection()
{
    m_bench.actions.inspectBaseline->setEnabled(m_session.subject() != nullptr);
    if (Focus wanted = wantedFocus(); wanted != m_focus) {
        std::swap(wanted, m_focus);
        // Another cell's content may stand for a moment, under its own label. Another document's may not.
        if (wanted.document != m_focus.document)
            setInspection(nullptr);
        startInspecting();
        m_bench.jobs.discard(std::move(wanted.document));
    }
    if (!m_inspection)
        showAbsence();
    followComparison();
    publishDiagnosis();
}

void InspectorController::showAbsence()
{
    for (InspectorPanel* panel : m_bench.panels.inspectors())
        panel->showMessage(absenceText());
    const DocumentPointer& document = m_session.document();
    if (const std::optional<Cell> cell = m_session.selectedCell();
        cell && document->record() && !m_session.result().grid.changesModule())
        m_bench.panels.tensors->showRecorded(document->record(), *cell);
}

void InspectorController::startInspecting()
{
    m_awaitedEvidence.reset();
    if (const DocumentPointer cell = m_session.cellDocument(); m_diagnosed != Focus{cell, m_focus.splitting}) {
        m_bench.jobs.abandon(JobKind::Diagnose);
        // Another cell's figures may stand for a moment, under their own label. Another document's may not.
        if (!m_focus.document || m_diagnosed.document != cell)
            m_diagnosis.reset();
        m_bench.jobs.discard(std::exchange(m_diagnosed, {}).document);
    }
    if (!m_focus.document) {
        m_bench.jobs.abandon(JobKind::Inspect);
        return;
    }
    const auto work = [focus = m_focus, levels = levelsOf(m_session.result().grid)](const Job& job) {
        return inspect(*focus.document->study(), focus.splitting, job.stop, levels);
    };
    m_bench.jobs.start(JobKind::Inspect, {}, work, [this](std::shared_ptr<const Inspection> inspection) {
        setInspection(std::move(inspection));
        diagnose();
        followSelection();
        if (const std::unique_ptr<const Finding> finding = std::move(m_awaitedEvidence))
            showEvidence(*finding);
    });
}

void InspectorController::setInspection(std::shared_ptr<const Inspection> inspection)
{
    // Events belong to one run, and operators and tensors to one module.
    Selection kept = m_selection;
    kept.event = {};
    if (inspection
        && std::exchange(m_selectedIn, inspection->study.sharedModule()).lock() != inspection->study.sharedModule())
        kept = {};
    select(kept);
    m_inspection.swap(inspection);
    for (InspectorPanel* panel : m_bench.panels.inspectors())
        panel->setInspection(m_inspection);
    m_bench.jobs.discard(std::move(inspection));
}

void InspectorController::diagnose()
{
    const Focus cell{m_session.cellDocument(), m_focus.splitting};
    if (std::exchange(m_diagnosed, cell) == cell)
        return;
    const Grid& grid = m_session.result().grid;
    QString label = toQString(m_inspection->label());
    if (m_inspection->study.compiled() == nullptr || !grid.changesOnlyKnobs()) {
        const QString name =
            m_session.selected().valid() ? u"cell "_s + cellText(grid, m_session.selected()) : QString();
        if (!m_bench.actions.inspectBaseline->isChecked())
            label = name;
        else if (!grid.changesOnlyKnobs() && !name.isEmpty())
            label = u"the baseline of "_s + name;
    }
    const auto work = [cell, label, run = m_inspection](const Job& job) {
        return std::make_shared<const CellDiagnosis>(
            CellDiagnosis{label, pga::diagnose(*cell.document->subject(), cell.splitting, job.executor, job.stop, run),
                          approximatedOperatorsOf(*run)});
    };
    m_bench.jobs.start(JobKind::Diagnose, {}, work, [this](std::shared_ptr<const CellDiagnosis> diagnosis) {
        m_diagnosis = std::move(diagnosis);
        publishDiagnosis();
    });
}

void InspectorController::publishDiagnosis()
{
    if (m_session.findings().diagnosis != m_diagnosis)
        m_session.addFindings([&](Findings& findings) { findings.diagnosis = m_diagnosis; });
}

void InspectorController::followComparison()
{
    const bool isInspected = m_inspection && m_inspection->splitting == m_focus.splitting;
    Pair wanted = isInspected ? Pair{wantedReference(), m_focus} : Pair();
    if (wanted == m_pair)
        return;
    // A hidden panel needs nothing new, but must not keep what is old.
    if (!m_bench.panels.isInFront(*m_bench.panels.changes))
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
    if (m_pair.before.document->record())
        m_bench.panels.changes->showMessage(u"The summary names the tensors that the record treats differently."_s);
    else if (!m_pair.before.document->study())
        m_bench.panels.changes->showMessage(u"The other side is taken by parts, and has none of this name."_s);
    else if (m_session.reference() && !m_session.reference()->otherFile.isEmpty())
        compareModulesOf(m_pair);
    else if (haveOneModuleAndTarget(*m_pair.before.document->study(), *m_pair.after.document->study()))
        compareCellsOf(m_pair);
    else
        compareSettingsOf(m_pair);
}

void InspectorController::compareSettingsOf(const Pair& pair)
{
    const auto work = [before = pair.before, after = m_inspection](const Job& job) {
        return compareAcrossSettings(inspect(*before.document->study(), before.splitting, job.stop), after, job.stop);
    };
    m_bench.jobs.start(JobKind::Compare, {}, work,
                       [this](std::shared_ptr<const Comparison> comparison) { setComparison(std::move(comparison)); });
}

void InspectorController::compareCellsOf(const Pair& pair)
{
    const auto work = [this, before = pair.before, after = m_inspection](const Job& job) {
        auto comparison = compareCells(inspect(*before.document->study(), before.splitting, job.stop), after);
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

    const auto work = [pair, name = m_session.request().source.name().toStdString(),
                       otherName = m_session.reference()->otherFile.toStdString()](const Job& job) {
        return compareModules({*pair.after.document->study(), name}, {*pair.before.document->study(), otherName},
                              isBaseline(pair.after.splitting) ? stockKnobs : std::get<Knobs>(pair.after.splitting),
                              job.stop);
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
