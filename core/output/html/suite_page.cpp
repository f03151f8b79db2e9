#include "core/explore/settings/settings_text.h"
#include "core/explore/suite/suite_summary.h"
#include "core/output/html/maps.h"
#include "core/output/html/pages.h"
#include "core/output/report/suite_report.h"

namespace pga {

std::string suitePageOf(const SuiteResult& result, std::string_view name)
{
    const SuiteCells cells = cellsOf(result);
    const Summary summary = summarize(result, cells);
    Html body = headlineHtml(summary.headline);
    if (!cells.empty()) {
        body += sectionHtml("Each module's cycles against its stock cell's",
                            html("{}{}", mapsHtml(mapsOf(result)), listHtml(summary.findings)));
    }
    body += sectionHtml("Modules",
                        tableHtml(moduleRowsOf(result, bestOf(cells)), result.canHaveBest() ? "lllrrrl" : "llr"));
    std::vector<std::string> failures;
    for (const SuiteModule& module : result.modules) {
        if (!module.counts())
            failures.push_back(result.nameOf(module) + ": " + (module.isDone() ? module.failure : "not swept"));
    }
    body += sectionHtml("Left out", listHtml(failures));
    std::vector<std::string> assumptions = result.allWarnings();
    assumptions.insert(assumptions.end(), summary.caveats.begin(), summary.caveats.end());
    body += sectionHtml("Assumptions", listHtml(assumptions));
    return pageOf(name, fmt::format("{} Simulated {}.", originsText(result), settingsPhrase(result.settings)), body);
}

} // namespace pga
