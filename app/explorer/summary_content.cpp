#include "app/explorer/summary_content.h"

#include "app/explorer/remedy_controller.h"
#include "core/base/support/figures.h"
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

Offer linkTo(QAction* action, const QString& label)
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

QString factsOf(const Session& session)
{
    const Document& document = *session.document();
    QStringList facts{document.record() ? u"a record of "_s + recordedModelOf(document)
                                        : toQString(document.subject()->model->reader->name)};
    facts << u"%1 instructions"_s.arg(
        grouped(static_cast<std::int64_t>(session.selectedOverview().stats.instructions)));
    if (const std::size_t skipped = session.request().settings.limits.skip.size(); skipped > 0)
        facts << u"%1 skipped in every cell"_s.arg(skipped == 1 ? u"1 tensor"_s : u"%1 tensors"_s.arg(skipped));
    return u"%1: %2. %3"_s.arg(titleOf(session), facts.join(u", "_s), toQString(partsNote(session.selectedOverview())));
}

std::optional<Score> scoreOf(const std::optional<Cell>& cell)
{
    return cell ? std::optional(cell->score) : std::nullopt;
}

Row rowOfReference(const Session& session, const Reference& reference)
{
    if (reference.otherFile.isEmpty())
        return {u"Pinned"_s, session.referenceName(), reference.cell.score};
    return {u"Other"_s, u"as it is"_s, reference.cell.score};
}

