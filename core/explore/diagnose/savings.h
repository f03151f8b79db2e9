#pragma once

#include "core/explore/inspect/inspection.h"
#include "core/explore/threads/executor.h"

#include <variant>

namespace pga {

/// A cost that a run is to do without: a cause in all operators, or all the work of some.
using Spared = std::variant<Cause, std::vector<ModelOperatorId>>;

/// What the machine gives for the same module without a cost.
struct Saving {
    Cycles cycles{}; ///< Never negative.
    Lane nextLimit = Lane::Tensor; ///< The busiest lane then.
    double nextLimitBusy = 0; ///< For what share of the shorter run.
};

/// How much more of a resource stands for an unlimited supply.
constexpr std::int64_t plenty = 20;

/// One run of the machine for each. Throws Stopped.
std::vector<Saving> savingsOf(const Inspection& inspection, const std::vector<Spared>& spared, Executor& executor,
                              const std::stop_token& stop = {});

} // namespace pga
