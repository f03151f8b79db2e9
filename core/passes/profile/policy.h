#pragma once

#include <cstdint>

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
    // Packing leaves gaps, so work runs ahead into less than all of SBUF, and less again while the packing fails.
    std::int64_t room = 94;
    std::int64_t firstRetreat = 3; ///< Small, since it is partly chance whether a packing fails.

    /// How full work may leave SBUF if it takes its space out of turn. That falls by `step` each time that its
    /// distance doubles, so that nearer work always finds room.
    struct OutOfTurn {
        std::int64_t near = 0;
        std::int64_t step = 0;
    };
    std::int64_t window = 16; ///< Space is set aside in turn until this much of it waits for its first write.
    // Loads leave more room than other work: most would only wait, and many that overlap are the hardest to pack.
    OutOfTurn work{97, 3};
    OutOfTurn loads{95, 6};
    std::int64_t farOutOfTurn = 50; ///< Neither falls below this.
    /// Where early loads held up more urgent transfers, the next try keeps this much of the room that is to spare.
    std::int64_t spareAfterHoldUp = 50;
    std::int64_t leastSpare = 20; ///< With less there is no such try.

    // In percent of PSUM.
    std::int64_t psumOutOfTurn = 88; ///< The other banks stay free for the work whose turn it is.
    /// How many banks' worth of earlier work a matmul may overtake, in tiles that somebody else has ordered. The real
    /// compiler gives out banks in a kernel's own order, so it overlaps short trips of a loop, and not long ones. A
    /// graph has no such order: the compiler is as free with it as our lowering is.
    std::int64_t psumHorizon = 200;

    // In percent of a trigger's latency.
    /// How long before the DMA engines are free a transfer may be triggered, if it is its turn. A queue keeps its
    /// order, so what goes in early stands before what is needed sooner.
    std::int64_t triggerLead = 300;
    std::int64_t rest = 600; ///< Of an address before it is used again, where there is room.

    // In percent of a run's time.
    std::int64_t closeEnough = 8; ///< To its busiest lane. Otherwise it is planned again.
    std::int64_t worthAnotherPlan = 3; ///< What the last plan must have gained.
    std::int64_t toleratedHoldUp = 3; ///< Of urgent transfers by early loads.
    std::int64_t toleratedLoss = 1; ///< Through fewer spills, or on the way to less room.

    std::int64_t leastGain = 1000; ///< Planning again has gained nothing if it is less than one part in this many.
};

} // namespace pga
