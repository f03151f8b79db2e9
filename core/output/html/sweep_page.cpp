#include "core/base/support/figures.h"
#include "core/explore/diagnose/glance.h"
#include "core/explore/settings/settings_text.h"
#include "core/output/html/charts.h"
#include "core/output/html/maps.h"
#include "core/output/html/pages.h"

#include <algorithm>

namespace pga {
namespace {

using SweepRows = std::vector<std::vector<std::string>>;

constexpr std::size_t mostOperatorsOnPage = 25;

Html adviceHtml(const Review& review)
{
    Html flags;
    if (!review.flags.text.empty()) {
        flags = html("<p>{}: <code>{}</code> {}</p>",
                     std::string_view(review.overview.isKernel() ? "For the kernel" : "For neuronx-cc"),
                     review.flags.text, review.flags.rest);
    }
    if (!review.remedies)
        return headlineHtml(review.summary.headline, flags);
    const Remedies& remedies = *review.remedies;
    if (remedies.found.empty())
        return headlineHtml(remedies.headline(), html("<p>{}</p>{}", remedies.whyNone(review.diagnosis), flags));
    const Remedy& best = remedies.found.front();
    Html page = headlineHtml(best.action + ": " + best.gainText() + '.', html("<p>{}</p>{}", best.priceText(), flags));
    for (const Remedy& remedy : std::span(remedies.found).subspan(1))
        page += html("<p>Or: {} <code>{}</code></p>\n", remedy.text(), remedy.flags);
    return page;
}

Html keyFiguresHtml(const SweepResult& result, const Rates* rates, const CyclesByCause& time)
{
    const Score score = winningScoreOf(result);
    if (!score.feasible())
        return {};
    Html tiles;
    for (const auto& [value, label, isAlarming] : keyFiguresOf(score, rates)) {
        tiles += html(R"(<div class="figure"><b class="{}">{}</b><span class="faint">{}</span></div>)",
                      std::string_view(isAlarming ? "bad" : ""), value, label);
    }
    return sectionHtml("The run in " + result.labelOf(leadingCellOf(result), "cell"),
                       html(R"(<div class="row">{}</div>{})", tiles, timeBarHtml(time)));
}

Html findingsHtml(const Diagnosis& diagnosis)
{
    Html page;
    for (const auto& [title, findings] : findingListsOf(diagnosis)) {
        Html entries;
        for (const Finding& finding : findings) {
            entries += html(
                "<details><summary><b>{}</b> {} <span class=\"faint\">{} less {}</span></summary><p>{}</p></details>\n",
                figure::percent(ratio(finding.saving.cycles, diagnosis.score.cycles)), finding.title(),
                figure::duration(finding.saving.cycles), finding.whatIf(), finding.explanation());
        }
        page += sectionHtml(title, entries);
    }
    if (!page.markup.empty())
        page += html(
            R"(<p class="faint">Each share is what a simulation without that cost saves. They do not add up.</p>)");
    return page;
}

Html sweepMapsHtml(const SweepResult& result, const Summary& summary)
{
    Html maps = mapsHtml(mapsOf(result));
    if (const std::string flat = flatNote(result); !flat.empty())
        maps = html("<details><summary>{}</summary>{}</details>", flat, maps);
    return sectionHtml("The maps", html("<p>{}</p>{}{}", summary.headline, maps, listHtml(summary.findings)));
}

Html operatorsHtml(const Inspection& run, const std::string& part)
{
    SweepRows rows{
        {"operators", "time", "share", "limited by", "× roofline", "MACs", "HBM", "the costliest, and its result"}};
    const std::vector<OperatorGroup> all = groupsOf(run);
    for (const OperatorGroup& group : std::span(all).first(std::min(all.size(), mostOperatorsOnPage))) {
        const OperatorCosts& costs = group.costs;
        const ModelOperatorId first = group.members.front();
        rows.push_back({labelOf(group, run), figure::duration(costs.exposed),
                        figure::percent(run.shareOf(costs.exposed)), std::string(nameOf(costs.limit())),
                        costs.roofline > Cycles() ? figure::plain(costs.overRoofline()) : "",
                        costs.macs > 0 ? figure::count(static_cast<double>(costs.macs)) : "",
                        costs.hbmBytes > Bytes() ? figure::size(costs.hbmBytes) : "",
                        fmt::format("{} {}", run.nameOf(first), run.resultShapeOf(first))});
    }
    const std::string whose = part.empty() ? "" : " of the costliest part, " + part;
    Html page = sectionHtml("Operators" + whose, html("{}{}", flameHtml(run), tableHtml(rows, "lrrlrrrl")));
    if (all.size() > mostOperatorsOnPage)
        page += html(R"(<p class="faint">These are the costliest of {} groups.</p>)", figure::exact(std::ssize(all)));
    return page += sectionHtml("Roofline" + whose, rooflineHtml(run));
}

Html premisesHtml(const Overview& overview, const std::vector<std::string>& caveats)
{
    const SweepSettings& settings = overview.premises.settings;
    SweepRows rows{{"setting", "value"}, {"--target", settings.target}};
    for (const auto& [option, value] : textsOf(settings)) {
        if (!value.empty() && value != "none")
            rows.push_back({option, value});
    }
    std::vector<std::string> assumptions = overview.premises.warnings;
    assumptions.insert(assumptions.end(), caveats.begin(), caveats.end());
    return html("{}{}", sectionHtml("Settings", tableHtml(rows, "ll")),
                sectionHtml("Assumptions", listHtml(assumptions)));
}

std::string subtitleOf(const Overview& overview)
{
    return fmt::format("{} instructions, {} MACs and {} of I/O, simulated {}. {}",
                       figure::exact(static_cast<std::int64_t>(overview.stats.instructions)),
                       figure::count(static_cast<double>(overview.stats.macs)), figure::size(overview.stats.ioBytes),
                       settingsPhrase(overview.premises.settings), partsNote(overview));
}

} // namespace

std::string sweepPageOf(const Review& review, std::string_view name)
{
    Html body = adviceHtml(review);
    body += keyFiguresHtml(review.result, &review.diagnosis.rates, review.diagnosis.time);
    body += findingsHtml(review.diagnosis);
    body += sweepMapsHtml(review.result, review.summary);
    if (review.inspection)
        body += operatorsHtml(*review.inspection, review.part);
    std::vector<std::string> caveats = review.summary.caveats;
    caveats.insert(caveats.end(), review.flags.notes.begin(), review.flags.notes.end());
    body += premisesHtml(review.overview, caveats);
    return pageOf(name, subtitleOf(review.overview), body);
}

std::string sweepPageOf(const Record& record, std::string_view name)
{
    const Summary summary = summarize(record.result, record.overview);
    CyclesByCause time;
    SweepRows rows{{"operator", "time", "most in"}};
    for (const OperatorTime& each : record.operators) {
        time += each.by;
        if (rows.size() <= mostOperatorsOnPage)
            rows.push_back({each.label(), figure::duration(each.cycles), std::string(nameOf(each.by.largest()))});
    }
    Html body = headlineHtml(
        summary.headline, html("<p>This is from a record. A report of its model also says what could be saved.</p>"));
    body += keyFiguresHtml(record.result, nullptr, time);
    body += sweepMapsHtml(record.result, summary);
    body += sectionHtml("Operators", tableHtml(rows, "lrl"));
    body += premisesHtml(record.overview, summary.caveats);
    return pageOf(name, subtitleOf(record.overview), body);
}

} // namespace pga
