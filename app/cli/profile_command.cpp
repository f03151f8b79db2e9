#include "app/cli/commands.h"
#include "core/explore/sweep/summary.h"
#include "core/explore/sweep/sweep.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/parts_report.h"
#include "core/output/report/text_report.h"

namespace pga::cli {
namespace {

ExitStatus runProfile(Invocation& invocation)
{
    const Subject subject = invocation.openAnySize();
    const Overview& overview = subject.overview;
    const Score score = baselineOf(subject, invocation.executor());
    invocation.report(
        [&](JsonWriter& json) {
            writeScoreMembers(json, score);
            writeOverviewMembers(json, overview);
            writePartsMember(json, overview, score);
            writeDistance(json.key("over_bound"), overview, score);
            writeApproximation(json, overview.stats, score);
        },
        [&] {
            return overviewText(overview) + "\n"
                + scoresText({{"as it is", score}}, overview.lowerBound, overview.roofline) + partsText(overview, score)
                + "\n" + approximationText(overview.stats, score) + notesText(caveatsFor(overview));
        });
    return statusOf(score.feasible());
}

} // namespace

void addProfileCommand(Invocation& invocation)
{
    Arguments arguments =
        invocation.addFileCommand("profile", "Score the module as it is", [&] { return runProfile(invocation); });
    addJobsOption(arguments, invocation.jobs);
}

} // namespace pga::cli
