#pragma once

#include "core/passes/profile/timetable.h"

namespace pga {

/// Gives addresses to the residencies of one memory, so that no two share a byte at one time. False if it finds none.
bool pack(Residencies& residencies, const Timetable& timetable, Memory memory, Bytes capacity,
          const std::stop_token& stop);

} // namespace pga
