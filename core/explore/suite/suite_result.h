#pragma once

#include "core/explore/evaluate/overview.h"
#include "core/explore/suite/variants.h"
#include "core/explore/sweep/sweep_result.h"
#include "core/readers/input/input.h"

#include <filesystem>
#include <memory>

namespace pga {

using SuiteModuleId = Id<struct SuiteModuleTag>;

/// What a suite keeps of one finished sweep: its scores, and no module.
struct ModuleOutcome {
    ModuleOutcome(const Overview& overview, SweepResult swept);

    Premises premises;
    bool isLowered;
    SweepResult result;
    CellId bestId;
    std::optional<Cell> best;

    bool isByParts() const { return premises.settings.load.parting == Parting::Always; }
    Cycles stock() const { return result.stock->score.cycles; }
    /// -1 where it is infeasible.
    Cycles cyclesIn(CellId cell) const { return result.cells[cell]->score.cycles; }
};

/// A file under one variant's settings, or a record.
struct SuiteModule {
    /// Where its outcome came from.
    enum class Origin : std::uint8_t { Swept, IdenticalFile, Record };

    std::string file{}; ///< Its path below the folder that holds all of the suite.
    InputIdentity input{}; ///< Of a record, only its own path.
    InputSource source{};
    std::size_t inputBytes = 0;
    VariantId variant{}; ///< Not valid for a record.
    std::shared_ptr<const ModuleOutcome> outcome{}; ///< Null until it is swept, and if that fails.
    Origin origin = Origin::Swept;
    std::string failure{}; ///< Why it has no part in the suite's cells.

    std::filesystem::path record{}; ///< Where its record is kept, if it is.
    std::vector<std::string> warnings{}; ///< What its outcome rests on, and what became of its settings and its record.

    bool isDone() const { return outcome != nullptr || !failure.empty(); }
    bool counts() const { return outcome != nullptr && failure.empty(); }
    /// Cycles are set against the stock cell's, so a module whose stock cell is infeasible fails.
    void setOutcome(std::shared_ptr<const ModuleOutcome> swept, Origin from);
    /// Its cycles in a cell over those of its own winner. Nothing if there is no such cell, or it is infeasible.
    std::optional<double> overOwnBest(CellId cell) const;
};

/// A suite as far as it has come.
struct SuiteResult {
    SweepSettings settings{}; ///< What all variants start from.
    IdVector<VariantId, Variant> variants{};
    IdVector<SuiteModuleId, SuiteModule> modules{};
    std::vector<std::string> warnings{}; ///< About the search for modules.

    const Grid& grid() const { return settings.grid; }
    /// Those, and each module's after its name.
    std::vector<std::string> allWarnings() const;
    /// "bert.onnx", or "bert.onnx (batch=8)".
    std::string nameOf(const SuiteModule& module) const;
    /// Those that it reads or keeps, which no output may replace.
    std::vector<std::filesystem::path> files() const;
    /// Whether the tiling of any module is this tool's own.
    bool isLowered() const;
    bool canHaveBest() const { return canHaveWinner(grid(), settings.goal); }
    /// That of the first module that counts.
    CellId stockId() const;
    std::size_t doneCount() const;
    bool isFinished() const { return doneCount() == modules.size(); }
};

/// One cell of all the modules that count, each over its own stock cell. The ratios are -1 if it is infeasible for one.
struct SuiteCell {
    Knobs knobs{};
    double geometricMean = -1;
    double worst = -1;
    std::string worstModule{}; ///< Or the first for which it is infeasible.

    std::size_t misfits = 0; ///< The modules that do not fit in HBM.
    // These two are geometric means as well.
    double latency = -1;
    double throughput = -1;
    /// What the suite's goal wants least of. Nothing if the cell cannot be the best: a module is infeasible or over the
    /// latency, or it is a scenario and there is no goal.
    std::optional<double> cost{};

    bool feasible() const { return worst >= 0; }
    Standing standing() const { return {cost ? misfits : Standing::infeasible, cost.value_or(0)}; }
};

using SuiteCells = IdVector<CellId, SuiteCell>;

/// Empty while no module counts.
SuiteCells cellsOf(const SuiteResult& result);

/// The stock cell or the baseline in the same terms. Some module must count.
SuiteCell stockOf(const SuiteResult& result);
SuiteCell baselineOf(const SuiteResult& result);

/// By the rule of a single sweep. Nothing if no cell is feasible.
std::optional<Advice> adviceOf(const SuiteResult& result, const SuiteCells& cells);

/// The feasible cell in which most modules fit HBM, and that has the lowest cost. Ties go to the lower worst case,
/// threshold and then level.
CellId bestOf(const SuiteCells& cells);

} // namespace pga
