#include "app/explorer/summary_content.h"

#include "core/explore/sweep/summary.h"
#include "ui/heatmap/heatmap.h"
#include "ui/text.h"

namespace pga::explorer {
namespace {

using Row = SummaryContent::Row;

QString subjectOf(const Session& session)
{
    const Document& document = *session.document();
    const LoadOptions& load = document.record ? document.record->settings.load : session.request().settings.load;
    QStringList facts{document.record ? u"record of a sweep"_s : toQString(document.subject->loaded.reader->name)};
    if (load.floatType)
        facts << u"cast to "_s + toQString(nameOf(*load.floatType));
    if (load.autoCast != AutoCast::None)
        facts << u"auto-cast "_s + toQString(nameOf(load.autoCast));
    if (load.operators && load.operators->last < SourceId::none)
        facts << u"operators %1 to %2"_s.arg(load.operators->first).arg(load.operators->last);
    else if (load.operators)
        facts << u"operators from %1"_s.arg(load.operators->first);
    facts << u"%1 instructions"_s.arg(grouped(static_cast<std::int64_t>(document.stats().instructions)));
    if (const std::size_t skipped = session.request().settings.limits.skip.size(); skipped > 0)
        facts << u"%1 skipped"_s.arg(skipped == 1 ? u"1 tensor"_s : u"%1 tensors"_s.arg(skipped));
    return u"%1 on %2\n%3"_s.arg(session.request().source.name(), toQString(document.targetName()),
                                 facts.join(u", "_s));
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

} // namespace

SummaryContent summaryOf(const Session& session)
{
    const DocumentPointer& document = session.document();
    if (!document)
        return {.headline = u"Open %1, or drop a file here."_s.arg(toQString(readableFormats()))};
    const Summary summary = summarize(session.result(), document->isLowered(), document->stats());
    const Findings& findings = session.findings();
    SummaryContent content{subjectOf(session), toQString(summary.headline), rowsOf(session),
                           document->bound().cycles()};
    if (session.scoredCount() == 0)
        content.headline = u"No cell is scored yet."_s;

    QStringList notes = toQStrings(summary.findings);
    if (content.bound > Cycles(0)) {
        notes << u"No setting can beat the lower bound, which is set by %1."_s.arg(
            toQString(document->bound().limit()));
    }
    if (const std::optional<Roofline> roofline = document->study ? document->study->roofline() : std::nullopt) {
        content.roofline = roofline->cycles();
        const std::string note = rooflineNote(*roofline, content.bound, winningScoreOf(session.result()));
        if (!note.empty())
            notes << toQString(note);
    }
    if (document->record)
        notes << u"A record holds scores and decisions. Open its module to inspect a cell or to sweep again."_s;
    content.sections = {
        {u"Selected cell"_s, selectionNotes(session)},
        {u"Against "_s + (session.reference() ? session.referenceName() : QString()), findings.recordChanges},
        {u"Tuning"_s, findings.tuned ? QStringList{toQString(findings.tuned->headline())} : QStringList()},
        {u"Schedules"_s,
         findings.sensitivity ? toQStrings(sensitivityNotes(*findings.sensitivity, session.result())) : QStringList()},
        {u"Findings"_s, notes},
        {u"Warnings from loading"_s, document->subject ? toQStrings(document->subject->warnings()) : QStringList()},
        {u"About the numbers"_s, toQStrings(summary.caveats)},
        {u"Approximated operators"_s, findings.approximated},
    };
    return content;
}

} // namespace pga::explorer