std::vector<Row> rowsOf(const Session& session)
{
    const SweepResult& result = session.result();
    const CellId winner = winnerOf(result);
    const auto rowFor = [&](const QString& role, CellId id) {
        return Row{role, cellText(result.grid, id), scoreOf(result.cells[id])};
    };
    if (session.document()->overview().compiledBy && !result.grid.isScenario())
        return {{u"Replay"_s, u"as compiled"_s, result.baseline}};
    std::vector<Row> rows;
    if (const std::optional<TuneResult>& tuned = session.findings().tuned)
        rows.push_back({u"Tuned"_s, knobsText(tuned->knobs), tuned->score});
    const bool isFinal = session.scoredCount() == result.cells.size() && !result.grid.isScenario();
    if (winner.valid())
        rows.push_back(rowFor(isFinal ? u"Winner"_s : u"Best"_s, winner));
    if (const std::optional<CompiledComparison>& compiled = session.findings().compiled.comparison)
        rows.push_back({u"Compiled"_s, u"its NEFF"_s, compiled->score});
    const QString stock = result.grid.changesOnlyKnobs() ? knobsText(stockKnobs) : u"as opened"_s;
    rows.push_back(
        {u"Stock"_s, result.stockId.valid() ? cellText(result.grid, result.stockId) : stock, scoreOf(result.stock)});

    // The baseline is the selected cell's. Where that has a module of its own, they stand together.
    const bool isOwn = session.subject() && !result.grid.changesOnlyKnobs();
    const Row baseline{u"Baseline"_s, isOwn ? u"of the selected"_s : u"no splitting"_s, session.cellBaseline()};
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

std::vector<SummaryContent::Section> findingSections(Session& session, const Diagnosis& diagnosis)
{
    std::vector<SummaryContent::Section> sections;
    for (const auto& [title, findings] : findingListsOf(diagnosis)) {
        Items& items = sections.emplace_back(SummaryContent::Section{toQString(title), {}}).items;
        for (const Finding& finding : findings) {
            items.push_back(
                {.text = u"%1 less %2. %3"_s.arg(durationText(finding.saving.cycles), toQString(finding.whatIf()),
                                                 toQString(finding.explanation())),
                 .figure = percentText(ratio(finding.saving.cycles, diagnosis.score.cycles)),
                 .title = {toQString(finding.title()),
                           [&session, finding] { emit session.evidenceRequested(finding); }}});
        }
    }
    return sections;
}

Items otherRemedyItems(Workbench& bench, const std::optional<Remedies>& remedies)
{
    Items items;
    for (std::size_t index = 1; remedies && index < remedies->found.size(); ++index) {
        const Remedy& remedy = remedies->found[index];
        items.push_back({toQString(remedy.text())});
        if (const Offer apply = offerToApply(remedy, bench); apply.follow)
            items.back().links = {apply};
    }
    return items;
}

template <typename Value>
std::span<const Value> firstFewOf(const std::vector<Value>& all)
{
    return std::span(all).first(std::min<std::size_t>(all.size(), 4));
}

Items timeChangeItems(const RecordDiff* diff)
{
    if (diff == nullptr)
        return {};
    Items items;
    for (const TimeChange& change : firstFewOf(diff->time.operators))
        items.push_back({toQString(change.label + ": " + figure::durationChange(change.growth()) + ", most in "
                                   + change.whereText() + '.')});
    for (const auto& [title, changes] :
         {std::pair(u"By cause: "_s, &diff->time.causes), std::pair(u"By engine: "_s, &diff->time.lanes)}) {
        QStringList moves;
        for (const TimeChange& change : firstFewOf(*changes))
            moves << toQString(change.label + ' ' + figure::durationChange(change.growth()));
        if (!moves.empty())
            items.push_back({title + moves.join(u", "_s) + u'.'});
    }
    return items;
}

Items otherChangeItems(const RecordDiff* diff)
{
    if (diff == nullptr)
        return {};
    Items items = itemsOf(toQStrings(diff->setup));
    if (const ScoreChange* worst = diff->worstRegression())
        items.push_back({u"Worst regression: %1, %2."_s.arg(toQString(worst->label), toQString(changeText(*worst)))});
    if (diff->tensors.empty() && !diff->grid.changesModule())
        items.push_back({u"No tensor is treated differently in the cells that both have."_s});
    for (const CutChange& change : firstFewOf(diff->tensors)) {
        items.push_back({u"%1 in %2: was %3; now %4."_s.arg(
            toQString(change.name), diff->grid.isOfKnobs() ? knobsText(change.firstCell) : toQString(change.firstLabel),
            toQString(cutText(change.before)), toQString(cutText(change.after)))});
    }
    if (const std::size_t unlisted = diff->tensors.size() - firstFewOf(diff->tensors).size(); unlisted > 0)
        items.push_back({u"%1 more tensors differ; pga diff lists them."_s.arg(unlisted)});
    return items;
}

Headline headlineOf(Workbench& bench, const Summary& summary, const std::optional<Remedies>& remedies)
{
    Session& session = bench.session;
    const Findings& findings = session.findings();
    Headline headline{titleOf(session),
                      session.scoredCount() > 0 ? toQString(summary.headline) : u"No cell is scored yet."_s};
    if (const std::shared_ptr<const RecordDiff>& diff = findings.recordDiff) {
        const auto [earlier, later] = session.sideNames();
        headline.text = toQString(diff->headline(earlier.toStdString(), later.toStdString()));
        headline.detail = toQString(diff->time.headline());
        headline.apply = {u"Swap the Sides"_s, [&session] {
                              Reference swapped = *session.reference();
                              swapped.isLater = !swapped.isLater;
                              session.setReference(swapped);
                          }};
        return headline;
    }
    if (findings.seeksRemedies) {
        headline.detail = std::exchange(headline.text, u"Looking for what helps most…"_s);
    } else if (remedies && remedies->found.empty()) {
        headline.text = toQString(remedies->headline());
        headline.detail =
            toQString(remedies->whyNone(findings.diagnosis ? findings.diagnosis->diagnosis : Diagnosis()));
    } else if (remedies) {
        const Remedy& best = remedies->found.front();
        headline.text = toQString(best.action + ": " + best.gainText() + '.');
        headline.detail = toQString(best.priceText());
        headline.apply = offerToApply(best, bench);
        headline.copyFlags = linkTo(bench.actions.copyAdvisedFlags, u"Copy Flags"_s);
    }
    return headline;
}

/// Until the selected cell is diagnosed, it has only its score.
void addOverview(SummaryContent& content, const Session& session)
{
    const std::shared_ptr<const CellDiagnosis>& known = session.findings().diagnosis;
    const std::optional<Cell> cell = session.selectedCell();
    if (known && known->diagnosis.score.feasible()) {
        content.overviewTitle = u"The run in "_s + known->label;
        content.figures = keyFiguresOf(known->diagnosis.score, &known->diagnosis.rates);
        content.time = sharesOf(known->diagnosis.time);
    } else if (cell && cell->score.feasible()) {
        content.overviewTitle = u"The run in cell "_s + cellText(session.result().grid, session.selected());
        content.figures = keyFiguresOf(cell->score, nullptr);
    }
    if (session.document() && session.selectedOverview().isByParts())
        content.overviewTitle += u", estimated by parts"_s;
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
    if (!beside.comparison)
        return beside.warning.empty() ? Items() : Items{{sentenceOf(beside.warning)}};
    const auto& operators = beside.comparison->operators;
    QStringList lines{toQString(beside.comparison->headline)};
    for (const auto& gap : firstFewOf(operators)) {
        lines << u"%1: %2 and %3 compiled, against our %4 and %5."_s.arg(
            toQString(gap.name), durationText(gap.compiled), bytesText(gap.compiledBytes), durationText(gap.ours),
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
        return {.headline = {.text = u"Open a model or a kernel, or drop one here."_s,
                             .detail = u"It can be %1."_s.arg(toQString(readableFormats()))},
                .caveats = toQStrings(caveatsFor({}))};
    }
    const Summary summary = summarize(session.result(), document->overview());
    const Findings& findings = session.findings();
    const std::optional<Remedies> remedies = remediesOf(session);
    const CellDiagnosis none;
    const CellDiagnosis& known = findings.diagnosis ? *findings.diagnosis : none;
    SummaryContent content{.headline = headlineOf(bench, summary, remedies),
                           .isLowered = document->overview().isLowered,
                           .caveats = toQStrings(summary.caveats)};
    content.leading = {
        {u"What moved"_s, timeChangeItems(findings.recordDiff.get())},
        {u"Settings and decisions that differ"_s, otherChangeItems(findings.recordDiff.get()), true},
        {u"Selected cell"_s, itemsOf(selectionNotes(session))},
        {u"This record"_s, recordItems(session)},
        {u"This part"_s, partItems(session)},
        {u"Tuning"_s, tuningItems(bench)},
        {u"Schedules"_s,
         itemsOf(findings.sensitivity ? toQStrings(sensitivityNotes(*findings.sensitivity, session.result()))
                                      : QStringList())},
    };
    addOverview(content, session);

    const Items parameters = parameterItems(session);
    const Items others = otherRemedyItems(bench, remedies);
    const QStringList warnings = warningsOf(session);
    QStringList notes = sweepNotes(session, summary) << factsOf(session);
    if (content.headline.text != toQString(summary.headline))
        notes.prepend(toQString(summary.headline));
    if (known.diagnosis.score.cycles > Cycles())
        notes << u"In %1 it achieves %2."_s.arg(known.label, toQString(known.diagnosis.rates.text()));
    const Overview& selected = session.selectedOverview();
    content.sections = {{u"What else you can do"_s, others},
                        {u"Beside the real compiler"_s, compiledItems(findings.compiled)}};
    std::ranges::move(findingSections(session, known.diagnosis), std::back_inserter(content.sections));
    content.sections.insert(content.sections.end(),
                            {{u"This kernel"_s, parameters},
                             {u"This map is flat"_s, parameters.empty() ? flatMapItems(session) : Items()},
                             {u"The map, and its cells"_s,
                              itemsOf(notes),
                              session.subject() && !session.reference() && !findings.compiled.comparison,
                              {rowsOf(session), selected.boundCycles(), selected.roofline.value_or(Roofline()).cycles(),
                               session.result().grid.isScenario()}},
                             {u"Approximated operators"_s, itemsOf(known.approximated), true}});
    // What was assumed may make all the rest wrong.
    content.leading.push_back({u"Warnings from loading"_s, itemsOf(warnings)});
    return content;
}

} // namespace pga::explorer
