#include "app/explorer/export_controller.h"

#include "app/explorer/file_dialogs.h"
#include "core/explore/inspect/flags.h"
#include "core/frontend/bir/bir_writer.h"
#include "core/output/record/record_file.h"
#include "core/output/report/chrome_trace.h"
#include "core/output/report/csv_report.h"
#include "core/output/report/json_report.h"
#include "ui/message_bar.h"
#include "ui/text.h"

#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QStatusBar>

namespace pga::explorer {
namespace {

constexpr QStringView birRemark = u"Written BIR is not known to load in the real compiler.";

QString cellEnding(Knobs knobs)
{
    return u"-%1-%2"_s.arg(knobs.level.value).arg(thresholdText(knobs.threshold));
}

/// A record that is only compared against is left out: saving over it is how it is brought up to date.
std::vector<std::filesystem::path> inputsOf(const Session& session)
{
    std::vector<std::filesystem::path> inputs = session.document()->files;
    if (const std::optional<Reference>& other = session.reference(); other && !other->document->record)
        inputs.insert(inputs.end(), other->document->files.begin(), other->document->files.end());
    return inputs;
}

auto writerOf(std::string text)
{
    return [content = std::move(text)](const TextSink& sink) { sink(content); };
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
    connect(actions.copyFlags, &QAction::triggered, this, &ExportController::copyFlags);
    m_session.onChange(Session::ScoresChange | Session::SelectionChange | Session::FindingsChange, this,
                       &ExportController::updateActions);
}

void ExportController::updateActions()
{
    const Actions& actions = m_bench.actions;
    const std::optional<Cell> cell = m_session.selectedCell();
    const bool hasModule = m_session.study() != nullptr;
    for (QAction* action :
         {actions.exportPng, actions.exportSvg, actions.exportPdf, actions.exportCsv, actions.exportJson})
        action->setEnabled(m_session.scoredCount() > 0);
    actions.saveRecord->setEnabled(hasModule && m_session.isComplete());
    actions.saveModule->setEnabled(hasModule && cell);
    actions.saveTunedModule->setEnabled(m_session.findings().tuned.has_value());
    actions.exportTrace->setEnabled(hasModule && cell && cell->score.feasible());
    actions.copyFlags->setEnabled(cell.has_value());
}

void ExportController::save(const QString& kind, const QString& ending, const Producer& produce, const QString& remark)
{
    const QString stem = QFileInfo(m_session.request().source.name()).baseName();
    askToSave(m_bench, kind, stem + ending, [=, this](const QString& path) {
        const QString name = QFileInfo(path).fileName();
        const auto work = [produce, file = toPath(path), inputs = inputsOf(m_session)](const Job&) {
            refuseToOverwrite(file, inputs);
            writeFile(file, produce);
            return std::monostate();
        };
        m_bench.jobs.start(JobKind::Save, u"Saving %1…"_s.arg(name), work, [=, this](std::monostate) {
            m_bench.window.statusBar()->showMessage(u"Saved %1. %2"_s.arg(name, remark), 10'000);
        });
    });
}

void ExportController::saveRecord()
{
    save(u"Record"_s, u".record.json"_s,
         [subject = m_session.document()->subject, result = m_session.result(),
          sensitivity = m_session.findings().sensitivity](const TextSink& sink) {
             Record record = makeRecord(*subject, result);
             record.sensitivity = sensitivity;
             sink(recordText(record));
         });
}

void ExportController::saveModule()
{
    const Knobs knobs = m_session.selectedCell()->knobs;
    const auto produce = [study = m_session.study(), knobs](const TextSink& sink) {
        writeBir(study->apply(knobs), sink, study->target().arch);
    };
    save(u"BIR Module"_s, cellEnding(knobs) + u".bir.json"_s, produce, birRemark.toString());
}

void ExportController::saveTunedModule()
{
    const auto produce = [study = m_session.study(), plan = m_session.findings().tuned->plan](const TextSink& sink) {
        writeBir(*study->apply(plan).module, sink, study->target().arch);
    };
    save(u"BIR Module"_s, u"-tuned.bir.json"_s, produce, birRemark.toString());
}

void ExportController::exportImage(ImageFormat format, const QString& suffix)
{
    const Document& document = *m_session.document();
    const QString title = u"%1 on %2"_s.arg(m_session.request().source.name(), toQString(document.targetName()));
    QString footnote = u"Cycles are simulated (1 = 1 ns). memeff is I/O bytes over HBM bytes, not SBUF utilisation."_s;
    if (document.isLowered())
        footnote += u" The tiling is PGA Explorer's own, not the compiler's."_s;
    const QByteArray image = m_bench.panels.heatmaps->image(format, title, footnote);
    save(suffix.toUpper() + u" Image"_s, u"-heatmaps."_s + suffix, writerOf(image.toStdString()));
}

void ExportController::exportCsv()
{
    const std::string name = m_session.request().source.name().toStdString();
    save(u"CSV Table"_s, u"-grid.csv"_s,
         writerOf(gridCsv(m_session.result(), name, m_session.document()->targetName())));
}

void ExportController::exportJson()
{
    const Document& document = *m_session.document();
    const std::string report = jsonReport([&](JsonWriter& json) {
        if (document.study)
            writeSweepMembers(json, *document.study, m_session.result());
        else
            writeSweepMembers(json.member("target", document.targetName()), m_session.result(), document.stats(),
                              document.isLowered());
    });
    save(u"JSON Report"_s, u"-grid.json"_s, writerOf(report));
}

void ExportController::exportTrace()
{
    const Knobs knobs = m_session.selectedCell()->knobs;
    save(u"Chrome Trace"_s, cellEnding(knobs) + u".trace.json"_s,
         [study = m_session.study(), knobs](const TextSink& sink) { writeChromeTrace(*inspect(*study, knobs), sink); });
}

void ExportController::copyFlags()
{
    const CompilerFlags flags = compilerFlagsOf(m_session.selectedCell()->knobs, m_session.request().settings.limits,
                                                m_session.document()->isLowered());
    QGuiApplication::clipboard()->setText(toQString(flags.text));
    m_bench.panels.messages->showMessage(
        MessageBar::Tone::Notice, u"Copied: %1\n%2"_s.arg(toQString(flags.text), toQStrings(flags.notes).join(u' ')));
}

} // namespace pga::explorer
