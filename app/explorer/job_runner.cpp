#include "app/explorer/job_runner.h"

#include "core/base/support/error.h"
#include "core/base/support/stop.h"
#include "core/explore/threads/pool_executor.h"
#include "ui/text.h"

#include <algorithm>

namespace pga::explorer {
namespace {

/// Room for a job of every kind beside a sweep's tasks, so that opening a file never waits for a sweep.
constexpr auto kindCount = static_cast<std::size_t>(JobKind::Save);

} // namespace

JobRunner::JobRunner(std::size_t threadsPerJob)
    : m_threadsPerJob(threadsPerJob)
    , m_tasks(threadsPerJob + kindCount)
{
    connect(this, &JobRunner::mailPosted, this, &JobRunner::deliverMail, Qt::QueuedConnection);
}

JobRunner::~JobRunner()
{
    for (auto& [generation, job] : m_running) {
        if (job.kind != JobKind::Save)
            job.stop.request_stop();
    }
}

/// The value's delivery, or the failure's, or nothing after a stop.
Delivery JobRunner::outcomeOf(const std::function<Delivery(const Job&)>& work, const Job& job)
{
    const auto failing = [this](const QString& message) { return [this, message] { emit failed(message); }; };
    try {
        return work(job);
    } catch (const Stopped&) {
        return {};
    } catch (const std::bad_alloc&) {
        return failing(u"Out of memory. What was finished is kept. Fewer --jobs need less memory."_s);
    } catch (const std::exception& error) {
        return failing(toQString(textOf(error)));
    }
}

void JobRunner::launch(JobKind kind, const QString& activity, std::function<Delivery(const Job&)> work)
{
    if (kind != JobKind::Save)
        forget(kind);
    const Generation generation = ++m_lastGeneration;
    const std::stop_token token =
        m_running.emplace(generation, Running{kind, {activity}}).first->second.stop.get_token();

    // The destructor waits for the workers, so they may use `this`, though only its pool and its mail.
    (kind == JobKind::Save ? m_saves : m_tasks).add([this, generation, token, run = std::move(work)] {
        PoolExecutor executor(m_tasks, m_threadsPerJob);
        const auto postPart = [&](Delivery part) { post({generation, std::move(part), false}); };
        const auto postProgress = [&](std::size_t done, std::size_t total) {
            postPart([=, this] { setProgress(generation, done, total); });
        };
        const Job job{token, executor, postPart, postProgress};
        post({generation, outcomeOf(run, job), true});
    });
    emit activityChanged();
}

void JobRunner::post(Mail mail)
{
    const std::scoped_lock lock(m_mailMutex);
    m_mail.push_back(std::move(mail));
    if (m_mail.size() == 1)
        emit mailPosted(QPrivateSignal());
}

void JobRunner::setProgress(Generation generation, std::size_t done, std::size_t total)
{
    Activity& activity = m_running.at(generation).activity;
    activity.done = done;
    activity.total = total;
    emit activityChanged();
}

void JobRunner::deliverMail()
{
    auto arrived = std::make_shared<std::vector<Mail>>();
    {
        const std::scoped_lock lock(m_mailMutex);
        arrived->swap(m_mail);
    }
    for (const Mail& mail : *arrived)
        deliver(mail);
    // The value of a stale job may be a whole module.
    if (std::ranges::any_of(*arrived, &Mail::isLast))
        discard(std::move(arrived));
}

void JobRunner::deliver(const Mail& mail)
{
    const auto job = m_running.find(mail.generation);
    if (job == m_running.end())
        return;
    if (!mail.isLast) {
        mail.delivery();
        return;
    }
    const bool wasStopped = job->second.stop.stop_requested();
    m_running.erase(job);
    if (mail.delivery && !wasStopped)
        mail.delivery();
    emit activityChanged();
}

void JobRunner::stop()
{
    for (auto& [generation, job] : m_running) {
        if (job.isStoppable()) {
            job.stop.request_stop();
            job.activity.text = u"Stopping…"_s;
        }
    }
    emit activityChanged();
}

void JobRunner::abandon(JobKind kind)
{
    if (forget(kind))
        emit activityChanged();
}

bool JobRunner::forget(JobKind kind)
{
    const auto job = std::ranges::find_if(m_running, [&](const auto& entry) { return entry.second.kind == kind; });
    if (job == m_running.end())
        return false;
    job->second.stop.request_stop();
    m_running.erase(job);
    return true;
}

bool JobRunner::isBusy(JobKind kind) const
{
    return std::ranges::any_of(m_running, [&](const auto& entry) { return entry.second.kind == kind; });
}

bool JobRunner::canStop() const
{
    return std::ranges::any_of(m_running, [](const auto& entry) { return entry.second.isStoppable(); });
}

Activity JobRunner::activity() const
{
    Activity newest;
    for (const auto& [generation, job] : m_running) {
        if (!job.activity.text.isEmpty())
            newest = job.activity;
    }
    return newest;
}

void JobRunner::discard(std::shared_ptr<const void> value)
{
    if (value)
        m_tasks.add([last = std::move(value)] { });
}

} // namespace pga::explorer
