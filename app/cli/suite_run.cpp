#include "app/cli/suite_run.h"

#include "core/explore/record/record_file.h"
#include "core/explore/suite/suite_plan.h"
#include "core/explore/suite/suite_summary.h"
#include "core/explore/suite/suite_sweep.h"

#include <fmt/core.h>

#include <algorithm>

namespace pga::cli {
namespace {

void showWarningsOf(const SuiteResult& result, const SuiteModule& module)
{
    for (const std::string& warning : module.warnings)
        showWarnings({result.nameOf(module) + ": " + warning});
}

SuiteListener progressOf(const SuiteResult& result, std::size_t& done)
{
    const auto show = [&](const std::string& detail) {
        showProgress(fmt::format("{} of {} modules{}", done, result.modules.size(), detail));
    };
    return {.moduleAdvanced =
                [show, &result](SuiteModuleId, std::size_t cells) {
                    show(fmt::format(", and {} of {} cells of a large one", cells, result.grid().size()));
                },
            .moduleDone =
                [show, &done, &result](SuiteModuleId, const SuiteModule& module) {
                    showProgress({});
                    showWarningsOf(result, module);
                    ++done;
                    show({});
                }};
}

} // namespace

void refuseToReplaceRecord(const Invocation& invocation)
{
    if (isRecordFile(invocation.output))
        throw Error(ErrorKind::BadSetting, {}, "this would overwrite a record; choose another name", invocation.output);
}

SuiteResult runSuiteOf(Invocation& invocation, const SuiteFlags& flags)
{
    SuiteResult result =
        planSuite({{flags.paths.begin(), flags.paths.end()}, withGridNarrowed(invocation.settings), flags.varied});
    invocation.spare(result.files());
    refuseToReplaceRecord(invocation);
    showWarnings(result.allWarnings());
    std::size_t done = result.doneCount();
    sweepSuite(result, flags.records, invocation.executor(), progressOf(result, done));
    showProgress({});
    warn(originsText(result));
    return result;
}

ExitStatus statusOf(const SuiteResult& result)
{
    const bool hasAny =
        std::ranges::any_of(result.modules, [](const SuiteModule& module) { return module.outcome != nullptr; });
    const SuiteCells cells = cellsOf(result);
    const bool isAnswered =
        result.canHaveBest() ? bestOf(cells).valid() : std::ranges::any_of(cells, &SuiteCell::feasible);
    return hasAny ? statusOf(isAnswered) : ExitStatus::BadInput;
}

} // namespace pga::cli
