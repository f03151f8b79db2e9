#pragma once

#include "core/explore/record/record.h"
#include "core/explore/record/time_diff.h"

namespace pga {

/// How much change a comparison lets pass.
struct Tolerance {
    double percent = 0; ///< Of the earlier value.
    bool regressionsOnly = false; ///< Any improvement passes.
};

/// One score in two records.
struct ScoreChange {
    std::string label{}; ///< "winner", "stock", "baseline" or "cell (2560, 1.3)".
    Score before{};
    Score after{};

    /// after / before in cycles, so that more than 1 is a regression. Absent unless both are feasible.
    std::optional<double> cyclesRatio() const;
    /// The share of cycles that it gained: 0 if none, and infinite if it became infeasible.
    double regression() const;
    /// Whether cycles or memeff moved by more than the tolerance, or feasibility changed.
    bool exceeds(Tolerance tolerance) const;
};

/// A tensor that two records treat differently. An absent cut means that it stays as it was.
struct CutChange {
    std::string name{};
    std::optional<Cut> before{};
    std::optional<Cut> after{};
    Knobs firstCell{}; ///< Where `before` and `after` are from; between two cells, the later record's.
    std::string firstLabel{}; ///< That cell's.
    std::size_t cellCount = 1; ///< In how many of the compared cells it differs.
};

struct RecordDiff {
    std::vector<std::string> setup{}; ///< How the inputs, targets, engines and settings differ, in words.
    ModuleStats statsBefore{};
    ModuleStats statsAfter{};
    std::vector<std::string> warnings{}; ///< Of both records.
    Grid grid{}; ///< The values of the axes that both records have. It may be empty.
    IdVector<CellId, ScoreChange> cells{};
    IdVector<CellId, Knobs> knobs{}; ///< Of those cells, in the later record.
    ScoreChange baseline{};
    ScoreChange stock{};
    ScoreChange winner{}; ///< Each record's own. A record without a winner counts as infeasible.
    bool hasWinners = true; ///< Two maps of scenarios may have none by their nature.
    std::vector<ScoreChange> parts{}; ///< The cycles in each winner, of the parts that both have and that moved.
    TimeDiff time{}; ///< Leading cell against leading cell. It is empty unless both records have their operators.
    std::vector<CutChange> tensors{}; ///< Cell against like cell, by name.
    std::vector<CutChange> winnerTensors{}; ///< Winner against winner, by name.

    /// "B takes 11.9% more cycles than A: 863 µs against 771 µs.", of the winners or without any of the stock cells.
    std::string headline(std::string_view nameBefore, std::string_view nameAfter) const;
    /// The winner, the stock cell, the baseline and then the cells.
    std::vector<const ScoreChange*> scores() const;
    bool exceeds(Tolerance tolerance) const;
    /// The first score with the largest regression; null if none has any.
    const ScoreChange* worstRegression() const;
};

/// The records may come from different modules, targets, grids and engines.
RecordDiff diffRecords(const Record& before, const Record& after);

/// A line for each part that is new, gone, or of another count or size.
std::vector<std::string> partChanges(const Overview& before, const Overview& after);

/// "whole", or "4 pieces of up to 5120 bytes, duplication 1.25".
std::string cutText(const std::optional<Cut>& cut);
/// "+1.25%" for 1.0125, and "same" for 1.
std::string ratioText(double ratio);
/// The cycles' ratioText, "now infeasible" and so on.
std::string changeText(const ScoreChange& change);

/// The records of two folders, paired by their paths inside them.
struct FolderDiff {
    struct Pair {
        std::string name{};
        RecordDiff diff{};
    };

    std::vector<Pair> pairs{}; ///< By name.
    std::vector<std::string> onlyBefore{};
    std::vector<std::string> onlyAfter{};

    std::vector<std::string> warnings() const;
    /// Of the winners' cyclesRatio, over the pairs that have one.
    std::optional<double> geometricMean() const;
    /// The pair whose worstRegression is the worst; null if none has one.
    const Pair* worstPair() const;
    /// A record that is gone counts as a regression, and a new one as a change.
    bool exceeds(Tolerance tolerance) const;
};

/// Reads every *.json file in and below the folders. Throws Error if one is no record, or a folder has none.
FolderDiff diffFolders(const std::filesystem::path& before, const std::filesystem::path& after);

} // namespace pga
