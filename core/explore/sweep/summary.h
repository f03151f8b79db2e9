#pragma once

#include "core/explore/evaluate/overview.h"
#include "core/explore/sweep/sweep_result.h"

#include <string>
#include <vector>

namespace pga {

/// "(2560, 1.3)".
std::string pairText(Knobs knobs);

/// "winner (5120, 1.3)", for the word "winner".
std::string labelOf(Knobs knobs, std::string_view word);

/// "cell (5120, 1.3)" or "the baseline".
std::string labelOf(const Splitting& splitting);

/// "the stock cell", with its knobs where those are the axes.
std::string stockNameOf(const Grid& grid);

/// The original's line for a cell: "(PGA) memeff = 0.335165, cycles = 175405 --> (2560, 1.3)".
std::string logLine(const SweepResult& result, CellId id);

/// "Approximated operators take 2.0% of the winner's cycles: sort (sort.4, sort.9)." `whose` is "the winner's" there.
/// Empty if nothing is approximated.
std::string approximationNote(const ModuleStats& stats, const Score& score, std::string_view whose = "the");

/// "It does not fit in HBM: ...", with the sizes. Empty if it fits.
std::string hbmNote(const Score& score);

/// How far the winner is over the graph's roofline, and how much of that no knob can win back. Empty if there is no
/// roofline or no winner.
std::string rooflineNote(const Roofline& roofline, Cycles lowerBound, const Score& winner);

/// That the axes do not matter, and by how little the cells differ. Empty unless the map has a winner, and all
/// that are scored of its several cells are near-ties.
std::string flatNote(const SweepResult& result);

/// A sweep in words, as plain text that both programs show.
struct Summary {
    std::string headline{}; ///< What to do, and the gain from it.
    std::vector<std::string> findings{}; ///< About this sweep: near-ties, the grid's edge, idle knobs and so on.
    std::vector<std::string> caveats{}; ///< What the numbers are and are not.
};

/// That of the leading cell, or `overview` while there is none.
Overview leadingOverviewOf(const SweepResult& result, const Overview& overview);

Summary summarize(const SweepResult& result, const Overview& given = {});
/// How many cells are infeasible, do not fit in HBM, or are estimated by parts while others are not.
std::vector<std::string> shortcomingsOf(const SweepResult& result);

/// The warnings of its cells that the overview lacks, each after the first cell that has it.
std::vector<std::string> cellWarningsOf(const SweepResult& result, const Overview& overview);

/// premisesOf, with those warnings too.
Premises premisesWithCellsOf(const Overview& overview, const SweepResult& result);

std::vector<std::string> caveatsFor(const Overview& overview);

/// Of an overview that is compiled: by whom, and how long it takes.
std::string compiledHeadline(const Overview& overview, const Score& score);

/// "Estimate by parts: 3 parts, which run 38 times in all." Empty for one module.
std::string partsNote(const Overview& overview);

} // namespace pga
