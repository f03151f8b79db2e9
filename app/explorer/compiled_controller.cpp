#include "app/explorer/compiled_controller.h"

#include "ui/text.h"

namespace pga::explorer {

CompiledController::CompiledController(Workbench& bench, QString file)
    : m_bench(bench)
    , m_chosen(std::move(file))
{
    connect(bench.actions.openCompiled, &QAction::triggered, this, [this] {
        askToOpen(m_bench.dialogHome(), u"Set Beside a NEFF"_s, [this](const QString& path) {
            m_chosen = path;
            m_hasBegun = false;
            compareIfDone();
        });
    });
    bench.session.onChange(Session::RequestChange, this, &CompiledController::followRequest);
    bench.session.onChange(Session::ScoresChange, this, &CompiledController::compareIfDone);
}

void CompiledController::followRequest()
{
    const Session& session = m_bench.session;
    if (const Source before = std::exchange(m_source, session.request().source);
        !before.path.isEmpty() && before != m_source)
        m_chosen.clear();
    m_bench.actions.openCompiled->setEnabled(session.subject() && !session.subject()->overview.compiledBy);
    m_bench.jobs.abandon(JobKind::Compiled);
    m_hasBegun = false;
}

void CompiledController::compareIfDone()
{
    Session& session = m_bench.session;
    if (!session.subject() || !session.isComplete() || std::exchange(m_hasBegun, true))
        return;
    const auto work = [subject = session.subject(), result = session.result(),
                       chosen = toPath(m_chosen)](const Job& job) {
        const std::optional<Subject> compiled =
            chosen.empty() ? std::nullopt : std::optional(openCompiled(chosen, job.stop));
        return besideCompiled(*subject, result, compiled, job.stop);
    };
    m_bench.jobs.start(JobKind::Compiled, {}, work, [&session](const Beside& beside) {
        if (beside.comparison || !beside.warning.empty())
            session.addFindings([&](Findings& findings) { findings.compiled = beside; });
    });
}

} // namespace pga::explorer
