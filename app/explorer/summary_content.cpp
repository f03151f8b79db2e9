#include "app/explorer/summary_content.h"

#include "core/explore/record/reopen.h"
#include "core/explore/settings/setting_table.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/sweep/questions.h"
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
    if (!document.recordedFile().isEmpty())
        return Source{document.recordedFile()}.name();
    const Record& record = *document.record();
    return u"%1 with SHA-256 %2…"_s.arg(record.modelName.empty() ? u"a module"_s : toQString(record.modelName),
                                        toQString(record.inputSha256).left(12));
}

QString subjectOf(const Session& session)
{
    const Document& document = *session.document();
    QStringList facts{document.record() ? u"a record of "_s + recordedModelOf(document)
                                        : toQString(document.subject()->model->reader->name)};
    facts << u"%1 instructions"_s.arg(
        grouped(static_cast<std::int64_t>(session.selectedOverview().stats.instructions)));
    if (const std::size_t skipped = session.request().settings.limits.skip.size(); skipped > 0)
        facts << u"%1 skipped in every cell"_s.arg(skipped == 1 ? u"1 tensor"_s : u"%1 tensors"_s.arg(skipped));
    const QString parts = toQString(partsNote(session.selectedOverview()));
    return titleOf(session) + u'\n' + facts.join(u", "_s) + (parts.isEmpty() ? parts : u'\n' + parts);
}

std::optional<Score> scoreOf(const std::optional<Cell>& cell)
{
    return cell ? std::optional(cell->score) : std::nullopt;
}

Row rowOfReference(const Session& session, const Reference& reference)
{
    // The bound is this document's, and says nothing of another's scores.
    const Cycles bound =
        reference.document == session.document() ? session.document()->overview().boundCycles() : Cycles();
    if (reference.otherFile.isEmpty())
        return {u"Pinned"_s, session.referenceName(), reference.cell.score, bound};
    return {u"Other"_s, u"as it is"_s, reference.cell.score, bound};
}

std::vector<Row> rowsOf(const Session& session)
{
    const SweepResult& result = session.result();
    const CellId winner = winnerOf(result);
    const Cycles bound = session.document()->overview().boundCycles();
    const auto rowFor = [&](const QString& role, CellId id) {
        const std::optional<Cell>& cell = result.cells[id];
        return Row{role, cellText(result.grid, id), scoreOf(cell),
                   cell && cell->overview ? cell->overview->boundCycles() : Cycles()};
    };
    if (session.document()->overview().compiledBy && !result.grid.isScenario())
        return {{u"Replay"_s, u"as compiled"_s, result.baseline, bound}};
    std::vector<Row> rows;
    if (const std::optional<TuneResult>& tuned = session.findings().tuned)
        rows.push_back({u"Tuned"_s, knobsText(tuned->knobs), tuned->score, bound});
    const bool isFinal = session.scoredCount() == result.cells.size() && !result.grid.isScenario();
    if (winner.valid())
        rows.push_back(rowFor(isFinal ? u"Winner"_s : u"Best"_s, winner));
    if (const std::optional<CompiledComparison>& compiled = session.findings().compiled.comparison)
        rows.push_back({u"Compiled"_s, u"its NEFF"_s, compiled->score});
    const QString stock = result.grid.changesOnlyKnobs() ? knobsText(stockKnobs) : u"as opened"_s;
    rows.push_back({u"Stock"_s, result.stockId.valid() ? cellText(result.grid, result.stockId) : stock,
                    scoreOf(result.stock), bound});

    // The baseline is the selected cell's. Where that has a module of its own, they stand together.
    const bool isOwn = session.subject() && !result.grid.changesOnlyKnobs();
    const Row baseline{u"Baseline"_s, isOwn ? u"of the selected"_s : u"no splitting"_s, session.cellBaseline(),
                       session.selectedOverview().boundCycles()};
    if (!isOwn)
        rows.push_back(baseline);
    if (const CellId selected = session.selected();
        selected.valid() && selected != winner && (!isOwn || selected != result.stockId))
        rows.push_back(rowFor(u"Selected"_s, selected));
    // A kernel that is scored as it is written is its own baseline.
    if (isOwn && session.request().settings.stockKnobsOn(result.grid).areSet())
        rows.push_back(baseline);
    if (const std::optional<Reference>& reference = session.reference(); reference && !reference->sweep())
        rows.push_back(rowOfReference(session, *reference));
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

Items compiledItems(const Beside& beside)
{
    constexpr std::size_t listed = 4;
    if (!beside.comparison)
        return beside.warning.empty() ? Items() : Items{{sentenceOf(beside.warning)}};
    const auto& operators = beside.comparison->operators;
    QStringList lines{toQString(beside.comparison->headline)};
    for (const auto& gap : std::span(operators).first(std::min(operators.size(), listed))) {
        lines << u"%1: %2 cycles and %3 compiled, against our %4 and %5."_s.arg(
            toQString(gap.name), grouped(gap.compiled.value), bytesText(gap.compiledBytes), grouped(gap.ours.value),
            bytesText(gap.ourBytes));
    }
    return itemsOf(lines + toQStrings(beside.comparison->notes));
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
    if (!document.record())
        return {};
    Item item{u"It holds scores and decisions. To inspect a cell or to sweep again, open its module."_s};
    if (!document.recordedFile().isEmpty()) {
        // A user's target has to be chosen, as `pga check` needs it given.
        const std::string& chosen = session.request().settings.target;
        const auto target =
            document.record()->target.isBuiltin || chosen.empty() ? std::vector<std::string>() : std::vector{chosen};
        const Request request{
            {document.recordedFile()}, settingsToReopen(*document.record(), target), document.record()};
        item.links.push_back({u"Open "_s + request.source.name(), [&session, request] { session.open(request); }});
    }
    return {item};
}

Items parameterItems(Session& session)
{
    if (!session.subject() || !session.result().grid.isOfKnobs())
        return {};
    const AxisOffer offer = axisOfferOf(*session.subject());
    const std::optional<Question> own = questionOnParameters(offer);
    if (!own)
        return {};
    const auto show = [&session, grid = *own->grid] {
        session.change([&](SweepSettings& settings) { settings.grid = grid; });
    };
    const std::string columns = own->grid->isCurve() ? "" : " against " + own->grid->columns.name;
    return {{.text = toQString(parametersNote(offer)),
             .links = {{toQString("Sweep " + own->grid->rows.name + columns), show}}}};
}

Items flatMapItems(Session& session)
{
    const std::optional<Question> next = questionAfterFlatMap(session.document()->overview(), session.result());
    if (!next)
        return {};
    const auto show = [&session, grid = *next->grid] {
        session.change([&](SweepSettings& settings) { settings.grid = grid; });
    };
    return {{.text = session.document()->overview().compiledBy
                 ? u"The knobs cannot change a compiled program, but the hardware can."_s
                 : u"The knobs hardly matter here, but the hardware does."_s,
             .links = {{u"Show a map that is not flat: "_s + toQString(next->name), show}}}};
}

QStringList warningsOf(const Session& session)
{
    const Document& document = *session.document();
    return toQStrings(document.subject() ? document.subject()->warnings() : document.overview().premises.warnings)
        + toQStrings(cellWarningsOf(session.result(), document.overview()));
}

QStringList sweepNotes(const Session& session, const Summary& summary)
{
    const Overview overview = leadingOverviewOf(session.result(), session.document()->overview());
    QStringList notes = toQStrings(summary.findings);
    if (session.result().grid.isScenario() || overview.compiledBy)
        return notes;
    if (overview.boundCycles() > Cycles(0) && (!overview.isKernel() || session.result().grid.changesOnlyKnobs()))
        notes << u"No setting of the knobs can beat the lower bound, which is set by %1."_s.arg(
            toQString(overview.lowerBound->limitInWords()));
    if (const std::string note = rooflineNote(overview.roofline.value_or(Roofline()), overview.boundCycles(),
                                              winningScoreOf(session.result()));
        !note.empty())
        notes << toQString(note);
    return notes;
}

} // namespace

