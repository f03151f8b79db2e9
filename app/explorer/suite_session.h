#pragma once

#include "app/explorer/job_runner.h"
#include "core/explore/suite/suite_plan.h"

#include <QTimer>

namespace pga::explorer {

/// The state that the suite's page shows. A request replaces the suite only once it is planned.
class SuiteSession : public QObject {
    Q_OBJECT

public:
    explicit SuiteSession(JobRunner& jobs);

    /// `records` is the folder to keep them in; empty for none.
    void open(const SuiteRequest& request, const std::filesystem::path& records);
    /// Keeps the records in this folder from now on, those of the finished modules too, and resumes.
    void keepRecordsIn(const std::filesystem::path& records);
    /// Sweeps the modules that a stop or a failure left out.
    void resume();

    const SuiteRequest& request() const { return m_request; }
    const std::filesystem::path& records() const { return m_records; }
    const SuiteResult& result() const { return m_result; }
    /// Of the search and of each module, up to a screenful.
    QStringList warnings() const;
    bool isSweeping() const { return m_jobs.isBusy(JobKind::Sweep); }
    /// The large module that is being swept, if there is one, and how many of its cells are scored.
    SuiteModuleId running() const { return isSweeping() ? m_running : SuiteModuleId(); }
    std::size_t cellsOfRunning() const { return m_cellsOfRunning; }

signals:
    void opened();
    /// Modules that arrive close together share one signal.
    void changed();

private:
    void changeSoon();

    JobRunner& m_jobs;
    SuiteRequest m_request;
    std::filesystem::path m_records;
    SuiteResult m_result;

    SuiteModuleId m_running;
    std::size_t m_cellsOfRunning = 0;
    QTimer m_changeTimer;
};

} // namespace pga::explorer
