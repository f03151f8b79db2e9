#include "app/explorer/export_controller.h"

#include "app/explorer/remedy_controller.h"
#include "app/explorer/saving.h"
#include "app/explorer/summary_content.h"
#include "core/explore/diagnose/flags.h"
#include "core/explore/record/record_file.h"
#include "core/explore/sweep/choose.h"
#include "core/output/html/pages.h"
#include "core/output/report/chrome_trace.h"
#include "core/output/report/compiled_report.h"
#include "core/output/report/csv_report.h"
#include "core/output/report/json_report.h"
#include "ui/message_bar.h"
#include "ui/text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QRegularExpression>

namespace pga::explorer {
namespace {

constexpr QStringView birRemark = u"Written BIR is not known to load in the real compiler.";

/// By parts, what is saved is the selected part.
QString cellEnding(const Session& session)
{
    const auto plain = [](QString text) { return text.replace(QRegularExpression(u"[^\\w.]+"_s), u"_"_s).right(60); };
    const QString part = plain(toQString(session.inspected()->subject()->settings.load.part));
    QString ending = part.isEmpty() ? part : u'-' + part;
    const Grid& grid = session.result().grid;
    for (const Axis* axis : grid.axes())
        ending += u'-' + plain(valueText(*axis, grid.indexOn(*axis, session.selected())));
    return ending;
}

} // namespace

ExportController::ExportController(Workbench& bench)
    : m_bench(bench)
    , m_session(bench.session)
{
    const Actions& actions = bench.actions;
    connect(actions.saveRecord, &QAction::triggered, this, &ExportController::saveRecord);
    connect(actions.saveModule, &QAction::triggered, this, &ExportController::saveModule);
    connect(actions.saveTunedModule, &QAction::triggered, this, &ExportController::saveTunedModule);
    connect(actions.exportPng, &QAction::triggered, this, [this] { exportImage(ImageFormat::Png, u"png"_s); });
    connect(actions.exportSvg, &QAction::triggered, this, [this] { exportImage(ImageFormat::Svg, u"svg"_s); });
    connect(actions.exportPdf, &QAction::triggered, this, [this] { exportImage(ImageFormat::Pdf, u"pdf"_s); });
    connect(actions.exportCsv, &QAction::triggered, this, &ExportController::exportCsv);
    connect(actions.exportJson, &QAction::triggered, this, &ExportController::exportJson);
    connect(actions.exportTrace, &QAction::triggered, this, &ExportController::exportTrace);
    connect(actions.exportReport, &QAction::triggered, this, &ExportController::exportReport);
    connect(actions.copyTunedFlags, &QAction::triggered, this,
            [this] { copyFlags(u"the tuned cell"_s, m_session.findings().tuned->queryOf(*m_session.subject())); });
    connect(actions.copyAdvisedFlags, &QAction::triggered, this, &ExportController::copyAdvisedFlags);
    connect(actions.copyFlags, &QAction::triggered, this, [this] {
        if (m_session.followsWinner())
            copyAdvisedFlags();
        else
            copySelectedFlags();
    });
    m_session.onChange(Session::ScoresChange | Session::SelectionChange | Session::FindingsChange, this,
                       &ExportController::updateActions);
}

void ExportController::updateActions()
{
    const Actions& actions = m_bench.actions;
    const std::optional<Cell> cell = m_session.selectedCell();
    const bool hasModule = m_session.subject() != nullptr;
    for (QAction* action :
         {actions.exportPng, actions.exportSvg, actions.exportPdf, actions.exportCsv, actions.exportJson})
        action->setEnabled(m_session.scoredCount() > 0);
    actions.saveRecord->setEnabled(hasModule && m_session.isComplete());
    const bool isCompiled = hasModule && m_session.subject()->overview.compiledBy;
    actions.saveModule->setEnabled(m_session.inspected() && cell && !isCompiled);
    const std::optional<TuneResult>& tuned = m_session.findings().tuned;
    actions.saveTunedModule->setEnabled(tuned.has_value());
    actions.copyTunedFlags->setEnabled(tuned && tuned->tensorLevels.empty());
    actions.exportTrace->setEnabled(m_session.inspected() && cell && cell->score.feasible());
    actions.copyFlags->setEnabled(cell && !isCompiled);
    actions.copyAdvisedFlags->setEnabled(cell && !isCompiled);
    actions.exportReport->setEnabled(m_session.document() && m_session.isComplete());
}

void ExportController::saveRecord()
{
    save(m_bench, u"Record"_s, u".record.json"_s,
         [subject = m_session.document()->subject(), result = m_session.result(),
          sensitivity = m_session.findings().sensitivity](const TextSink& sink) {
             Record record = makeRecord(*subject, result);
             record.sensitivity = sensitivity;
             sink(recordText(record));
         });
}

void ExportController::saveModule()
{
    const Knobs knobs = m_session.selectedCell()->knobs;
    const auto produce = [study = m_session.inspected()->study(), knobs](const TextSink& sink) {
        writeModule(*study->moduleOf(splittingOf(knobs)), *study, sink);
    };
    save(m_bench, u"BIR Module"_s, cellEnding(m_session) + u".bir.json"_s, produce, birRemark.toString());
}

void ExportController::saveTunedModule()
{
    const auto produce = [study = m_session.study(), plan = m_session.findings().tuned->plan](const TextSink& sink) {
        writeModule(*study->apply(plan).module, *study, sink);
    };
    save(m_bench, u"BIR Module"_s, u"-tuned.bir.json"_s, produce, birRemark.toString());
}

void ExportController::exportImage(ImageFormat format, const QString& suffix)
{
    const Document& document = *m_session.document();

    QString footnote = u"Cycles are simulated (1 = 1 ns). memeff is I/O bytes over HBM bytes, not SBUF utilisation."_s;
    if (document.overview().isLowered)
        footnote += u" The tiling is PGA Explorer's own, not the compiler's."_s;
    if (document.overview().isByParts())
        footnote += u" Estimate by parts."_s;
    if (const std::vector<std::string>& skip = document.overview().premises.settings.limits.skip; !skip.empty())
        footnote += u"\nSkipped: "_s + toQStrings(skip).join(u", "_s);
    footnote += warningLines(document.overview().premises.warnings);
    const QByteArray image = m_bench.panels.heatmaps->image(format, titleOf(m_session), footnote);
    save(m_bench, suffix.toUpper() + u" Image"_s, u"-heatmaps."_s + suffix, writerOf(image.toStdString()));
}

void ExportController::exportCsv()
{
    const std::string name = m_session.request().source.name().toStdString();
    save(m_bench, u"CSV Table"_s, u"-grid.csv"_s,
         writerOf(gridCsv(m_session.result(), name, m_session.document()->overview())));
}

void ExportController::exportJson()
{
    const Document& document = *m_session.document();
    const std::string report = jsonReport([&](JsonWriter& json) {
        writeSweepMembers(json, document.overview(), m_session.result());
        if (const auto& compiled = m_session.findings().compiled.comparison)
            writeCompiledMember(json, *compiled);
        writePremiseMembers(json, premisesWithCellsOf(document.overview(), m_session.result()));
    });
    save(m_bench, u"JSON Report"_s, u"-grid.json"_s, writerOf(report));
}

void ExportController::exportTrace()
{
    const Knobs knobs = m_session.selectedCell()->knobs;
    save(m_bench, u"Chrome Trace"_s, cellEnding(m_session) + u".trace.json"_s,
         [study = m_session.inspected()->study(), knobs](const TextSink& sink) {
             writeChromeTrace(*inspect(*study, splittingOf(knobs)), sink);
         });
}

void ExportController::exportReport()
{
    const std::string name = m_session.request().source.name().toStdString();
    if (const std::shared_ptr<const RecordDiff> diff = m_session.findings().recordDiff) {
        const auto [earlier, later] = m_session.sideNames();
        save(m_bench, u"Web Page"_s, u"-changes.html"_s,
             writerOf(diffPageOf(*diff, earlier.toStdString(), later.toStdString())));
        return;
    }
    save(m_bench, u"Web Page"_s, u"-report.html"_s,
         [name, document = m_session.document(), result = m_session.result(),
          remedies = remediesOf(m_session)](const TextSink& sink) {
             SerialExecutor executor; // What the window has scored is kept, and not scored again.
             sink(document->record() ? sweepPageOf(*document->record(), name)
                                     : sweepPageOf(review(*document->subject(), result, executor, {}, remedies), name));
         });
}

void ExportController::copyAdvisedFlags()
{
    const SweepResult& result = m_session.result();
    if (const std::optional<Remedies> remedies = remediesOf(m_session); remedies && !remedies->found.empty()) {
        copyFlags(u"“%1”"_s.arg(toQString(remedies->found.front().action)), remedies->best(*m_session.subject()));
    } else if (const std::optional<Advice> advice = adviceOf(result)) {
        constexpr auto names = enumNames<Advice>("the winner", "the stock cell", "no splitting");
        copyFlags(toQString(names[*advice]),
                  {settingsAt(givenSettings(), pointFor(*advice, result)), splittingFor(*advice, result)});
    } else {
        copySelectedFlags();
    }
}

void ExportController::copySelectedFlags()
{
    const Grid& grid = m_session.result().grid;
    copyFlags(u"cell "_s + cellText(grid, m_session.selected()),
              {settingsAt(givenSettings(), grid.pointOf(m_session.selected())),
               splittingOf(m_session.selectedCell()->knobs)});
}

const SweepSettings& ExportController::givenSettings() const
{
    return m_session.subject() ? m_session.request().settings : m_session.document()->record()->settings();
}

void ExportController::copyFlags(const QString& whose, const Query& cell)
{
    const CompilerFlags flags = compilerFlagsOf(m_session.selectedOverview(), cell);
    QGuiApplication::clipboard()->setText(exactQString(flags.text));
    m_bench.panels.messages->showMessage(
        MessageBar::Tone::Notice,
        u"Copied, for %1: %2\n%3"_s.arg(whose, toQString(flags.text), toQStrings(flags.allNotes()).join(u' ')));
}

} // namespace pga::explorer
