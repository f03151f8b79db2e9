#pragma once

#include "core/explore/sweep/sweep.h"

namespace pga {

struct TuneSettings {
    static constexpr std::size_t defaultEvaluations = 96;

    /// Also choose a level for each tensor, which no flag of the compiler can express.
    bool perTensor = false;
    /// The most plans to simulate. If absent, the default; twice that with `perTensor`.
    std::optional<std::size_t> evaluations{};

    std::size_t limit() const { return evaluations.value_or(defaultEvaluations * (perTensor ? 2 : 1)); }
};

struct TensorLevel {
    TensorId tensor{};
    Bytes level{};

    bool operator==(const TensorLevel&) const = default;
};

struct TuneResult {
    Cell best{}; ///< The sweep's winner.
    Knobs knobs{};
    SplitLimits limits{}; ///< The study's, with the tensors that the search chose to skip.
    /// Tensors that take another level than `knobs.level`. If there are none, `knobs` and `limits` give `score`.
    std::vector<TensorLevel> tensorLevels{};
    Score score{}; ///< Never worse than the winner's.
    Plan plan{}; ///< For Study::apply. It points into the study's splitter.
    Objective objective = Objective::Time;
    std::size_t evaluations = 0;
    std::size_t evaluationLimit = 0;

    /// The gain over the winner, and what it took, in a sentence or two.
    std::string headline() const;
    /// Its knobs and skips, as settings of the subject that was tuned.
    Query queryOf(const Subject& subject) const;
};

/// Gets the number of evaluations so far, on the thread that called `tune`.
using TuneProgress = std::function<void(std::size_t)>;

/// `swept` itself if that is of the module. A winner that was found by parts is scored again whole, since a search
/// starts from its score. Throws Stopped.
SweepResult startForTuning(const Subject& module, const SweepResult& swept, Executor& executor,
                           const std::stop_token& stop = {});

/// Searches finer knobs and skip lists, from the winner of `swept` and for its objective. The result does not depend
/// on the executor. Gives nothing if `swept` has no winner, and throws Stopped after a stop.
std::optional<TuneResult> tune(const Study& study, const SweepResult& swept, const TuneSettings& settings,
                               Executor& executor, const TuneProgress& progress = {}, const std::stop_token& stop = {});

} // namespace pga