QString titleOf(const Session& session)
{
    // The maps show the grid, and the summary counts the skips.
    SweepSettings settings = premisesOf(session.document()->overview(), session.result()).settings;
    for (const Axis* axis : settings.grid.axes()) {
        const Setting setting = settingOf(*axis);
        settings.load.dimensions.erase(setting.dimension);
        settings.load.arguments.erase(setting.parameter);
        if (axis->name == "target")
            settings.target = "several targets";
    }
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
                           .bound = session.selectedOverview().boundCycles(),
                           .roofline = session.selectedOverview().roofline.value_or(Roofline()).cycles(),
                           .isLowered = document->overview().isLowered,
                           .showsThroughput = session.result().grid.isScenario(),
                           .caveats = toQStrings(summary.caveats)};
    if (session.request().source.isExample() && session.result().grid.isOfKnobs()) {
        content.introduction =
            u"This is a bundled example; drop a model of your own here. Each cell of the maps is one "
            "setting of the compiler's tensor splitter, simulated. Click one to look into it."_s;
    } else if (session.request().source.isExample() && document->overview().isKernel()) {
        content.introduction = u"This is a bundled example; drop a kernel of your own here. Each cell of the maps is "
                               "this kernel with other settings, simulated. Click one, and see its lines in Source."_s;
    }
    const Findings& findings = session.findings();
    const Diagnosis none;
    const Diagnosis& diagnosis = findings.diagnosis ? *findings.diagnosis : none;
    const Items parameters = parameterItems(session);
    content.sections = {
        {u"Beside the real compiler"_s, compiledItems(findings.compiled)},
        {u"This kernel"_s, parameters},
        {u"This map is flat"_s, parameters.empty() ? flatMapItems(session) : Items()},
        {u"This record"_s, recordItems(session)},
        {u"This part"_s, partItems(session)},
        {u"Selected cell"_s, itemsOf(selectionNotes(session))},
        {u"Against "_s + (session.reference() ? session.referenceName() : QString()), itemsOf(findings.recordChanges)},
        {u"Tuning"_s, tuningItems(bench)},
        {u"Schedules"_s,
         itemsOf(findings.sensitivity ? toQStrings(sensitivityNotes(*findings.sensitivity, session.result()))
                                      : QStringList())},
        {u"Warnings from loading"_s, itemsOf(warningsOf(session))},
        {u"What costs most in "_s + diagnosis.label, diagnosisItems(session, diagnosis)},
        {u"About this sweep"_s, itemsOf(sweepNotes(session, summary))},
        {u"Approximated operators"_s, itemsOf(diagnosis.approximated)},
    };
    return content;
}

} // namespace pga::explorer
