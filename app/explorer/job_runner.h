#pragma once

#include "core/explore/threads/executor.h"
#include "core/explore/threads/thread_pool.h"

#include <QObject>

#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

namespace pga::explorer {

/// A new job makes the one before it of the same kind stale.
enum class JobKind : std::uint8_t {
    Open,
    Sweep,
    Tune,
    Schedules,
    OpenCell,
    OpenOther,
    OpenProfile,
    Compiled,
    Inspect,
    Diagnose,
    Remedies,
    Compare,
    CompareRecords,
    Breakpoints,
    Copy,
    /// The exception: a save is never stale and never stopped, not even by closing the window.
    Save,
};

/// Runs on the GUI thread.
using Delivery = std::function<void()>;

/// What a worker may use. It must touch nothing that the GUI thread owns.
struct Job {
    std::stop_token stop;
    Executor& executor;
    /// Hands over a partial result, which arrives unless the job is stale by then.
    std::function<void(Delivery)> post;
    /// Steps done, and in all.
    std::function<void(std::size_t, std::size_t)> reportProgress;
};

/// What the user is told of a job.
struct Activity {
    QString text{};
    std::size_t done = 0;
    std::size_t total = 0; ///< 0 if unknown.
};

/// Owns the window's threads, and the stop token and generation number of each job.
class JobRunner : public QObject {
    Q_OBJECT

public:
    /// `threadsPerJob` bounds the tasks that one job's executor runs at once.
    explicit JobRunner(std::size_t threadsPerJob);
    /// Stops all jobs and waits for them. Nothing more is delivered.
    ~JobRunner() override;

    /// Calls `work(job)` on a worker, and then `done` with its value on the GUI thread, unless the job was stopped or
    /// is stale by then. A failure goes to failed(). `activity` tells the user what is going
    /// on; it is empty for work that they did not ask for and cannot stop.
    template <typename Work, typename Done>
    void start(JobKind kind, const QString& activity, Work work, Done done)
    {
        const auto deliverValue = [work = std::move(work), done = std::move(done)](const Job& job) -> Delivery {
            return [done, value = std::make_shared<decltype(work(job))>(work(job))] { done(std::move(*value)); };
        };
        launch(kind, activity, deliverValue);
    }

    /// Stops what the user asked for. Partial results still arrive.
    void stop();
    /// Stops the job of this kind, and makes it stale.
    void abandon(JobKind kind);

    bool isBusy(JobKind kind) const;
    bool isIdle() const { return m_running.empty(); }
    bool canStop() const;
    /// That of the newest job that has one.
    Activity activity() const;

    /// Lets go of a value on a worker, since freeing a large module takes longer than a frame.
    void discard(std::shared_ptr<const void> value);

signals:
    void activityChanged();
    void failed(const QString& message);
    void mailPosted(QPrivateSignal);

private:
    using Generation = std::uint64_t;

    struct Running {
        JobKind kind;
        Activity activity;
        std::stop_source stop{};

        bool isStoppable() const { return kind != JobKind::Save && !activity.text.isEmpty() && !stop.stop_requested(); }
    };

    struct Mail {
        Generation generation;
        Delivery delivery;
        bool isLast;
    };

    Delivery outcomeOf(const std::function<Delivery(const Job&)>& work, const Job& job);
    void launch(JobKind kind, const QString& activity, std::function<Delivery(const Job&)> work);
    bool forget(JobKind kind);
    void post(Mail mail);
    void setProgress(Generation generation, std::size_t done, std::size_t total);
    void deliverMail();
    void deliver(const Mail& mail);

    std::size_t m_threadsPerJob;
    Generation m_lastGeneration = 0;
    std::map<Generation, Running> m_running; ///< The jobs that are not stale.
    std::mutex m_mailMutex;
    std::vector<Mail> m_mail;
    // Last, since their destructors wait for tasks that use the rest.
    ThreadPool m_tasks;
    ThreadPool m_saves{1}; ///< Of one thread, so that the last save to a file is the one that stays.
};

} // namespace pga::explorer
