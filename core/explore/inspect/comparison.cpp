#include "core/explore/inspect/comparison.h"

#include "core/base/support/figures.h"
#include "core/explore/evaluate/evaluate.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/sweep/summary.h"
#include "core/machine/cost/peak_rates.h"

#include "core/explore/sweep/scenario.h"

#include <fmt/format.h>

#include <cmath>

namespace pga {
namespace {

TensorOutcome outcomeOf(const Inspection& inspection, TensorId id)
{
    const TensorRow& row = inspection.tensors[id];
    if (row.decision.split())
        return {id, Memory::Sbuf, row.decision.figures->pieces, row.costs};
    return {id, inspection.study.module().tensors[id].memory, 1, row.costs};
}

bool sameForm(const TensorOutcome& a, const TensorOutcome& b)
{
    return a.pieces == b.pieces && (a.pieces == 0 || a.memory == b.memory);
}

bool sameGrouping(const Grouping* a, const Grouping* b)
{
    return a && b ? a->fingerprint == b->fingerprint : a == b;
}

bool sameTraffic(const TensorChange& change)
{
    return change.hbmChange() == Bytes() && change.spillChange() == Bytes();
}

/// 1 if `after` is the slower side or neither is, and otherwise -1.
std::int64_t directionOf(const Comparison& comparison)
{
    return beats(comparison.after->score, comparison.before->score, Objective::Time) ? -1 : 1;
}

/// A guess at how much a change matters, in cycles: its traffic at full bandwidth, and its time on the critical path.
std::int64_t weightOf(const TensorChange& change, const Target& target)
{
    return std::abs(timeToMove(change.hbmChange(), target).value)
        + std::abs((change.after.costs.criticalCycles - change.before.costs.criticalCycles).value);
}

void rank(Comparison& comparison)
{
    const std::int64_t direction = directionOf(comparison);
    std::ranges::stable_sort(comparison.changes, std::greater(), [&](const TensorChange& change) {
        return std::tuple(change.isDecision, change.cost.has_value(), change.cost.value_or(Cycles()) * direction,
                          weightOf(change, comparison.after->study.target()));
    });
}

/// "t" for "t_VN_3", and for a piece of that.
std::string_view familyOf(std::string_view name)
{
    constexpr std::string_view mark = "_VN_";
    for (;;) {
        const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
        if (stem.size() == name.size() || stem.size() == mark.size() || !stem.ends_with(mark))
            return name;
        name = stem.substr(0, stem.size() - mark.size());
    }
}

/// Calls add(family, outcome) for each tensor.
template <typename Add>
void forEachOutcome(const Inspection& inspection, const Add& add)
{
    const Module& module = inspection.study.module();
    for (const TensorId id : module.tensors.ids())
        add(familyOf(module.tables->texts[module.tensors[id].name]), outcomeOf(inspection, id));
}

void merge(TensorOutcome& family, const TensorOutcome& member)
{
    if (!family.tensor.valid()) {
        family = member;
        return;
    }
    // One piece in HBM is enough to make the tensor cost traffic.
    family.memory = std::min(family.memory, member.memory);
    family.pieces += member.pieces;
    family.costs.hbmBytes += member.costs.hbmBytes;
    family.costs.spillBytes += member.costs.spillBytes;
    family.costs.criticalCycles += member.costs.criticalCycles;
}

/// Passes add and drop thousands of tiles that only carry data from one instruction to the next.
bool isPassingTile(const TensorChange& change)
{
    const TensorOutcome& present = change.before.pieces == 0 ? change.after : change.before;
    return change.before.pieces + change.after.pieces == 1 && present.memory != Memory::Hbm;
}

std::string differenceText(const Comparison& comparison)
{
    const Score& before = comparison.before->score;
    const Score& after = comparison.after->score;
    if (!after.feasible() || !before.feasible()) {
        return fmt::format("{} is {}, {} {}", comparison.afterLabel, after.feasible() ? "feasible" : "infeasible",
                           after.feasible() == before.feasible() ? "like" : "unlike", comparison.beforeLabel);
    }
    if (after.cycles == before.cycles)
        return fmt::format("{} takes the same cycles as {}", comparison.afterLabel, comparison.beforeLabel);
    const Cycles difference(std::abs((after.cycles - before.cycles).value));
    const std::string share =
        before.cycles > Cycles() ? fmt::format(" ({})", figure::percent(ratio(difference, before.cycles))) : "";
    return fmt::format("{} takes {}{} {} than {}", comparison.afterLabel, figure::duration(difference), share,
                       after.cycles > before.cycles ? "more" : "less", comparison.beforeLabel);
}

std::vector<TensorChange> changesAmong(std::map<std::string_view, TensorChange> families)
{
    std::vector<TensorChange> changes;
    for (auto& [name, change] : families) {
        change.isDecision = !sameForm(change.before, change.after) && !isPassingTile(change);
        if (!change.isDecision && sameTraffic(change) && (!change.ours || sameForm(*change.ours, change.before)))
            continue;
        change.name = name;
        changes.push_back(std::move(change));
    }
    return changes;
}

std::string loadingOf(const Inspection& side)
{
    return loadingTextOf(side.study.premises().settings.load);
}

std::string sharesText(const Comparison& comparison)
{
    const Inspection& before = *comparison.before;
    const Inspection& after = *comparison.after;
    const Score& between = *comparison.withEarlierKnobs;
    if (!before.score.feasible() || !after.score.feasible() || !between.feasible())
        return {};
    std::string_view changed = loadingOf(before) == loadingOf(after) ? "the file" : "the loading options";
    if (before.study.target() != after.study.target())
        changed = changed == "the file" ? "the target" : "the target and the loading options";
    if (between.cycles == after.score.cycles)
        return fmt::format(" The change of {} explains all of that.", changed);
    return fmt::format(" The change of {} explains {:+} cycles, and that of the knobs {:+}.", changed,
                       (between.cycles - before.score.cycles).value, (after.score.cycles - between.cycles).value);
}

/// With the settings in which it differs from the other side.
std::string labelAgainst(const Inspection& side, const Inspection& other)
{
    std::string label = side.label();
    if (side.study.target().name != other.study.target().name)
        label += " on " + side.study.target().name;
    const auto constantsOf = [](const Inspection& run) {
        return flagsOf({.constants = run.study.premises().settings.constants});
    };
    if (const std::string constants = constantsOf(side); !constants.empty() && constants != constantsOf(other))
        label += " with " + constants;
    if (const std::string loading = loadingOf(side); loading != loadingOf(other))
        label += loading.empty() ? " with no loading options" : " with " + loading;
    return label;
}

} // namespace

std::string TensorOutcome::text() const
{
    if (pieces == 0)
        return tensor.valid() ? "dropped" : "absent";
    return fmt::format("{} in {}", pieces == 1 ? "whole" : fmt::format("{} pieces", pieces), nameOf(memory));
}

std::string TensorChange::afterText() const
{
    if (!sameForm(before, after))
        return after.text();
    return isDecision ? after.text() + ", cut elsewhere" : "the same";
}

bool TensorChange::agreesWithOurs() const
{
    return ours && sameForm(*ours, after);
}

std::size_t Comparison::changedDecisions() const
{
    return static_cast<std::size_t>(std::ranges::count_if(changes, &TensorChange::isDecision));
}

std::string Comparison::headline() const
{
    std::string targets =
        targetsNote(before->study.target().name, before->score, after->study.target().name, after->score);
    targets.insert(0, targets.empty() ? "" : " ");
    if (withEarlierKnobs)
        return differenceText(*this) + "." + sharesText(*this) + targets;
    const std::size_t count = changedDecisions();
    return fmt::format("{}; {} {}.{}", differenceText(*this), count == 0 ? "no" : std::to_string(count),
                       count <= 1 ? "decision differs" : "decisions differ", targets);
}

const TensorChange* Comparison::culprit() const
{
    if (changes.empty() || !changes.front().cost || *changes.front().cost * directionOf(*this) <= Cycles())
        return nullptr;
    return &changes.front();
}

std::shared_ptr<const Comparison> compareCells(std::shared_ptr<const Inspection> before,
                                               std::shared_ptr<const Inspection> after)
{
    const Module& module = after->study.module();
    if (&before->study.module() != &module)
        throw std::invalid_argument("compareCells needs two cells of one module");
    Comparison comparison{.beforeLabel = before->label(), .afterLabel = after->label()};
    // An infeasible cell never ran, so it has no spills to compare.
    const bool bothRan = before->score.feasible() && after->score.feasible();
    for (const TensorId id : module.tensors.ids()) {
        TensorChange change{.before = outcomeOf(*before, id), .after = outcomeOf(*after, id)};
        // An SBUF tile that becomes its own single piece has only a new name.
        change.isDecision = !sameForm(change.before, change.after)
            || (change.after.pieces > 1 && !sameGrouping(before->plan.groupings[id], after->plan.groupings[id]));
        if (!change.isDecision && (!bothRan || sameTraffic(change)))
            continue;
        change.name = module.nameOf(id);
        comparison.changes.push_back(std::move(change));
    }
    comparison.awaitsMeasuring = after->score.feasible() && comparison.changedDecisions() > 0;
    comparison.before = std::move(before);
    comparison.after = std::move(after);
    rank(comparison);
    return std::make_shared<Comparison>(std::move(comparison));
}

std::shared_ptr<const Comparison> compareAcrossSettings(std::shared_ptr<const Inspection> before,
                                                        std::shared_ptr<const Inspection> after,
                                                        const std::stop_token& stop)
{
    Comparison comparison{.beforeLabel = labelAgainst(*before, *after), .afterLabel = labelAgainst(*after, *before)};
    if (comparison.beforeLabel == comparison.afterLabel)
        comparison.beforeLabel += " as it was pinned";
    comparison.withEarlierKnobs =
        before->splitting == after->splitting ? after->score : after->study.score(before->splitting, stop);

    // The lowering numbers its tiles, so under other settings their names mean nothing.
    std::map<std::string_view, TensorChange> families;
    for (const auto& [side, member] :
         {std::pair(before.get(), &TensorChange::before), std::pair(after.get(), &TensorChange::after)}) {
        const Study& study = side->study;
        const auto own = member;
        forEachOutcome(*side, [&](std::string_view name, const TensorOutcome& outcome) {
            if (!study.isLowered() || !study.module().tensors[outcome.tensor].onChip())
                merge(families[name].*own, outcome);
        });
    }
    comparison.changes = changesAmong(std::move(families));
    comparison.before = std::move(before);
    comparison.after = std::move(after);
    rank(comparison);
    return std::make_shared<Comparison>(std::move(comparison));
}

std::shared_ptr<const Comparison> measureChanges(const Comparison& comparison, Executor& executor,
                                                 const std::stop_token& stop, std::size_t limit)
{
    Comparison measured = comparison;
    const Inspection& after = *comparison.after;
    const std::size_t count = comparison.awaitsMeasuring ? std::min(limit, comparison.changedDecisions()) : 0;
    std::vector<Plan> undone(count, after.plan);
    for (std::size_t index = 0; index < count; ++index) {
        const TensorId tensor = measured.changes[index].after.tensor;
        undone[index].groupings[tensor] = comparison.before->plan.groupings[tensor];
    }
    const std::vector<Score> scores = scoresOf(after.study, undone, executor, stop);
    for (std::size_t index = 0; index < count; ++index) {
        if (scores[index].feasible())
            measured.changes[index].cost = after.score.cycles - scores[index].cycles;
    }
    measured.awaitsMeasuring = false;
    rank(measured);
    return std::make_shared<Comparison>(std::move(measured));
}

std::shared_ptr<const Comparison> compareModules(const ModuleSide& before, const ModuleSide& after,
                                                 std::optional<Knobs> ours, const std::stop_token& stop)
{
    Comparison comparison{.before = inspect(before.study, before.splitting, stop),
                          .after = inspect(after.study, after.splitting, stop),
                          .ours = ours ? inspect(before.study, *ours, stop) : nullptr};
    const auto labelOfSide = [](const ModuleSide& side) {
        return fmt::format("{} ({})", side.name, isBaseline(side.splitting) ? "baseline" : labelOf(side.splitting));
    };
    comparison.beforeLabel = labelOfSide(before);
    comparison.afterLabel = labelOfSide(after);
    std::map<std::string_view, TensorChange> families;
    forEachOutcome(*comparison.before,
                   [&](std::string_view name, const TensorOutcome& outcome) { merge(families[name].before, outcome); });
    forEachOutcome(*comparison.after,
                   [&](std::string_view name, const TensorOutcome& outcome) { merge(families[name].after, outcome); });
    if (comparison.ours) {
        forEachOutcome(*comparison.ours, [&](std::string_view name, const TensorOutcome& outcome) {
            std::optional<TensorOutcome>& own = families[name].ours;
            merge(own ? *own : own.emplace(), outcome);
        });
    }
    comparison.changes = changesAmong(std::move(families));
    rank(comparison);
    return std::make_shared<Comparison>(std::move(comparison));
}

} // namespace pga
