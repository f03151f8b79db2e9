#pragma once

#include "core/explore/inspect/operator_times.h"

namespace pga {

/// The exposed time of one operator, cause or lane in two runs.
struct TimeChange {
    std::string name{}; ///< The operator's own, the cause's key or the lane's name.
    std::string label{}; ///< For people.
    Cycles before{};
    Cycles after{};
    // Of an operator: those that moved most in its own direction.
    Cause cause = Cause::Matmuls;
    Lane lane = Lane::Tensor;

    Cycles growth() const { return after - before; }
    /// "spills on DMA"
    std::string whereText() const;
};

/// Where two runs differ. Each list has what moved, the largest move first, and adds up to the runs' difference.
struct TimeDiff {
    std::vector<TimeChange> operators{};
    std::vector<TimeChange> causes{};
    std::vector<TimeChange> lanes{};

    /// "conv2 slowed down most (+120 µs), in spills on DMA." Empty if nothing moved.
    std::string headline() const;
};

/// Operators go by their scopes and names. One that only one side has takes no time on the other.
TimeDiff diffTimes(const std::vector<OperatorTime>& before, const std::vector<OperatorTime>& after);

} // namespace pga
