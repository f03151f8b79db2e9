#include "core/api/uses/uses.h"
#include "core/base/support/printable.h"
#include "core/base/support/stop.h"
#include "core/explore/suite/suite_plan.h"
#include "core/explore/suite/suite_summary.h"
#include "core/explore/suite/suite_sweep.h"
#include "core/output/html/maps.h"
#include "core/output/report/json_report.h"
#include "core/output/report/suite_report.h"

#include <fmt/format.h>

#include <algorithm>

namespace pga::uses {
namespace {

SuiteListener progressOf(Call& call, const SuiteResult& result, std::size_t& done)
{
    const auto show = [&](const std::string& detail) {
        const std::size_t total = result.modules.size();
        call.showProgress({done, total, fmt::format("{} of {} modules{}", done, total, detail)});
    };
    return {.moduleAdvanced =
                [show, &result](SuiteModuleId, std::size_t cells) {
                    show(fmt::format(", and {} of {} cells of a large one", cells, result.grid().size()));
                },
            .moduleDone =
                [show, &call, &done, &result](SuiteModuleId, const SuiteModule& module) {
                    for (const std::string& warning : module.warnings)
                        call.showWarning(result.nameOf(module) + ": " + warning);
                    ++done;
                    show({});
                }};
}

} // namespace

SuiteResult sweptSuiteOf(Call& call, const SuiteInputs& inputs)
{
    SuiteRequest request{.settings = withGridNarrowed(call.settings), .varied = inputs.varied};
    for (const InputSource& source : inputs.sources) {
        if (source.bytes)
            request.held.push_back(source);
        else
            request.paths.emplace_back(source.name);
    }
    SuiteResult result = planSuite(request, call.stop);
    call.spare(result.files());
    for (const std::string& warning : result.allWarnings())
        call.showWarning(warning);
    std::size_t done = result.doneCount();
    sweepSuite(result, inputs.records, call.executor(), progressOf(call, result, done), call.stop);
    throwIfStopped(call.stop);
    call.showNote(originsText(result));
    return result;
}

Outcome outcomeOf(const SuiteResult& result)
{
    const bool hasAny =
        std::ranges::any_of(result.modules, [](const SuiteModule& module) { return module.outcome != nullptr; });
    const SuiteCells cells = cellsOf(result);
    const bool isAnswered =
        result.canHaveBest() ? bestOf(cells).valid() : std::ranges::any_of(cells, &SuiteCell::feasible);
    return hasAny ? outcomeOf(isAnswered) : Outcome::AllFailed;
}

SuiteReport suiteUse(Call& call, const SuiteInputs& inputs)
{
    const SuiteResult result = sweptSuiteOf(call, inputs);
    const Call::Forms wants = call.wants;
    return {{.outcome = outcomeOf(result),
             .json = wants.json ? jsonReport([&](JsonWriter& json) { writeSuiteMembers(json, result); }) : "",
             .text = wants.text ? printableLines(suiteText(result)) : "",
             .maps = wants.maps ? svgOf(mapsOf(result)) : "",
             .file = suiteCsv(result)},
            result.files()};
}

} // namespace pga::uses
