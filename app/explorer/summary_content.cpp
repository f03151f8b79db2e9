#include "app/explorer/summary_content.h"

#include "core/explore/record/reopen.h"
#include "core/explore/sweep/settings_text.h"
#include "core/explore/sweep/summary.h"
#include "ui/heatmap/heatmap.h"
#include "ui/inspector/descriptions.h"
#include "ui/text.h"

namespace pga::explorer {
namespace {

using Row = SummaryContent::Row;

using Item = SummaryContent::Item;
using Items = std::vector<Item>;

SummaryContent::Link linkTo(QAction* action, const QString& label)
{
    return {label, [action] { action->trigger(); }};
}

QString recordedModelOf(const Document& document)
{
    if (!document.recordedFile.isEmpty())
        return Source{document.recordedFile}.name();
    const Record& record = *document.record;
    return u"%1 with SHA-256 %2…"_s.arg(record.modelName.empty() ? u"a module"_s : toQString(record.modelName),
                                        toQString(record.inputSha256).left(12));
}

QString subjectOf(const Session& session)
{
    const Document& document = *session.document();
    QStringList facts{document.record ? u"a record of "_s + recordedModelOf(document)
                                      : toQString(document.subject->loaded.reader->name)};
    facts << u"%1 instructions"_s.arg(grouped(static_cast<std::int64_t>(document.overview().stats.instructions)));
    if (const std::size_t skipped = session.request().settings.limits.skip.size(); skipped > 0)
        facts << u"%1 skipped in every cell"_s.arg(skipped == 1 ? u"1 tensor"_s : u"%1 tensors"_s.arg(skipped));
    const QString parts = toQString(partsNote(document.overview()));
    return titleOf(session) + u'\n' + facts.join(u", "_s) + (parts.isEmpty() ? parts : u'\n' + parts);
}

std::optional<Score> scoreOf(const std::optional<Cell>& cell)
{
    return cell ? std::optional(cell->score) : std::nullopt;
}

std::vector<Row> rowsOf(const Session& session)
{
    const SweepResult& result = session.result();
    const CellId winner = winnerOf(result);
    const auto rowFor = [&](const QString& role, CellId cell) {
        return Row{role, knobsText(result.grid.knobsOf(cell)), scoreOf(result.cells[cell])};
    };
    std::vector<Row> rows;
    if (const std::optional<TuneResult>& tuned = session.findings().tuned)
        rows.push_back({u"Tuned"_s, knobsText(tuned->knobs), tuned->score});
    if (winner.valid())
        rows.push_back(rowFor(session.scoredCount() == result.cells.size() ? u"Winner"_s : u"Best"_s, winner));
    rows.push_back({u"Stock"_s, knobsText(stockKnobs), scoreOf(result.stock)});
    rows.push_back({u"Baseline"_s, u"no splitting"_s, result.baseline});
    if (const CellId selected = session.selected(); selected.valid() && selected != winner)
        rows.push_back(rowFor(u"Selected"_s, selected));
    if (const std::optional<Reference>& reference = session.reference(); reference && !reference->sweep()) {
        // The bound is this document's, and says nothing of another's scores.
        const bool isPin = reference->otherFile.isEmpty();
        rows.push_back({isPin ? u"Pinned"_s : u"Other"_s, isPin ? session.referenceName() : u"as it is"_s,
                        reference->cell.score, reference->document == session.document()});
    }
    return rows;
}

QStringList selectionNotes(const Session& session)
{
    const std::optional<Cell> cell = session.selectedCell();
    return cell && !cell->score.feasible() ? QStringList{describe(*cell)} : QStringList();
}

/// A cause's share stands once, so that the shares never add up to more than the run.
QString shareTextOf(const Finding& finding, Cycles run)
{
    if (finding.repeatsCause)
        return u"again, in the costliest operator"_s;
    return percentText(ratio(finding.totalCycles, run))
        + (finding.isDueToTiling ? u", from this tool's tiling"_s : u" of the run"_s);
}

Items diagnosisItems(Session& session, const Diagnosis& diagnosis)
{
    Items items;
    for (std::size_t index = 0; index < diagnosis.findings.size(); ++index) {
        const Finding& finding = diagnosis.findings[index];
        items.push_back({.text = toQString(finding.summary),
                         .title = {sentenceOf(std::string(nameOf(finding.cause))),
                                   [&session, index] { emit session.evidenceRequested(index); }},
                         .aside = shareTextOf(finding, diagnosis.cycles)});
        for (const Remedy& remedy : diagnosis.remedies) {
            const auto apply = [&session, remedy] {
                session.change([&](SweepSettings& settings) { remedy.applyTo(settings); });
            };
            if (remedy.finding == index)
                items.push_back(
                    {.text = u"→"_s, .links = {{toQString(remedy.action + ": " + remedy.gainText()), apply}}});
        }
    }
    if (!diagnosis.rates.isEmpty())
        items.push_back({u"It achieves %1."_s.arg(diagnosis.rates)});
    return items;
}

Items tuningItems(const Workbench& bench)
{
    const std::optional<TuneResult>& tuned = bench.session.findings().tuned;
    if (!tuned)
        return {};
    const Actions& actions = bench.actions;
    Item item{toQString(tuned->headline())};
    if (tuned->tensorLevels.empty())
        item.links = {linkTo(actions.copyTunedFlags, u"Copy its flags"_s),
                      linkTo(actions.showTuned, u"Show in the grid"_s)};
    item.links.push_back(linkTo(actions.saveTunedModule, u"Save its module…"_s));
    item.links.push_back(linkTo(actions.dismissTuned, u"Dismiss"_s));
    return {item};
}

Items partItems(Session& session)
{
    if (!session.subject() || session.request().settings.load.part.empty())
        return {};
    return {{.text = u"These are the scores of one part, run once."_s,
             .links = {{u"Back to all the parts"_s, [&session] { session.goBackToAllParts(); }}}}};
}

Items recordItems(Session& session)
{
    const Document& document = *session.document();
    if (!document.record)
        return {};
    Item item{u"It holds scores and decisions. To inspect a cell or to sweep again, open its module."_s};
    if (!document.recordedFile.isEmpty()) {
        // A user's target has to be chosen, as `pga check` needs it given.
        const std::string target = document.record->target.isBuiltin ? "" : session.request().settings.target;
        const Request request{{document.recordedFile}, settingsToReopen(*document.record, target), document.record};
        item.links.push_back({u"Open "_s + request.source.name(), [&session, request] { session.open(request); }});
    }
    return {item};
}

QStringList sweepNotes(const Session& session, const Summary& summary)
{
    const Document& document = *session.document();
    QStringList notes = toQStrings(summary.findings);
    if (document.overview().boundCycles() > Cycles(0))
        notes << u"No setting can beat the lower bound, which is set by %1."_s.arg(
            toQString(document.overview().lowerBound->limitInWords()));
    const Roofline roofline = document.overview().roofline.value_or(Roofline());
    if (const std::string note =
            rooflineNote(roofline, document.overview().boundCycles(), winningScoreOf(session.result()));
        !note.empty())
        notes << toQString(note);
    return notes;
}

} // namespace

QString titleOf(const Session& session)
{
    // The maps show the grid, and the summary counts the skips.
    SweepSettings settings = session.document()->overview().premises.of(session.result()).settings;
    settings.grid = Grid::standard();
    settings.limits.skip.clear();
    return session.request().source.name() + u' ' + toQString(settingsPhrase(settings));
}

SummaryContent summaryOf(Workbench& bench)
{
    Session& session = bench.session;
    const DocumentPointer& document = session.document();
    if (!document) {
        return {.headline = u"Open %1, or drop a file here."_s.arg(toQString(readableFormats())),
                .caveats = toQStrings(caveatsFor({}))};
    }
    const Summary summary = summarize(session.result(), document->overview());
    SummaryContent content{.subject = subjectOf(session),
                           .headline =
                               session.scoredCount() > 0 ? toQString(summary.headline) : u"No cell is scored yet."_s,
                           .rows = rowsOf(session),
                           .bound = document->overview().boundCycles(),
                           .roofline = document->overview().roofline.value_or(Roofline()).cycles(),
                           .isLowered = document->overview().isLowered,
                           .caveats = toQStrings(summary.caveats)};
    if (session.request().source.isExample()) {
        content.introduction =
            u"This is a bundled example; drop a model of your own here. Each cell of the maps is one "
            "setting of the compiler's tensor splitter, simulated. Click one to look into it."_s;
    }
    const Findings& findings = session.findings();
    const Diagnosis none;
    const Diagnosis& diagnosis = findings.diagnosis ? *findings.diagnosis : none;
    content.sections = {
        {u"This record"_s, recordItems(session)},
        {u"This part"_s, partItems(session)},
        {u"Selected cell"_s, itemsOf(selectionNotes(session))},
        {u"Against "_s + (session.reference() ? session.referenceName() : QString()), itemsOf(findings.recordChanges)},
        {u"Tuning"_s, tuningItems(bench)},
        {u"Schedules"_s,
         itemsOf(findings.sensitivity ? toQStrings(sensitivityNotes(*findings.sensitivity, session.result()))
                                      : QStringList())},
        {u"Warnings from loading"_s,
         itemsOf(
             toQStrings(document->subject ? document->subject->warnings() : document->overview().premises.warnings))},
        {u"What costs most in "_s + diagnosis.label, diagnosisItems(session, diagnosis)},
        {u"About this sweep"_s, itemsOf(sweepNotes(session, summary))},
        {u"Approximated operators"_s, itemsOf(diagnosis.approximated)},
    };
    return content;
}

} // namespace pga::explorer
