#include "core/explore/record/diff.h"

#include "core/base/support/figures.h"
#include "core/explore/evaluate/combination.h"
#include "core/explore/settings/settings_text.h"
#include "core/explore/sweep/scenario.h"
#include "core/explore/sweep/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace pga {
namespace {

struct CellPair {
    const Cell* before;
    const Cell* after;
    std::string label; ///< The later one's.
};

/// `loss` is negative for an improvement.
bool isBeyond(double loss, double earlier, Tolerance tolerance)
{
    // Most decimal tolerances are not exact in binary, yet a change of just that much must pass.
    constexpr double slack = 1 + 1e-12;
    return (tolerance.regressionsOnly ? loss : std::abs(loss)) * 100 > tolerance.percent * earlier * slack;
}

std::optional<Cut> cutOf(const PlanTable& plans, const TensorGroup* group, const Cell& cell)
{
    const CutId id = group ? group->cuts[PlanId(cell.plan)] : CutId();
    return id.valid() ? std::optional(plans.cuts[id]) : std::nullopt;
}

std::vector<CutChange> changesIn(const Record& earlier, const Record& later, const std::vector<CellPair>& cells)
{
    if (earlier.result.grid.changesModule() || later.result.grid.changesModule())
        return {};
    const PlanTable& before = earlier.plans;
    const PlanTable& after = later.plans;
    std::map<std::string_view, std::pair<const TensorGroup*, const TensorGroup*>> groupsByName;
    for (const TensorGroup& group : before.groups) {
        for (const std::string& name : group.names)
            groupsByName[name].first = &group;
    }
    for (const TensorGroup& group : after.groups) {
        for (const std::string& name : group.names)
            groupsByName[name].second = &group;
    }

    std::vector<CutChange> changes;
    for (const auto& [name, groups] : groupsByName) {
        std::optional<CutChange> change;
        for (const auto& [beforeCell, afterCell, label] : cells) {
            const std::optional<Cut> beforeCut = cutOf(before, groups.first, *beforeCell);
            const std::optional<Cut> afterCut = cutOf(after, groups.second, *afterCell);
            if (beforeCut == afterCut)
                continue;
            if (change)
                ++change->cellCount;
            else
                change = {std::string(name), beforeCut, afterCut, afterCell->knobs, label};
        }
        if (change)
            changes.push_back(*std::move(change));
    }
    return changes;
}

/// All that decides a record, in words.
std::vector<SettingText> setupOf(const Record& record, bool withTargetHash)
{
    const std::string targetHash =
        withTargetHash ? fmt::format(" (SHA-256 {})", record.target.sha256.substr(0, 12)) : "";
    std::string axisHashes;
    for (const TargetStamp& stamp : record.axisTargets)
        axisHashes += (axisHashes.empty() ? ", and on the axis " : ", ") + stamp.sha256.substr(0, 12);
    std::vector<SettingText> setup = textsOf(record.settings());
    setup.insert(setup.begin(),
                 {{"input", "SHA-256 " + record.inputSha256.substr(0, 12)},
                  {"target", record.settings().target + targetHash + axisHashes},
                  {"engine", fmt::format("model version {}", record.modelVersion)}});
    return setup;
}

std::vector<std::string> setupChanges(const Record& before, const Record& after)
{
    const auto shown = [](const std::string& text) { return text.empty() ? "none" : text; };
    const bool hashesCompare = before.target.coversProse == after.target.coversProse;
    const auto earlier = setupOf(before, hashesCompare);
    const auto later = setupOf(after, hashesCompare);
    std::vector<std::string> changes;
    for (std::size_t index = 0; index < earlier.size(); ++index) {
        const auto& [name, value] = earlier[index];
        if (value != later[index].value)
            changes.push_back(fmt::format("{}: {} -> {}", name, shown(value), shown(later[index].value)));
    }
    std::ranges::move(partChanges(before.overview, after.overview), std::back_inserter(changes));
    return changes;
}

std::vector<ScoreChange> movedParts(const Cell& before, const Cell& after)
{
    std::map<std::string_view, Cycles> cyclesBefore;
    for (const PartId id : before.overview->parts.ids())
        cyclesBefore[before.overview->parts[id].name] = before.score.cyclesOfPart(id.value);
    std::vector<ScoreChange> moved;
    for (const PartId id : after.overview->parts.ids()) {
        const std::string& name = after.overview->parts[id].name;
        const Cycles cycles = after.score.cyclesOfPart(id.value);
        if (const auto was = cyclesBefore.find(name);
            !name.empty() && was != cyclesBefore.end() && was->second != cycles)
            moved.push_back({name, {.cycles = was->second}, {.cycles = cycles}});
    }
    return moved;
}

const Cell* winningCell(const Record& record)
{
    return record.winner ? &*record.result.cells[record.winner->cell] : nullptr;
}

} // namespace

