#include "app/explorer/saving.h"

#include "app/explorer/file_dialogs.h"
#include "ui/text.h"

#include <QFileInfo>
#include <QStatusBar>

namespace pga::explorer {
namespace {

/// A record that is only compared against is left out: saving over it is how it is brought up to date.
std::vector<std::filesystem::path> inputsOf(const Session& session)
{
    std::vector<std::filesystem::path> inputs = session.document()->files;
    if (const std::optional<Reference>& other = session.reference(); other && !other->document->record())
        inputs.insert(inputs.end(), other->document->files.begin(), other->document->files.end());
    return inputs;
}

} // namespace

Producer writerOf(std::string text)
{
    return [content = std::move(text)](const TextSink& sink) { sink(content); };
}

void save(Workbench& bench, const QString& kind, const QString& ending, const Producer& produce, const QString& remark)
{
    const QString stem = QFileInfo(bench.session.request().source.name()).baseName();
    askToSave(bench.dialogHome(), kind, stem + ending, [=, &bench](const QString& path) {
        const QString name = QFileInfo(path).fileName();
        const auto work = [produce, file = toPath(path), inputs = inputsOf(bench.session)](const Job&) {
            refuseToOverwrite(file, inputs);
            writeFile(file, produce);
            return std::monostate();
        };
        bench.jobs.start(JobKind::Save, u"Saving %1…"_s.arg(name), work, [=, &bench](std::monostate) {
            bench.window.statusBar()->showMessage(u"Saved %1. %2"_s.arg(name, remark), 10'000);
        });
    });
}

} // namespace pga::explorer
