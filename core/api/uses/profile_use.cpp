#include "core/api/uses/uses.h"
#include "core/explore/sweep/summary.h"
#include "core/explore/sweep/sweep.h"
#include "core/output/report/approximation_report.h"
#include "core/output/report/json_report.h"
#include "core/output/report/measured_report.h"
#include "core/output/report/parts_report.h"
#include "core/output/report/text_report.h"

namespace pga::uses {

Report measuredReportOf(const Call& call, const DeviceProfile& profile)
{
    return call.reportOf(
        Outcome::Positive, [&](JsonWriter& json) { writeMeasuredMember(json, profile); },
        [&] { return measuredText(profile); });
}

Report profileUse(Call& call, const InputSource& input)
{
    call.refuseKnobs();
    if (const std::optional<DeviceProfile> trace = call.openIfMeasured(input))
        return measuredReportOf(call, *trace);
    const Subject subject = call.openAnySize(input);
    const Overview& overview = subject.overview;
    const Score score = baselineOf(subject, call.executor(), call.stop);
    return call.reportOf(
        outcomeOf(score.feasible()),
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
}

} // namespace pga::uses