std::optional<double> ScoreChange::cyclesRatio() const
{
    if (!before.feasible() || !after.feasible())
        return std::nullopt;
    return pga::cyclesRatio(after.cycles, before.cycles);
}

double ScoreChange::regression() const
{
    if (before.feasible() && !after.feasible())
        return std::numeric_limits<double>::infinity();
    return std::max(0.0, cyclesRatio().value_or(1) - 1);
}

bool ScoreChange::exceeds(Tolerance tolerance) const
{
    if (before.feasible() != after.feasible())
        return before.feasible() || !tolerance.regressionsOnly;
    const bool bothKnowHbm = before.hbmCapacity > Bytes() && after.hbmCapacity > Bytes();
    if (bothKnowHbm && before.fitsHbm() != after.fitsHbm() && (before.fitsHbm() || !tolerance.regressionsOnly))
        return true;
    return before.feasible()
        && (isBeyond(static_cast<double>((after.cycles - before.cycles).value),
                     static_cast<double>(before.cycles.value), tolerance)
            || isBeyond(before.memeff() - after.memeff(), before.memeff(), tolerance));
}

std::string RecordDiff::headline(std::string_view nameBefore, std::string_view nameAfter) const
{
    const ScoreChange& change = hasWinners ? winner : stock;
    const std::optional<double> ratio = change.cyclesRatio();
    if (!ratio)
        return fmt::format("From {} to {}, it is {}.", nameBefore, nameAfter, changeText(change));
    if (*ratio == 1)
        return fmt::format("{} takes the same cycles as {}.", nameAfter, nameBefore);
    return fmt::format("{} takes {} {} cycles than {}: {} against {}.", nameAfter,
                       figure::percent(std::abs(*ratio - 1)), *ratio > 1 ? "more" : "fewer", nameBefore,
                       figure::duration(change.after.cycles), figure::duration(change.before.cycles));
}

std::vector<const ScoreChange*> RecordDiff::scores() const
{
    std::vector<const ScoreChange*> all{&winner, &stock, &baseline};
    for (const ScoreChange& cell : cells)
        all.push_back(&cell);
    return all;
}

bool RecordDiff::exceeds(Tolerance tolerance) const
{
    return std::ranges::any_of(scores(), [&](const ScoreChange* score) { return score->exceeds(tolerance); });
}

const ScoreChange* RecordDiff::worstRegression() const
{
    const ScoreChange* worst = std::ranges::max(scores(), {}, &ScoreChange::regression);
    return worst->regression() > 0 ? worst : nullptr;
}

