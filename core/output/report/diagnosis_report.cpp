#include "core/output/report/diagnosis_report.h"

#include "core/base/support/figures.h"
#include "core/base/support/printable.h"
#include "core/explore/diagnose/glance.h"
#include "core/output/report/text_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pga {
namespace {

/// Its place among the causes: the first that the remedy is meant to ease, or else the first of all.
std::size_t findingFor(const Remedy& remedy, const Diagnosis& diagnosis)
{
    const auto eased = std::ranges::find_first_of(diagnosis.causes, remedy.eased, {}, &Finding::cause);
    return eased == diagnosis.causes.end() ? 0 : static_cast<std::size_t>(eased - diagnosis.causes.begin());
}

/// Each text ends with those of the remedies that answer it.
void writeFindings(JsonWriter& json, const std::vector<Finding>& findings, const Diagnosis& diagnosis,
                   std::span<const Remedy> remedies)
{
    json.beginArray();
    for (const Finding& finding : findings) {
        const bool isOurs = finding.evidence.isDueToTiling;
        std::string text = finding.text(diagnosis.score.cycles);
        if (isOurs)
            text += " This tool's own tiling is to blame, and the real compiler's may differ.";
        for (const Remedy& remedy : remedies) {
            if (&findings[findingFor(remedy, diagnosis)] == &finding && !remedy.flags.empty())
                text += fmt::format(" {} ({}): {}.", remedy.action, remedy.flags, remedy.gainText());
        }
        json.beginObject().member("text", text).member("cause", causeKeys[finding.cause]);
        json.member("saving_cycles", finding.saving.cycles).member("next_limit", nameOf(finding.saving.nextLimit));
        json.member("due_to_tiling", isOurs).member("group", finding.group);
        json.member("operator", finding.operatorName).member("alike", finding.alike);
        json.member("cycles", finding.critical).member("total_cycles", finding.allCritical);
        json.member("instruction", finding.instructionName).endObject();
    }
    json.endArray();
}

} // namespace

void writeDiagnosisMembers(JsonWriter& json, const Diagnosis& diagnosis, const std::optional<Remedies>& remedies)
{
    const Rates& rates = diagnosis.rates;
    if (remedies)
        json.member("headline",
                    remedies->headline() + (remedies->found.empty() ? ' ' + remedies->whyNone(diagnosis) : ""));
    json.key("achieved").beginObject().member("tflops", rates.teraflops).member("peak_tflops", rates.peakTeraflops);
    json.member("gb_per_s", rates.gigabytesPerSecond).member("peak_gb_per_s", rates.peakGigabytesPerSecond).endObject();
    json.key("time").beginObject();
    for (const Cause cause : allCauses)
        json.member(causeKeys[cause], diagnosis.time[cause]);
    json.endObject();
    const auto found = remedies ? std::span(remedies->found) : std::span<const Remedy>();
    writeFindings(json.key("findings"), diagnosis.causes, diagnosis, found);
    writeFindings(json.key("operator_groups"), diagnosis.groups, diagnosis, {});
    json.key("remedies").beginArray();
    for (const Remedy& remedy : found) {
        json.beginObject().member("text", remedy.action).member("flags", remedy.flags);
        json.member("cycles", remedy.after.cycles).member("speed_up", remedy.speedUp()).member("price", remedy.price);
        json.member("finding", findingFor(remedy, diagnosis)).endObject();
    }
    json.endArray();
}

std::string remediesText(const Remedies& remedies, const Diagnosis& diagnosis)
{
    if (remedies.found.empty())
        return remedies.headline() + '\n' + notesText({remedies.whyNone(diagnosis)});
    std::string text;
    for (const Remedy& remedy : remedies.found) {
        text += notesText({remedy.text()});
        if (!remedy.flags.empty())
            text += "  " + printable(remedy.flags) + '\n';
    }
    return "What to do, the best first:\n" + text;
}

std::string diagnosisText(const Diagnosis& diagnosis)
{
    std::vector<std::string> shares;
    for (const auto& [cause, share] : sharesOf(diagnosis.time))
        shares.push_back(fmt::format("{} {}", nameOf(cause), figure::percent(share)));
    std::string text = "It achieves " + diagnosis.rates.text() + ".\n";
    if (!shares.empty())
        text += notesText({fmt::format("The time goes to {}.", fmt::join(shares, ", "))});
    for (const auto& [title, findings] : findingListsOf(diagnosis)) {
        text += fmt::format("\n{}:\n", title);
        for (const Finding& finding : findings)
            text += notesText({finding.text(diagnosis.score.cycles)});
    }
    return text;
}

} // namespace pga
