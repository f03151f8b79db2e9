#include "app/explorer/remedy_controller.h"

#include "ui/message_bar.h"
#include "ui/text.h"

#include <QAction>

namespace pga::explorer {
namespace {

bool isTuned(const Remedy& remedy, const Session& session)
{
    const std::optional<TuneResult>& tuned = session.findings().tuned;
    return tuned && remedy.after == tuned->score && remedy.splitting == Splitting(tuned->knobs);
}

void sweepWith(const Remedy& remedy, Workbench& bench)
{
    Session& session = bench.session;
    const Request before = session.request();
    session.select({});
    session.change([&](SweepSettings& settings) { remedy.applyTo(settings); });
    MessageBar& messages = *bench.panels.messages;
    messages.showMessage(MessageBar::Tone::Notice,
                         u"Applied: %1, %2."_s.arg(toQString(remedy.action), toQString(remedy.gainText())));
    messages.offer(u"Undo"_s, [&session, &messages, before] {
        messages.dismiss();
        if (session.request().source == before.source)
            session.change([&](SweepSettings& settings) { settings = before.settings; });
    });
}

} // namespace

RemedyController::RemedyController(Workbench& bench)
    : m_bench(bench)
    , m_session(bench.session)
{
    m_session.onChange(Session::RequestChange, this, &RemedyController::startAnew);
    m_session.onChange(Session::ScoresChange | Session::FindingsChange, this, &RemedyController::follow);
    // After a stop or a failure, the map's own advice stands.
    connect(&bench.jobs, &JobRunner::activityChanged, this, [this] {
        if (m_session.findings().seeksRemedies && m_bench.jobs.isIdle())
            m_session.addFindings([](Findings& findings) { findings.seeksRemedies = false; });
    });
}

void RemedyController::startAnew()
{
    m_hasStarted = false;
    m_bench.jobs.abandon(JobKind::Remedies);
}

void RemedyController::follow()
{
    if (m_hasStarted || !m_session.subject() || !m_session.isComplete()
        || !asksForSpeed(m_session.document()->overview(), m_session.result()))
        return;
    // The diagnosis says which tensors to try whole. One comes for any selected cell that has a module.
    const std::shared_ptr<const CellDiagnosis> known = m_session.findings().diagnosis;
    const std::optional<Cell> cell = m_session.selectedCell();
    m_hasStarted = known || !cell || !cell->overview;
    if (m_hasStarted) {
        const auto work = [subject = m_session.subject(), result = m_session.result(), known](const Job& job) {
            return findRemedies(*subject, result, known ? known->diagnosis : Diagnosis(), job.executor, job.stop);
        };
        m_bench.jobs.start(JobKind::Remedies, u"Trying other settings…"_s, work, [this](Remedies remedies) {
            m_session.addFindings([&](Findings& findings) {
                findings.remedies = std::move(remedies);
                findings.seeksRemedies = false;
            });
        });
    }
    if (!m_session.findings().seeksRemedies && !m_bench.jobs.isIdle())
        m_session.addFindings([](Findings& findings) { findings.seeksRemedies = true; });
}

std::optional<Remedies> remediesOf(const Session& session)
{
    std::optional<Remedies> remedies = session.findings().remedies;
    const std::optional<TuneResult>& tuned = session.findings().tuned;
    if (!remedies || !tuned || !tuned->tensorLevels.empty())
        return remedies;
    remedies->tried.emplace_back("tuning");
    if (auto remedy = remedyOfKnobs(tuned->knobs, tuned->limits, session.result().stock->score, tuned->score);
        remedy && tuned->score.cycles < remedies->score.cycles)
        remedies->add(*std::move(remedy));
    return remedies;
}

Offer offerToApply(const Remedy& remedy, Workbench& bench)
{
    const Session& session = bench.session;
    if (isTuned(remedy, session))
        return {u"Save Its Module…"_s, [&bench] { bench.actions.saveTunedModule->trigger(); }};
    if (!remedy.point.empty() || remedy.skip != session.request().settings.limits.skip)
        return {u"Apply"_s, [remedy, &bench] { sweepWith(remedy, bench); }};
    if (isBaseline(remedy.splitting))
        return {};
    return {u"Save Its Module…"_s, [&bench] {
                bench.actions.selectWinner->trigger();
                bench.actions.saveModule->trigger();
            }};
}

} // namespace pga::explorer
