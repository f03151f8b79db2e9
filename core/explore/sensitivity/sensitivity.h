#pragma once

#include "core/explore/evaluate/subject.h"
#include "core/explore/sweep/sweep_result.h"
#include "core/explore/threads/executor.h"

#include <functional>

namespace pga {

constexpr std::size_t maxSchedules = 1000;

/// Show this wherever a Sensitivity's numbers are shown.
constexpr std::string_view sensitivityCaveat =
    "This is a sensitivity test, not a confidence interval: the variation of order, SBUF capacity and DMA "
    "latency is chosen, not measured.";

/// One cell under all schedules. The cycles are -1 if it is infeasible, which no schedule changes.
struct Spread {
    Cycles least{-1};
    Cycles median{-1}; ///< The lower of the middle two, for an even number.
    Cycles most{-1};
    /// Schedules under which it is the winner. Of cells with one plan, the usual order of ties always picks the same.
    std::size_t wins = 0;

    /// (most - least) / median.
    double width() const { return median.value > 0 ? ratio(most - least, median) : 0; }
    bool operator==(const Spread&) const = default;
};

/// How a sweep's scores and winner move when order, capacity and timing are varied.
struct Sensitivity {
    std::size_t schedules = 0; ///< They are numbered from 1 to this.
    IdVector<CellId, Spread> cells{};
    std::size_t winsOverStock = 0; ///< Schedules under which the sweep's winner beats the stock cell.

    bool operator==(const Sensitivity&) const = default;
};

/// Cells scored, and in all. Called on the executor's threads, one call at a time.
using SensitivityProgress = std::function<void(std::size_t, std::size_t)>;

/// Profiles the cells of a finished sweep under schedules 1 to `schedules`.
/// Throws Stopped, or Error (BadSetting) if the sweep is unfinished.
Sensitivity testSensitivity(const Subject& subject, const SweepResult& result, std::size_t schedules,
                            Executor& executor, const SensitivityProgress& progress = {},
                            const std::stop_token& stop = {});

/// Throws Error (BadSetting) unless every cell, the stock cell and the baseline have been scored.
void requireFinished(const SweepResult& result);

/// The outcome in sentences, the last of which is sensitivityCaveat.
std::vector<std::string> sensitivityNotes(const Sensitivity& sensitivity, const SweepResult& result);

} // namespace pga
