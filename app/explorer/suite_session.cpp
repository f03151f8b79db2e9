#include "app/explorer/suite_session.h"

#include "app/explorer/document.h"
#include "core/explore/suite/suite_sweep.h"
#include "ui/text.h"

namespace pga::explorer {
namespace {

/// Each change combines all the modules again.
constexpr int suiteChangeIntervalMs = 200;
constexpr qsizetype mostSuiteWarnings = 40;

} // namespace

SuiteSession::SuiteSession(JobRunner& jobs)
    : m_jobs(jobs)
{
    m_changeTimer.setSingleShot(true);
    m_changeTimer.setInterval(suiteChangeIntervalMs);
    connect(&m_changeTimer, &QTimer::timeout, this, &SuiteSession::changed);
    connect(&jobs, &JobRunner::activityChanged, this, [this] {
        if (!isSweeping()) {
            m_changeTimer.stop();
            emit changed();
        }
    });
}

void SuiteSession::open(const SuiteRequest& request, const std::filesystem::path& records)
{
    const auto plan = [request](const Job& job) {
        SuiteResult result = planSuite(request, job.stop);
        validateForWindow({.grid = result.grid()});
        return result;
    };
    m_jobs.start(JobKind::Open, u"Looking for modules…"_s, plan, [=, this](SuiteResult result) {
        m_request = request;
        m_records = records;
        m_result = std::move(result);

        resume();
        emit opened();
        emit changed();
    });
}

void SuiteSession::keepRecordsIn(const std::filesystem::path& records)
{
    m_records = records;
    for (SuiteModule& module : m_result.modules)
        module.record.clear();
    resume();
    emit changed();
}

QStringList SuiteSession::warnings() const
{
    return toQStrings(m_result.allWarnings()).mid(0, mostSuiteWarnings);
}

void SuiteSession::resume()
{
    m_running = {};
    // The worker uses `this` only in what it posts, which runs on the GUI thread.
    const auto work = [this, start = m_result, records = m_records](const Job& job) {
        const auto update = [&](const auto& apply) {
            job.post([this, apply] {
                apply();
                changeSoon();
            });
        };
        std::size_t done = start.doneCount();
        job.reportProgress(done, start.modules.size());
        const SuiteListener listener{.moduleAdvanced =
                                         [&](SuiteModuleId id, std::size_t cells) {
                                             update([this, id, cells] {
                                                 m_running = id;
                                                 m_cellsOfRunning = cells;
                                             });
                                         },
                                     .moduleDone =
                                         [&](SuiteModuleId id, const SuiteModule& module) {
                                             update([this, id, module] { m_result.modules[id] = module; });
                                             done += start.modules[id].isDone() ? 0 : 1;
                                             job.reportProgress(done, start.modules.size());
                                         }};
        SuiteResult result = start;
        sweepSuite(result, records, job.executor, listener, job.stop);
        return std::monostate();
    };
    m_jobs.start(JobKind::Sweep, u"Sweeping…"_s, work, [](std::monostate) { });
}

void SuiteSession::changeSoon()
{
    if (!m_changeTimer.isActive())
        m_changeTimer.start();
}

} // namespace pga::explorer
