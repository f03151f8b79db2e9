#include "core/explore/diagnose/findings.h"

#include "core/base/support/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace pga {
namespace {

constexpr double leastWorthTrying = 0.02; // Of the run.
constexpr std::size_t mostGroupsTried = 5;

Finding findingIn(const OperatorGroup& group, Cause cause, const Inspection& inspection, const PartOutline& part)
{
    const Evidence evidence = evidenceOf(cause, group, inspection);
    const Event& event = inspection.timeline.events[evidence.event];
    const ModelOperatorId id = inspection.operatorOf(event);
    return {.cause = cause,
            .critical = group.costs.criticalBy[cause] * part.repeats,
            .allCritical = inspection.totalCosts().criticalBy[cause] * part.repeats,
            .group = labelOf(group, inspection, part.isSlice ? 1 : part.repeats),
            .alike = group.members.size() - 1,
            .evidence = evidence,
            .modelOperator = id,
            .operatorName = inspection.sourceOf(id).name,
            .instructionName = inspection.module->nameOf(event.instruction)};
}

std::string nextLimitText(const Saving& saving)
{
    constexpr double clearLimit = 0.7;
    if (saving.nextLimitBusy == 0)
        return "Then nothing is left.";
    std::string lane = fmt::format("the {} engine", nameOf(saving.nextLimit));
    if (saving.nextLimit >= Lane::DmaTrigger)
        lane = saving.nextLimit == Lane::Dma ? "DMA" : "triggering DMA";
    const std::string share = figure::percent(saving.nextLimitBusy);
    if (saving.nextLimitBusy >= clearLimit)
        return fmt::format("Then {} limits the run, busy for {} of it.", lane, share);
    return fmt::format("Then the engines mostly wait for each other, and {} is the busiest, at {}.", lane, share);
}

} // namespace

std::string Finding::title() const
{
    std::string name(nameOf(cause));
    name.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(name.front())));
    return isOfGroup ? group : name;
}

std::string Finding::explanation() const
{
    return fmt::format("{} {}: {}. {}", isOfGroup ? "Most of the time goes to" : "It costs most in",
                       isOfGroup ? nameOf(cause) : group, evidence.detail, nextLimitText(saving));
}

std::string Finding::whatIf() const
{
    if (isOfGroup)
        return alike > 0 ? "without these operators" : "without this operator";
    switch (cause) {
    case Cause::Matmuls:
        return fmt::format("at {} times the peak rate", plenty);
    case Cause::Float32Matmuls:
        return "at the pace of bfloat16";
    case Cause::Traffic:
        return fmt::format("with {} times the bandwidth", plenty);
    case Cause::EngineWork:
    case Cause::ExtraTraffic:
        return "without it";
    default:
        return "without them";
    }
}

std::string Finding::text(Cycles run) const
{
    return fmt::format("{}: {}, the run is {} shorter ({}). {}", title(), whatIf(),
                       figure::percent(ratio(saving.cycles, run)), figure::duration(saving.cycles), explanation());
}

std::vector<Finding> findingsOf(const Inspection& inspection, const PartOutline& part, Executor& executor,
                                const std::stop_token& stop)
{
    std::vector<OperatorGroup> groups = groupsOf(inspection);
    // Work that hides behind other work can still hold that up.
    const auto weightOf = [](const OperatorGroup& group) {
        return std::max(group.costs.exposed, group.costs.critical);
    };
    std::ranges::stable_sort(groups, std::greater(), weightOf);
    std::vector<Finding> findings;
    std::vector<Spared> spared;
    const OperatorCosts& all = inspection.totalCosts();
    for (const Cause cause : allCauses) {
        if (inspection.shareOf(all.criticalBy[cause]) < leastWorthTrying)
            continue;
        const OperatorGroup& hardestHit = *std::ranges::max_element(groups, {}, [&](const OperatorGroup& group) {
            return group.costs.criticalBy[cause] + std::min(group.costs.exposedBy[cause], group.costs.busyBy[cause]);
        });
        findings.push_back(findingIn(hardestHit, cause, inspection, part));
        spared.emplace_back(cause);
    }
    // That a run without its only operators would save everything goes without saying.
    const std::size_t tried = groups.size() > 1 || !part.name.empty() ? std::min(groups.size(), mostGroupsTried) : 0;
    for (const OperatorGroup& group : std::span(groups).first(tried)) {
        if (inspection.shareOf(weightOf(group)) < leastWorthTrying)
            break;
        findings.push_back(findingIn(group, group.costs.limit(), inspection, part));
        findings.back().isOfGroup = true;
        spared.emplace_back(group.members);
    }
    const std::vector<Saving> savings = savingsOf(inspection, spared, executor, stop);
    for (std::size_t index = 0; index < findings.size(); ++index) {
        findings[index].saving = savings[index];
        findings[index].saving.cycles = savings[index].cycles * part.repeats;
    }
    return findings;
}

} // namespace pga
