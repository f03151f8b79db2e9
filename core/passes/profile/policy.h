#pragma once

#include "core/base/ir/operation.h"

namespace pga {

/// Every number by which the scheduler decides. One policy serves all targets, so sizes are percentages: of SBUF in
/// the first group, and of the room that work may run ahead in, in the second.
struct SchedulePolicy {
    // Spills.
    std::int64_t toleratedNeed = 85; ///< A module that needs more is spilled, since nothing overlaps in a full SBUF.
    std::int64_t leastKept = 70; ///< It is spilled down to between this and that, the lower the larger its tiles.
    std::int64_t keptWithTiles = 90; ///< What is kept, and `spareTiles`, come to this.
    std::int64_t spareTiles = 250; ///< In percent of a typical tile.
    std::int64_t worthwhileSaving = 15; ///< Of its traffic, for which a module is tried with all of SBUF.
    std::int64_t toleratedLoss = 1; ///< Of its time, which that may cost.
    // Packing leaves gaps, so work runs ahead into less than all of SBUF, and less again while the packing fails.
    std::int64_t room = 94;
    std::int64_t mostRunAheadWhenSpilling = 20; ///< SBUF is then full throughout, and harder to pack.
    std::int64_t firstRetreat = 3; ///< Small, since it is partly chance whether a packing fails.
    std::int64_t leastHeadroom = 9; ///< What a module that spills keeps free, however far it retreats.

    /// How full work may leave SBUF if it takes its space out of turn. That falls by `step` each time that its
    /// distance doubles, so that nearer work always finds room.
    struct OutOfTurn {
        std::int64_t near = 0;
        std::int64_t step = 0;
        std::int64_t far = 0;
    };
    // Loads leave more room than other work: most would only wait, and many that overlap are the hardest to pack.
    std::int64_t window = 16; ///< Space is set aside in turn until this much of it waits for its first write.
    std::int64_t loadsInTurn = 70; ///< Past this, a load may run ahead by no more than `lead`.
    std::int64_t lead = 25;
    OutOfTurn work{97, 3, 50};
    OutOfTurn loads{95, 6, 50};

    // Transfers that name no engine.
    Engine loadTrigger = Engine::Sync;
    Engine saveTrigger = Engine::Sync;
    /// How long before the DMA engines are free a transfer may be triggered, in percent of a trigger's latency. A queue
    /// keeps its order, so what goes in early stands before what is needed sooner.
    std::int64_t triggerLead = 300;

    /// A plan is made a second time, by what the first showed, unless it is within this percentage of its busiest lane.
    std::int64_t closeEnough = 2;
};

} // namespace pga
