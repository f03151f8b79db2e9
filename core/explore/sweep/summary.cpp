#include "core/explore/sweep/summary.h"

#include "core/explore/sweep/knob_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace pga {
namespace {

std::string percentText(double fraction)
{
    return fraction > 0 && fraction < 0.0005 ? "under 0.1%" : fmt::format("{:.1f}%", fraction * 100);
}

/// "3.1% fewer cycles than X".
std::string comparison(const Score& winner, const Score& other, Objective objective, std::string_view otherName)
{
    if (!other.feasible())
        return fmt::format("feasible, unlike {}", otherName);
    if (winner.fitsHbm() && !other.fitsHbm())
        return fmt::format("it fits in HBM, unlike {}", otherName);
    if (objective == Objective::Memeff)
        return fmt::format("memeff {:.3f} against {:.3f} for {}", winner.memeff(), other.memeff(), otherName);
    if (objective == Objective::Spill)
        return fmt::format("{} spilled bytes against {} for {}", winner.spillBytes.value, other.spillBytes.value,
                           otherName);
    if (winner.cycles == other.cycles)
        return fmt::format("the same cycles as {}", otherName);
    return fmt::format("{} {} cycles than {}", percentText(std::abs(1 - ratio(winner.cycles, other.cycles))),
                       winner.cycles < other.cycles ? "fewer" : "more", otherName);
}

bool isComplete(const SweepResult& result)
{
    return std::ranges::all_of(result.cells, &std::optional<Cell>::has_value);
}

std::string headlineOf(const SweepResult& result, CellId winner)
{
    const std::optional<Advice> advice = adviceOf(result);
    const std::string stock = "the stock cell " + pairText(stockKnobs);
    if (!winner.valid()) {
        if (advice)
            return "No cell is feasible. " + (advice == Advice::Stock ? "Keep " + stock + "." : "Split nothing.");
        return isComplete(result) ? "No cell is feasible." : "No feasible cell so far.";
    }
    const Cell& best = *result.cells[winner];
    const std::string knobs = pairText(best.knobs);
    const auto against = [&](const Score& a, const Score& b, const std::string& nameOfB) {
        return comparison(a, b, result.objective, nameOfB);
    };
    if (!advice) {
        const bool compares = result.stock && best.knobs != stockKnobs;
        return "Best so far " + knobs + (compares ? ": " + against(best.score, result.stock->score, stock) : "") + ".";
    }
    if (advice == Advice::Baseline)
        return fmt::format("Split nothing: {}.", against(*result.baseline, best.score, "the winner " + knobs));
    if (advice == Advice::Winner)
        return fmt::format("Use the winner {}: {}.", knobs, against(best.score, result.stock->score, stock));
    if (!beats(best.score, result.stock->score, result.objective))
        return fmt::format("Keep {}: no cell does better.", stock);
    return fmt::format("Keep {}. The winner {} is a near-tie: {}.", stock, knobs,
                       against(best.score, result.stock->score, "stock"));
}

bool changesScores(const SweepResult& result, Knob knob)
{
    return !isIdle(result.grid, knob, [&](CellId one, CellId other) {
        const Cell& a = *result.cells[one];
        const Cell& b = *result.cells[other];
        return a.score.cycles == b.score.cycles && a.score.memeff() == b.score.memeff();
    });
}

std::string whyIdle(const SweepResult& result, Knob knob)
{
    if (!isIdle(result.grid, knob, [&](CellId a, CellId b) { return result.cells[a]->plan == result.cells[b]->plan; }))
        return "it changes the pieces, but they all cost the same";
    if (knob == Knob::Level)
        return "each tensor that is split forms the same pieces at every level";
    const double lowest = result.grid.thresholds.front().factor();
    if (std::ranges::none_of(result.cells, [](const auto& cell) { return cell->refusedForDuplication > 0; }))
        return fmt::format("no tensor is refused for its duplication, even at {:g}", lowest);
    return fmt::format("no tensor's duplication lies between {:g} and {:g}", lowest,
                       result.grid.thresholds.back().factor());
}

void addSweptKnobFindings(const SweepResult& result, CellId winner, std::vector<std::string>& findings)
{
    if (std::ranges::none_of(result.cells, [](const auto& cell) { return cell->splitTensors > 0; })) {
        findings.emplace_back("Neither knob changes anything: no cell splits a tensor or moves one on chip.");
        return;
    }
    const auto idleness = [&](Knob knob) {
        return changesScores(result, knob) ? std::nullopt : std::optional(": " + whyIdle(result, knob));
    };
    addKnobFindings(result.grid, winner, "The winner", idleness, findings);
}

std::vector<std::string> findingsOf(const SweepResult& result, CellId winner)
{
    std::vector<std::string> findings;
    const auto isInfeasible = [](const std::optional<Cell>& cell) { return cell && !cell->score.feasible(); };
    if (const auto count = std::ranges::count_if(result.cells, isInfeasible); count > 0) {
        const Cell& first = **std::ranges::find_if(result.cells, isInfeasible);
        findings.push_back(fmt::format("{} infeasible. In {}, {}.",
                                       count == 1 ? "1 cell is" : fmt::format("{} cells are", count),
                                       pairText(first.knobs), first.score.reason));
    }
    if (!winner.valid())
        return findings;

    const Score& best = result.cells[winner]->score;
    if (result.baseline && beats(*result.baseline, best, result.objective) && adviceOf(result) != Advice::Baseline)
        findings.push_back("The baseline, with no splitting at all, beats the winner: "
                           + comparison(*result.baseline, best, result.objective, "the winner") + ".");
    if (const std::size_t ties = nearTiesOf(result).size(); ties > 0)
        findings.push_back(fmt::format("{} other {}, within {}% of the winner.", ties,
                                       ties == 1 ? "cell is a near-tie" : "cells are near-ties", noisePercent));
    const auto overflows = [](const std::optional<Cell>& cell) {
        return cell && cell->score.feasible() && !cell->score.fitsHbm();
    };
    if (const auto count = std::ranges::count_if(result.cells, overflows); count > 0 && best.fitsHbm())
        findings.push_back(fmt::format("{} not fit in HBM, and so cannot win.",
                                       count == 1 ? "1 cell does" : fmt::format("{} cells do", count)));
    if (isComplete(result))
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
    return fmt::format("Approximated operators take {} of {} cycles{}.", percentText(score.approximatedShare()), whose,
                       names);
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
    std::string note = fmt::format(
        "The winner takes {:.2f} times the graph's roofline, which {} sets.", ratio(winner.cycles, roofline.cycles()),
        roofline.limit() == "Tensor" ? "the Tensor engine's peak rate" : "the bandwidth of HBM");
    constexpr double clearGap = 2;
    if (const double gap = ratio(lowerBound, roofline.cycles()); gap >= clearGap) {
        note += fmt::format(" Even the lower bound is {:.1f} times the roofline. That gap lies in the operators and in "
                            "how they are tiled, and no knob can close it.",
                            gap);
    }
    return note;
}

std::string pairText(Knobs knobs)
{
    return fmt::format("({}, {:g})", knobs.level.value, knobs.threshold.factor());
}

std::string labelOf(Knobs knobs, std::string_view word)
{
    return fmt::format("{} {}", word, pairText(knobs));
}

std::string logLine(const Cell& cell)
{
    // {:g} is what a C++ stream prints, without the stream's locale.
    return fmt::format("(PGA) memeff = {:g}, cycles = {} --> {}", cell.score.memeff(), cell.score.cycles.value,
                       pairText(cell.knobs));
}

std::vector<std::string> caveatsFor(const Overview& overview)
{
    std::vector<std::string> caveats{"Cycles are simulated (1 = 1 ns), by an independent model of the compiler's pass.",
                                     "memeff is this tool's definition, I/O bytes over HBM bytes: not SBUF "
                                     "utilisation, nor the percentage in compiler logs."};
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

std::string partsNote(const Overview& overview)
{
    if (!overview.isByParts())
        return {};
    std::int64_t runs = 0;
    for (const PartOutline& part : overview.parts)
        runs += part.repeats;
    if (overview.parts.size() == 1)
        return fmt::format("Estimate by parts: one part, which runs {}.",
                           runs == 1 ? "once" : fmt::format("{} times", runs));
    return fmt::format("Estimate by parts: {} distinct parts stand for {}.", overview.parts.size(), runs);
}

Summary summarize(const SweepResult& result, const Overview& overview)
{
    const CellId winner = winnerOf(result);
    Summary summary{headlineOf(result, winner), findingsOf(result, winner), caveatsFor(overview)};
    if (const std::string note = hbmNote(scoreFor(adviceOf(result).value_or(Advice::Winner), result)); !note.empty())
        summary.headline.insert(0, note + " ");
    if (const Score best = winningScoreOf(result); overview.cutBytes > Bytes() && best.hbmBytes > Bytes()) {
        summary.findings.push_back(fmt::format("The cuts between parts cause {} of the winner's HBM traffic. The whole "
                                               "model might keep some of that on chip.",
                                               percentText(std::min(ratio(overview.cutBytes, best.hbmBytes), 1.0))));
    }
    if (const std::string note = approximationNote(overview.stats, winningScoreOf(result), "the winner's");
        !note.empty())
        summary.findings.push_back(note);
    else if (winner.valid())
        summary.findings.emplace_back("None of the winner's cycles are approximated.");
    return summary;
}

} // namespace pga
