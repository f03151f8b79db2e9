#pragma once

#include "core/passes/profile/score.h"

#include <array>
#include <string_view>

namespace pga {

/// One of a score's whole numbers, with its key in a record.
struct ScoreFigure {
    std::string_view key;
    std::int64_t* value;
};

inline std::array<ScoreFigure, 7> figuresOf(Score& score)
{
    return {{{"cycles", &score.cycles.value},
             {"launch_cycles", &score.launchOverhead.value},
             {"io_bytes", &score.ioBytes.value},
             {"hbm_bytes", &score.hbmBytes.value},
             {"spill_bytes", &score.spillBytes.value},
             {"peak_sbuf", &score.peakSbuf.value},
             {"approximated_cycles", &score.approximatedCycles.value}}};
}

} // namespace pga
