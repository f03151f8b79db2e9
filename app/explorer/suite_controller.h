#pragma once

#include "app/explorer/suite_page.h"
#include "app/explorer/workbench.h"

namespace pga::explorer {

/// Joins the suite's page to the model's: opens a suite there, and its modules here.
class SuiteController : public QObject {
public:
    SuiteController(Workbench& bench, const Options& options);

    /// Whether the command line has options that only a suite takes.
    bool isAskedFor() const { return !m_varied.empty() || !m_records.empty(); }
    void open(const std::vector<Source>& sources, const SweepSettings& settings);
    SuitePage& page() { return m_page; }

private:
    void shareActions();

    Workbench& m_bench;
    std::vector<std::string> m_varied; // From the command line, like the next. They are for the first suite only.
    std::string m_records;
    SuitePage m_page;
};

} // namespace pga::explorer
