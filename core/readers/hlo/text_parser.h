#pragma once

#include "core/readers/hlo/syntax.h"

#include <stop_token>

namespace pga::hlo {

/// Whether `start`, the first part of a file, opens as HLO text does.
bool looksLikeText(std::string_view start);

/// Throws Error, with a line and column, or Stopped.
Program parseText(std::string_view text, const std::stop_token& stop = {});

} // namespace pga::hlo
