#include "core/explore/sweep/summary.h"

#include "core/base/support/figures.h"
#include "core/explore/evaluate/combination.h"
#include "core/explore/sweep/axis_findings.h"
#include "core/explore/sweep/scenario.h"
#include "core/explore/sweep/trends.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace pga {
namespace {

/// "3.1% fewer cycles than X".
std::string comparison(const Score& winner, const Score& other, Goal goal, std::string_view otherName)
{
    const Objective objective = goal.ranksBy();
    if (!other.feasible())
        return fmt::format("feasible, unlike {}", otherName);
    if (winner.fitsHbm() && !other.fitsHbm())
        return fmt::format("it fits in HBM, unlike {}", otherName);
    if (goal.admits(winner) && !goal.admits(other))
        return fmt::format("it runs within {}, unlike {}", figure::duration(*goal.maxLatency), otherName);
    if (objective == Objective::Memeff)
        return fmt::format("memeff {} against {} for {}", figure::plain(winner.memeff()), figure::plain(other.memeff()),
                           otherName);
    if (objective == Objective::Spill)
        return fmt::format("{} of spills against {} for {}", figure::size(winner.spillBytes),
                           figure::size(other.spillBytes), otherName);
    if (winner.cycles == other.cycles)
        return fmt::format("the same cycles as {}", otherName);
    if (other.cycles > winner.cycles * 2)
        return fmt::format("{} as fast as {}", figure::times(cyclesRatio(other.cycles, winner.cycles)), otherName);
    return fmt::format("{} {} cycles than {}", figure::percent(std::abs(1 - ratio(winner.cycles, other.cycles))),
                       winner.cycles < other.cycles ? "fewer" : "more", otherName);
}

std::string headlineOf(const SweepResult& result, CellId winner)
{
    const std::optional<Advice> advice = adviceOf(result);
    const std::string stock =
        result.stock && !result.stock->knobs.areSet() ? "the kernel as given" : stockNameOf(result.grid);
    if (!winner.valid() && result.goal.maxLatency && result.hasAllCells())
        return fmt::format("No cell runs within {}.", figure::duration(*result.goal.maxLatency));
    if (!winner.valid()) {
        if (advice)
            return "No cell is feasible. " + (advice == Advice::Stock ? "Keep " + stock + "." : "Split nothing.");
        return result.hasAllCells() ? "No cell is feasible." : "No feasible cell so far.";
    }
    const Cell& best = *result.cells[winner];
    const std::string knobs = result.labelOf(winner);
    const auto against = [&](const Score& a, const Score& b, const std::string& nameOfB) {
        return comparison(a, b, result.goal, nameOfB);
    };
    if (!advice) {
        const bool compares = result.stock && winner != result.stockId;
        return "Best so far " + knobs + (compares ? ": " + against(best.score, result.stock->score, stock) : "") + ".";
    }
    if (advice == Advice::Baseline)
        return fmt::format("Split nothing: {}.", against(*result.baseline, best.score, "the winner " + knobs));
    if (advice == Advice::Winner)
        return fmt::format("Use the winner {}: {}.", knobs, against(best.score, result.stock->score, stock));
    if (!beats(best.score, result.stock->score, result.goal))
        return fmt::format("Keep {}: no cell does better.", stock);
    return fmt::format("Keep {}. The winner {} is a near-tie: {}.", stock, knobs,
                       against(best.score, result.stock->score, result.stock->knobs.areSet() ? "stock" : "that"));
}

bool changesScores(const SweepResult& result, const Axis& axis)
{
    return !isIdle(result.grid, axis, [&](CellId one, CellId other) {
        const Cell& a = *result.cells[one];
        const Cell& b = *result.cells[other];
        return a.score.cycles == b.score.cycles && a.score.memeff() == b.score.memeff();
    });
}

std::string whyIdle(const SweepResult& result, const Axis& axis)
{
    if (axis.stage != Stage::Plan)
        return "every value gives the same scores";
    if (!isIdle(result.grid, axis, [&](CellId a, CellId b) { return result.cells[a]->plan == result.cells[b]->plan; }))
        return "it changes the pieces, but they all cost the same";
    if (axis.name == "level")
        return "each tensor that is split forms the same pieces at every level";
    const std::string& lowest = axis.values.front();
    if (std::ranges::none_of(result.cells, [](const auto& cell) { return cell->refusedForDuplication > 0; }))
        return fmt::format("no tensor is refused for its duplication, even at {}", lowest);
    return fmt::format("no tensor's duplication lies between {} and {}", lowest, axis.values.back());
}

void addSweptKnobFindings(const SweepResult& result, CellId winner, std::vector<std::string>& findings)
{
    if (result.grid.isOfKnobs()
        && std::ranges::none_of(result.cells, [](const auto& cell) { return cell->splitTensors > 0; })) {
        findings.emplace_back("Neither knob changes anything: no cell splits a tensor or moves one on chip.");
        return;
    }
    const auto idleness = [&](const Axis& axis) {
        return changesScores(result, axis) ? std::nullopt : std::optional(": " + whyIdle(result, axis));
    };
    // The edge says nothing of what lies beyond it if a cell inside does as well.
    const std::vector<CellId> ties = nearTiesOf(result);
    const bool tiesInside = std::ranges::any_of(ties, [&](CellId id) { return !isOnEdge(result.grid, id); });
    addAxisFindings(result.grid, tiesInside || ties.size() + 1 == result.grid.size() ? CellId() : winner, "The winner",
                    idleness, findings);
}

/// Of a kernel's own parameters. `pga inspect` of that cell has the rest.
std::string slowestCellNote(const SweepResult& result, const Score& best)
{
    if (!best.isOfKernel || !result.grid.changesModule() || !result.hasAllCells())
        return {};
    const auto cyclesOf = [&](CellId id) { return result.cells[id]->score.cycles; };
    CellId slowest(0);
    for (const CellId id : result.grid.cells())
        slowest = cyclesOf(id) > cyclesOf(slowest) ? id : slowest;
    const Score& worst = result.cells[slowest]->score;
    const auto isClearlyMore = [&](auto more, auto less) {
        return !isNearOrBelow(static_cast<double>(more.value), static_cast<double>(less.value), noisePercentOf(best));
    };
    if (!isClearlyMore(worst.cycles, best.cycles))
        return {};
    std::string note = fmt::format("The slowest cell {} takes {} as long as the winner.", result.labelOf(slowest),
                                   figure::times(cyclesRatio(worst.cycles, best.cycles)));
    if (isClearlyMore(worst.hbmBytes, best.hbmBytes) && best.hbmBytes > Bytes())
        note += fmt::format(" It moves {} the bytes to and from HBM{}.",
                            figure::times(ratio(worst.hbmBytes, best.hbmBytes)),
                            worst.spillBytes > best.spillBytes ? ", and spills what does not fit on chip" : "");
    return note;
}

std::vector<std::string> findingsOf(const SweepResult& result, CellId winner)
{
    std::vector<std::string> findings = shortcomingsOf(result);
    if (!winner.valid())
        return findings;

    const Score& best = result.cells[winner]->score;
    if (result.baseline && beats(*result.baseline, best, result.goal) && adviceOf(result) != Advice::Baseline)
        findings.push_back("The baseline, with no splitting at all, beats the winner: "
                           + comparison(*result.baseline, best, result.goal, "the winner") + ".");
    if (const std::size_t ties = nearTiesOf(result).size(); ties > 0)
        findings.push_back(fmt::format("{} other {}, within {}% of the winner.", ties,
                                       ties == 1 ? "cell is a near-tie" : "cells are near-ties", noisePercentOf(best)));
    if (const std::string note = slowestCellNote(result, best); !note.empty())
        findings.push_back(note);
    if (result.hasAllCells())
        addSweptKnobFindings(result, winner, findings);
    return findings;
}

/// "all-reduce (a, b, c and 61 more), sort (s)".
std::string namesByType(const std::vector<ApproximatedOperator>& operators)
{
    constexpr std::size_t namesPerType = 3;
    std::map<std::string_view, std::vector<std::string_view>> byType;
    for (const auto& [name, type] : operators)
        byType[type].push_back(name);
    std::string text;
    for (const auto& [type, names] : byType) {
        const std::size_t shown = std::min(names.size(), namesPerType);
        text +=
            fmt::format("{}{} ({}{})", text.empty() ? "" : ", ", type, fmt::join(std::span(names).first(shown), ", "),
                        shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
    }
    return text;
}

} // namespace

std::string approximationNote(const ModuleStats& stats, const Score& score, std::string_view whose)
{
    // A record of format 1 has the share, but no names.
    if (stats.approximated.empty() && score.approximatedCycles == Cycles())
        return {};
    const std::string names = stats.approximated.empty() ? "" : ": " + namesByType(stats.approximated);
    if (!score.feasible())
        return fmt::format("Some operators are approximated{}.", names);
    return fmt::format("Approximated operators take {} of {} cycles{}.", figure::percent(score.approximatedShare()),
                       whose, names);
}

std::string hbmNote(const Score& score)
{
    if (!score.feasible() || score.fitsHbm())
        return {};
    const Bytes gibibyte(std::int64_t{1} << 30);
    return fmt::format("It does not fit in HBM: {:.5g} GiB must be there at once, and a core has {:.5g} GiB.",
                       std::ceil(100 * ratio(score.peakHbm, gibibyte)) / 100,
                       std::floor(100 * ratio(score.hbmCapacity, gibibyte)) / 100);
}

std::string rooflineNote(const Roofline& roofline, Cycles lowerBound, const Score& winner)
{
    if (roofline.cycles() == Cycles() || !winner.feasible())
        return {};
    std::string note =
        fmt::format("The winner takes {} the graph's roofline, which {} sets.",
                    figure::times(ratio(winner.cycles, roofline.cycles())),
                    roofline.limit() == "Tensor" ? "the Tensor engine's peak rate" : "the bandwidth of HBM");
    constexpr double clearGap = 2;
    if (const double gap = ratio(lowerBound, roofline.cycles()); gap >= clearGap) {
        note += fmt::format(" Even the lower bound is {} the roofline. That gap lies in the operators and in "
                            "how they are tiled, and no knob can close it.",
                            figure::times(gap));
    }
    return note;
}

std::string flatNote(const SweepResult& result)
{
    const std::vector<CellId> ties = nearTiesOf(result);
    const auto scored = std::ranges::count_if(result.cells, &std::optional<Cell>::has_value);
    if (result.grid.size() < 2 || result.grid.isScenario() || std::ssize(ties) + 1 != scored)
        return {};
    const double best = standingOf(winningScoreOf(result), result.goal).cost;
    double worst = best;
    for (const CellId id : ties)
        worst = std::max(worst, standingOf(result.cells[id]->score, result.goal).cost);
    const std::string_view what = result.grid.isOfKnobs() ? "The splitter's knobs do" : "These settings do";
    if (worst == best)
        return fmt::format("{} not matter here: all cells tie.", what);
    return fmt::format("{} not matter here: the cells differ by {}, which can be chance.", what,
                       figure::percent(worst / best - 1));
}

std::string pairText(Knobs knobs)
{
    if (!knobs.areSet())
        return "as given";
    return fmt::format("({}, {:g})", knobs.level.value, knobs.threshold.factor());
}

std::string stockNameOf(const Grid& grid)
{
    return grid.isOfKnobs() ? labelOf(stockKnobs, "the stock cell") : "the stock cell";
}

std::string labelOf(const Splitting& splitting)
{
    return isBaseline(splitting) ? "the baseline" : labelOf(std::get<Knobs>(splitting), "cell");
}

std::string labelOf(Knobs knobs, std::string_view word)
{
    return fmt::format("{} {}", word, pairText(knobs));
}

std::string logLine(const SweepResult& result, CellId id)
{
    const Score& score = result.cells[id]->score;
    // {:g} is what a C++ stream prints, without the stream's locale.
    return fmt::format("(PGA) memeff = {:g}, cycles = {} --> {}", score.memeff(), score.cycles.value,
                       result.labelOf(id));
}

std::vector<std::string> shortcomingsOf(const SweepResult& result)
{
    std::vector<CellId> infeasible;
    std::size_t misfits = 0;
    std::size_t byParts = 0;
    std::size_t feasible = 0;
    for (const CellId id : result.grid.cells()) {
        const std::optional<Cell>& cell = result.cells[id];
        if (cell && !cell->score.feasible())
            infeasible.push_back(id);
        if (!cell || !cell->score.feasible())
            continue;
        ++feasible;
        misfits += cell->score.fitsHbm() ? 0 : 1;
        byParts += cell->overview && cell->overview->isByParts() ? 1 : 0;
    }
    const auto cells = [](std::size_t count, std::string_view one, std::string_view several) {
        return count == 1 ? fmt::format("1 cell {}", one) : fmt::format("{} cells {}", count, several);
    };
    std::vector<std::string> findings;
    if (!infeasible.empty()) {
        findings.push_back(fmt::format("{} infeasible. In {}, {}.", cells(infeasible.size(), "is", "are"),
                                       result.labelOf(infeasible.front()),
                                       result.cells[infeasible.front()]->score.reason));
    }
    if (misfits > 0 && misfits < feasible)
        findings.push_back(fmt::format("{} not fit in HBM{}.", cells(misfits, "does", "do"),
                                       result.canHaveWinner() ? ", and so cannot win" : ""));
    if (byParts > 0 && byParts < feasible)
        findings.push_back(cells(byParts, "is", "are") + " large, and estimated by parts, as a single run would be.");
    return findings;
}

std::vector<std::string> cellWarningsOf(const SweepResult& result, const Overview& overview)
{
    std::set<std::string_view> told(overview.premises.warnings.begin(), overview.premises.warnings.end());
    std::vector<std::string> warnings;
    for (const CellId id : result.grid.cells()) {
        if (!result.cells[id] || !result.cells[id]->overview)
            continue;
        for (const std::string& warning : result.cells[id]->overview->premises.warnings) {
            if (told.insert(warning).second)
                warnings.push_back(fmt::format("in {}, {}", result.labelOf(id), warning));
        }
    }
    return warnings;
}

Premises premisesWithCellsOf(const Overview& overview, const SweepResult& result)
{
    Premises premises = premisesOf(overview, result);
    std::ranges::move(cellWarningsOf(result, overview), std::back_inserter(premises.warnings));
    return premises;
}

std::vector<std::string> caveatsFor(const Overview& overview)
{
    const std::string memeff = "memeff is this tool's definition, I/O bytes over HBM bytes: not SBUF utilisation, nor "
                               "the percentage in compiler logs.";
    if (overview.compiledBy) {
        return {"The instructions, their order and their traffic are the compiler's. Cycles are simulated (1 = 1 ns).",
                memeff, "Spills are all the traffic to and from the compiler's own tensors in HBM."};
    }
    if (overview.isKernel()) {
        return {
            fmt::format("Cycles are simulated (1 = 1 ns). The tiles are the kernel's own, but their order and their "
                        "buffers are this tool's stand-in for the compiler's. Take cells within {}% as equal.",
                        kernelNoisePercent),
            memeff, "Written BIR is not known to load in the real compiler."};
    }
    std::vector<std::string> caveats{"Cycles are simulated (1 = 1 ns), by an independent model of the compiler's pass.",
                                     memeff};
    if (overview.isByParts()) {
        caveats.emplace_back(
            "This is an estimate by parts. Like parts are scored once, what crosses a cut goes through "
            "HBM, and no two parts overlap in time.");
    }
    if (overview.isLowered) {
        caveats.emplace_back("The tiling is this tool's own. The real compiler tiles differently, and in 157 of 158 "
                             "public log entries its splitter split nothing. Choose flags for it from a BIR dump "
                             "taken before vn_splitter.");
    }
    caveats.emplace_back("Written BIR is not known to load in the real compiler.");
    return caveats;
}

std::string compiledHeadline(const Overview& overview, const Score& score)
{
    const std::string& version = overview.compiledBy->version;
    const std::string whose = version.empty() ? "the compiler's program"
                                              : "the program of neuronx-cc " + version.substr(0, version.find('+'));
    if (!score.feasible() || score.cycles < Cycles())
        return fmt::format("This is {}{}.", whose,
                           score.reason.empty() ? "" : ", and it cannot run here: " + score.reason);
    return fmt::format("This is {}, replayed as it is. It takes {} on one core.", whose,
                       figure::duration(score.latency()));
}

std::string partsNote(const Overview& overview)
{
    if (!overview.isByParts())
        return {};
    std::int64_t runs = 0;
    for (const PartOutline& part : overview.parts)
        runs += part.repeats;
    if (overview.parts.size() == 1)
        return fmt::format("Estimate by parts: one part, which runs {}.",
                           runs == 1 ? "once" : figure::exact(runs) + " times");
    return fmt::format("Estimate by parts: {} parts, which run {} times in all.", overview.parts.size(),
                       figure::exact(runs));
}

Overview leadingOverviewOf(const SweepResult& result, const Overview& overview)
{
    const CellId id = leadingCellOf(result);
    return id.valid() && result.cells[id]->overview ? *result.cells[id]->overview : overview;
}

Summary summarize(const SweepResult& result, const Overview& given)
{
    const Overview overview = leadingOverviewOf(result, given);
    const CellId winner = winnerOf(result);
    const std::string winners = overview.compiledBy ? "its" : "the winner's";
    const std::string whose =
        result.canHaveWinner() ? winners : result.labelOf(referenceCellOf(result.grid, result.stockId), "cell") + "'s";
    Summary summary = result.grid.isScenario() ? summarizeScenarios(result)
                                               : Summary{headlineOf(result, winner), findingsOf(result, winner)};
    if (overview.compiledBy && !result.grid.isScenario()) {
        summary = {
            compiledHeadline(overview, winningScoreOf(result)),
            {"The knobs cannot change a compiled program. For a map, choose two of the target's constants as axes."}};
    }
    summary.caveats = caveatsFor(overview);
    if (result.grid.isScenario()) {
        summary.caveats.emplace_back(perCoreNote);
        if (overview.stats.items > 0 && leadingCellOf(result).valid())
            summary.findings.push_back(fmt::format(
                "One run of {} counts as {} item{}. That is the batch, unless the setting items says otherwise.",
                result.labelOf(leadingCellOf(result), "cell"), overview.stats.items,
                overview.stats.items == 1 ? "" : "s"));
    }
    if (result.grid.axisNamed("weights") != nullptr || given.premises.settings.load.weights != WeightType::AsTheyAre)
        summary.caveats.emplace_back(
            "Narrower weights change a model's results, and this tool does not judge by how much.");
    if (const std::string note = hbmNote(scoreFor(adviceOf(result).value_or(Advice::Winner), result)); !note.empty())
        summary.headline.insert(
            0,
            (result.canHaveWinner() ? note : fmt::format("{}: {}", result.labelOf(leadingCellOf(result), "Cell"), note))
                + " ");
    if (const Score best = winningScoreOf(result); overview.cutBytes > Bytes() && best.hbmBytes > Bytes()) {
        summary.findings.push_back(fmt::format(
            "The cuts between parts cause {} of {} HBM traffic. The whole model might keep some of that on chip.",
            figure::percent(std::min(ratio(overview.cutBytes, best.hbmBytes), 1.0)), whose));
    }
    if (const std::string note = approximationNote(overview.stats, winningScoreOf(result), whose); !note.empty())
        summary.findings.push_back(note);
    else if (winner.valid())
        summary.findings.push_back(fmt::format("None of {} cycles are approximated.", whose));
    return summary;
}

} // namespace pga