RecordDiff diffRecords(const Record& before, const Record& after)
{
    const SweepResult& earlier = before.result;
    const SweepResult& later = after.result;
    RecordDiff diff{
        .setup = setupChanges(before, after), .statsBefore = before.overview.stats, .statsAfter = after.overview.stats};
    for (const auto& [record, side] : {std::pair(&before, "in A: "), std::pair(&after, "in B: ")}) {
        for (const std::string& warning : record->overview.premises.warnings)
            diff.warnings.push_back(side + warning);
    }
    diff.grid = commonGrid(later.grid, earlier.grid);
    std::vector<CellPair> pairs;
    for (const CellId id : diff.grid.cells()) {
        const auto cellIn = [&](const SweepResult& result) {
            return &*result.cells[result.grid.cellWith(diff.grid.pointOf(id))];
        };
        pairs.push_back({cellIn(earlier), cellIn(later), diff.grid.labelOf(id)});
        diff.cells.add({"cell " + pairs.back().label, pairs.back().before->score, pairs.back().after->score});
        diff.knobs.add(pairs.back().after->knobs);
    }
    if (!diff.grid.cellWith(pointOf(stockKnobs)).valid())
        pairs.push_back({&*earlier.stock, &*later.stock, pairText(later.stock->knobs)});
    diff.tensors = changesIn(before, after, pairs);

    diff.baseline = {"baseline", *earlier.baseline, *later.baseline};
    diff.stock = {"stock", earlier.stock->score, later.stock->score};

    const CellPair winners{winningCell(before), winningCell(after),
                           after.winner ? later.labelOf(after.winner->cell) : ""};
    const auto scoreOf = [](const Cell* cell) { return cell ? cell->score : Score{.reason = "no cell is feasible"}; };
    diff.winner = {"winner", scoreOf(winners.before), scoreOf(winners.after)};
    diff.hasWinners = earlier.canHaveWinner() || later.canHaveWinner();
    if (diff.winner.cyclesRatio()) {
        diff.winnerTensors = changesIn(before, after, {winners});
        diff.parts = movedParts(*winners.before, *winners.after);
    }
    if (!before.operators.empty() && !after.operators.empty())
        diff.time = diffTimes(before.operators, after.operators);
    const ScoreChange& compared = diff.hasWinners ? diff.winner : diff.stock;
    if (std::string note =
            targetsNote(before.settings().target, compared.before, after.settings().target, compared.after);
        !note.empty())
        diff.setup.push_back(std::move(note));
    return diff;
}

std::vector<std::string> partChanges(const Overview& before, const Overview& after)
{
    if (!before.isByParts() || !after.isByParts())
        return {};
    std::map<std::string_view, std::array<std::string, 2>> texts;
    for (const std::size_t side : {0UL, 1UL}) {
        for (const PartOutline& part : (side == 0 ? before : after).parts) {
            texts.try_emplace(part.name, std::array<std::string, 2>{"none", "none"}).first->second[side] =
                fmt::format("{} × {} instructions", part.repeats, part.instructions);
        }
    }
    std::vector<std::string> changes;
    for (const auto& [name, sides] : texts) {
        if (sides[0] != sides[1])
            changes.push_back(fmt::format("part {}: {} -> {}", name, sides[0], sides[1]));
    }
    return changes;
}

std::string cutText(const std::optional<Cut>& cut)
{
    if (!cut)
        return "whole";
    if (cut->pieces < 2)
        return cut->pieces == 0 ? "dropped" : fmt::format("1 piece of {} bytes", cut->largestPiece.value);
    return fmt::format("{} pieces of up to {} bytes, duplication {:.2f}", cut->pieces, cut->largestPiece.value,
                       cut->duplication);
}

std::string ratioText(double ratio)
{
    if (ratio == 1)
        return "same";
    const double percent = (ratio - 1) * 100;
    return std::abs(percent) < 0.01 ? fmt::format("{:+.1g}%", percent) : fmt::format("{:+.2f}%", percent);
}

std::string changeText(const ScoreChange& change)
{
    if (const std::optional<double> ratio = change.cyclesRatio())
        return ratioText(*ratio);
    if (change.before.feasible())
        return "now infeasible";
    return change.after.feasible() ? "now feasible" : "still infeasible";
}

} // namespace pga
