#include "app/cli/commands.h"
#include "core/explore/sweep/summary.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/text_report.h"

namespace pga::cli {
namespace {

ExitStatus runProfile(const Invocation& invocation)
{
    const Study study = invocation.open();
    const Score score = study.baseline();
    invocation.report(
        [&](JsonWriter& json) {
            writeScoreMembers(json, score);
            writeStudyMembers(json, study);
            writeDistance(json.key("over_bound"), study, score);
            writeApproximation(json, study.stats(), score);
        },
        [&] {
            return studyLine(study) + "\n" + scoresText({{"as it is", score}}, study.lowerBound(), study.roofline())
                + "\n" + approximationText(study.stats(), score) + notesText(caveatsFor(study.isLowered()));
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
