#pragma once

#include "app/explorer/suite_window.h"
#include "app/explorer/workbench.h"

namespace pga::explorer {

/// Joins the suite's window to the main one: opens a suite there, and its modules here.
class SuiteController : public QObject {
public:
    SuiteController(Workbench& bench, const Options& options);

    /// Whether the command line has options that only a suite takes.
    bool isAskedFor() const { return !m_varied.empty() || !m_records.empty(); }
    void open(const std::vector<Source>& sources, const SweepSettings& settings);
    SuiteWindow& window() { return m_window; }

private:
    void showWindow();

    Workbench& m_bench;
    std::vector<std::string> m_varied; // From the command line, like the next. They are for the first suite only.
    std::string m_records;
    SuiteWindow m_window;
};

} // namespace pga::explorer
