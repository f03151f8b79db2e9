#include "app/cli/commands.h"
#include "app/cli/measured_run.h"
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
    invocation.refuseKnobs();
    if (reportIfMeasured(invocation))
        return ExitStatus::Done;
    const Subject subject = invocation.openAnySize();
    const Overview& overview = subject.overview;
    const Score score = baselineOf(subject, invocation.executor());
    invocation.report(
        [&](JsonWriter& json) {
            writeScoreMembers(json.member("cell", "baseline"), score);
            writeOverviewMembers(json, overview);
            writePartsMember(json, overview, score);
            writeDistance(json.key("over_bound"), overview, score);
            writeApproximation(json, overview.stats, score);
        },
        [&] {
            const std::string baselineHeadline = subject.isKernel()
                ? "This is the baseline: the kernel as it is given."
                : "This is the baseline: the module as it is, with nothing split.";
            const std::string misfit = hbmNote(score);
            return overviewText(overview) + (misfit.empty() ? misfit : misfit + " ")
                + (overview.compiledBy ? compiledHeadline(overview, score) : baselineHeadline)
                + (subject.isGraph() ? " It is no prediction for the model; `pga sweep` gives those." : "") + "\n\n"
                + scoresText({{overview.compiledBy ? "replay" : "baseline", score}}, overview.lowerBound,
                             overview.roofline)
                + partsText(overview, score) + "\n" + approximationText(overview.stats, score)
                + notesText(caveatsFor(overview));
        });
    return statusOf(score.feasible());
}

} // namespace

void addProfileCommand(Invocation& invocation)
{
    Arguments arguments =
        invocation.addFileCommand("profile", "Score the module as it is, replay a NEFF, or show what an NTFF measured",
                                  [&] { return runProfile(invocation); });
    addJobsOption(arguments, invocation.jobs);
}

} // namespace pga::cli
