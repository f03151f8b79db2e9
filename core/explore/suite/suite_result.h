#pragma once

#include "core/explore/suite/variants.h"
#include "core/explore/sweep/overview.h"

#include <filesystem>
#include <memory>

namespace pga {

using SuiteModuleId = Id<struct SuiteModuleTag>;

/// The little that a suite keeps of one finished sweep.
struct ModuleOutcome {
    ModuleOutcome(const Overview& overview, const SweepResult& result);

    std::string targetName;
    bool isLowered;
    bool isByParts;
    IdVector<CellId, Cycles> cycles; ///< -1 where it is infeasible.
    Cycles stock;
    std::optional<Cell> best;
};

/// A file under one variant's settings, or a record.
struct SuiteModule {
    /// Where its outcome came from.
    enum class Origin : std::uint8_t { Swept, IdenticalFile, Record };

    std::string file{}; ///< Its path below the folder that holds all of the suite.
    std::filesystem::path path{};
    VariantId variant{}; ///< Not valid for a record.
    std::shared_ptr<const ModuleOutcome> outcome{}; ///< Null until it is swept, and if that fails.
    Origin origin = Origin::Swept;
    std::string failure{}; ///< Why it has no part in the suite's cells.

    bool isDone() const { return outcome != nullptr || !failure.empty(); }
    bool counts() const { return outcome != nullptr && failure.empty(); }
    /// Cycles are set against the stock cell's, so a module whose stock cell is infeasible fails.
    void setOutcome(std::shared_ptr<const ModuleOutcome> swept, Origin from);
    /// Its cycles in a cell over those of its own winner. Nothing if there is no such cell, or it is infeasible.
    std::optional<double> overOwnBest(CellId cell) const;
};

/// A suite as far as it has come.
struct SuiteResult {
    Grid grid = Grid::standard();
    IdVector<VariantId, Variant> variants{};
    IdVector<SuiteModuleId, SuiteModule> modules{};
    std::vector<std::string> warnings{}; ///< About the search for modules.

    /// "bert.onnx", or "bert.onnx (batch=8)".
    std::string nameOf(const SuiteModule& module) const;
    /// Those that it reads, which no output may replace.
    std::vector<std::filesystem::path> files() const;
    /// Whether the tiling of any module is this tool's own.
    bool isLowered() const;
    std::size_t doneCount() const;
    bool isFinished() const { return doneCount() == modules.size(); }
};

/// One cell of all the modules that count, each over its own stock cell. The ratios are -1 if it is infeasible for one.
struct SuiteCell {
    Knobs knobs{};
    double geometricMean = -1;
    double worst = -1;
    std::string worstModule{}; ///< Or the first for which it is infeasible.

    bool feasible() const { return worst >= 0; }
};

using SuiteCells = IdVector<CellId, SuiteCell>;

/// Empty while no module counts.
SuiteCells cellsOf(const SuiteResult& result);

/// The feasible cell with the lowest mean. Ties go to the lower worst case, threshold and then level.
CellId bestOf(const SuiteCells& cells);

} // namespace pga
